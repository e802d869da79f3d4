import { Group } from '@mantine/core';
import { Globe, X } from 'lucide-react';
import type { ReactNode } from 'react';
import { api } from '../api/client.js';
import { useApi } from '../api/queries.js';
import { NumberField, PageForm, TextField } from '../forms/index.js';
import { useUser } from '../shell/user.js';
import { ActionButtons, Loaded, Panel } from '../ui/index.js';
import type { MapTiles } from './tiles.js';

const NONE: MapTiles = { url: '', attribution: '', maxZoom: 19 };
const OPEN_STREET_MAP: MapTiles = {
  url: 'https://tile.openstreetmap.org/{z}/{x}/{y}.png',
  attribution: '© OpenStreetMap contributors',
  maxZoom: 19,
};

function save(tiles: MapTiles): Promise<unknown> {
  const jsonValue = { tiles: tiles.url.trim() === '' ? null : tiles };
  return api.post('/api/admin/settings', {}, { key: 'maps', jsonValue });
}

export function MapSettings(): ReactNode {
  const { canManage } = useUser();
  return (
    <Loaded from={useApi('/api/system/maps')}>
      {({ tiles }) => (
        <PageForm stored={{ ...NONE, ...tiles }} readOnly={!canManage} save={save}>
          {(form) => (
            <Panel
              title="Map tiles"
              description="Each user’s browser asks this server for the background of maps. Without one, maps show their markers on a plain ground. A change holds from the next reload."
            >
              <TextField
                label="Address"
                placeholder="https://tiles.example.com/{z}/{x}/{y}.png"
                description="With {z}, {x} and {y}. {s} stands for a, b or c. Every user and visitor can read it."
                of={form.at('url')}
              />
              <TextField
                label="Attribution"
                description="Shown in a corner of each map."
                of={form.at('attribution')}
              />
              <NumberField
                label="Deepest zoom"
                required
                integer
                min={1}
                max={24}
                of={form.at('maxZoom')}
              />
              <Group gap="xs">
                <ActionButtons
                  actions={[
                    {
                      label: 'Use OpenStreetMap',
                      icon: Globe,
                      run: () => form.set(OPEN_STREET_MAP),
                    },
                    form.value.url !== '' && {
                      label: 'Use none',
                      icon: X,
                      run: () => form.set(NONE),
                    },
                  ]}
                />
              </Group>
            </Panel>
          )}
        </PageForm>
      )}
    </Loaded>
  );
}
