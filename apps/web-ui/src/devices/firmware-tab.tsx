import type { ReactNode } from 'react';
import { api } from '../api/client.js';
import type { Device, EntityRef } from '../api/entities.js';
import { PageForm } from '../forms/index.js';
import { useReadings } from '../live/values.js';
import { PackageField } from '../ota/package-field.js';
import { useUser } from '../shell/user.js';
import { Ago, Facts, humanize, Panel, Tag } from '../ui/index.js';

const KINDS = [
  { type: 'FIRMWARE', field: 'firmwareId', prefix: 'fw' },
  { type: 'SOFTWARE', field: 'softwareId', prefix: 'sw' },
] as const;
const KEYS = KINDS.flatMap(({ prefix }) =>
  [
    'current_?_title',
    'current_?_version',
    'target_?_title',
    'target_?_version',
    '?_state',
    '?_error',
  ].map((key) => key.replace('?', prefix)),
);
const STATE_COLORS: Partial<Record<string, string>> = {
  UPDATED: 'green',
  FAILED: 'red',
  QUEUED: 'gray',
  CANCELLED: 'gray',
};

export function FirmwareTab({ device, entity }: { device: Device; entity: EntityRef }): ReactNode {
  const { canManage } = useUser();
  const readings = useReadings(entity, KEYS).data;
  const release = (prefix: string): string =>
    ['title', 'version']
      .map((part) => readings?.get(`${prefix}_${part}`)?.text ?? '')
      .join(' ')
      .trim();
  return (
    <PageForm
      stored={device}
      readOnly={!canManage}
      save={(changed) => api.post('/api/device', {}, changed)}
    >
      {(form) => (
        <div className="split">
          {KINDS.map(({ type, field, prefix }) => {
            const state = readings?.get(`${prefix}_state`);
            return (
              <Panel key={type} title={humanize(type)}>
                <Facts
                  of={{
                    Running: release(`current_${prefix}`),
                    Target: release(`target_${prefix}`),
                    Update: state && (
                      <>
                        <Tag color={STATE_COLORS[state.text] ?? 'blue'}>{humanize(state.text)}</Tag>{' '}
                        <span className="faint">
                          <Ago ts={state.ts} />
                        </span>
                      </>
                    ),
                    ...(state?.text === 'FAILED' && {
                      Error: readings?.get(`${prefix}_error`)?.text,
                    }),
                  }}
                />
                <PackageField
                  label={`${humanize(type)} package`}
                  placeholder="As its profile"
                  type={type}
                  deviceProfileId={device.deviceProfileId?.id ?? ''}
                  of={form.at(field)}
                />
              </Panel>
            );
          })}
        </div>
      )}
    </PageForm>
  );
}
