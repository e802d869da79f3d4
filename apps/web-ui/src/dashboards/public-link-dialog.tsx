import { Button, Group, Stack, Text } from '@mantine/core';
import { useQuery } from '@tanstack/react-query';
import { readConfiguration, sourcesOf } from '@thornbill/dashboards';
import type { ReactNode } from 'react';
import { api } from '../api/client.js';
import type { Dashboard } from '../api/entities.js';
import { useApi, useChange } from '../api/queries.js';
import { Caution, CodeBlock, countOf, Dialog, Loaded, Problem } from '../ui/index.js';
import {
  type EntityFilter,
  filterOfAlias,
  NAME,
  namedOf,
  type Named,
  only,
} from './data/selection.js';

const MAX_CHECKED = 1000;
const MAX_NAMED = 8;
const OWNER_FIELDS = ['ownerType', 'ownerName'].map(
  (key) => ({ type: 'ENTITY_FIELD', key }) as const,
);

const PUBLISHERS: Partial<Record<string, (id: string) => Promise<unknown>>> = {
  DEVICE: (deviceId) => api.post('/api/customer/public/device/{deviceId}', { deviceId }),
  ASSET: (assetId) => api.post('/api/customer/public/asset/{assetId}', { assetId }),
  ENTITY_VIEW: (entityViewId) =>
    api.post('/api/customer/public/entityView/{entityViewId}', { entityViewId }),
};

/** The dashboard's entities that are not public: those of no customer, and those of one. */
async function hiddenOf(
  { configuration }: Dashboard,
  publicTitle: string,
): Promise<Record<'free' | 'owned', Named[]>> {
  const read = readConfiguration(configuration);
  const { aliases = [], widgets = [] } = 'dashboard' in read ? read.dashboard : {};
  const filters = widgets.flatMap(sourcesOf).flatMap((source): EntityFilter | [] => {
    const alias = aliases.find(({ id }) => id === source.alias);
    return (
      (alias ? filterOfAlias(alias, { params: {} }) : source.entity && only(source.entity)) ?? []
    );
  });
  const hidden = new Map<string, Named & { isFree: boolean }>();
  for (const entityFilter of new Map(
    filters.map((each) => [JSON.stringify(each), each]),
  ).values()) {
    const query = {
      entityFilter,
      entityFields: [NAME, ...OWNER_FIELDS],
      pageLink: { pageSize: MAX_CHECKED },
    };
    for (const found of (await api.post('/api/entitiesQuery/find', {}, query)).data) {
      const { ownerType, ownerName } = found.latest.ENTITY_FIELD ?? {};
      const isFree = ownerType?.value === 'TENANT';
      if (PUBLISHERS[found.entityId.entityType] && (isFree || ownerName?.value !== publicTitle))
        hidden.set(found.entityId.id, { ...namedOf(found), isFree });
    }
  }
  const { true: free = [], false: owned = [] } = Object.groupBy(
    hidden.values(),
    ({ isFree }) => `${isFree}` as const,
  );
  return { free, owned };
}

function listOf(all: readonly Named[]): string {
  const more = all.length > MAX_NAMED ? ` and ${all.length - MAX_NAMED} more` : '';
  return (
    all
      .slice(0, MAX_NAMED)
      .map(({ name }) => name)
      .join(', ') + more
  );
}

export function PublicLinkDialog({ dashboardId }: { dashboardId: string }): ReactNode {
  return (
    <Dialog title="Public link" size="lg">
      <Loaded from={useApi('/api/dashboard/{dashboardId}', { dashboardId })}>
        {(stored) => <Sharing stored={stored} />}
      </Loaded>
    </Dialog>
  );
}

function Sharing({ stored }: { stored: Dashboard }): ReactNode {
  const target = { dashboardId: stored.id.id };
  const everybody = stored.assignedCustomers?.find((each) => each.public);
  const change = useChange((work: () => Promise<unknown>) => work());
  const { free = [], owned = [] } =
    useQuery({
      queryKey: ['entities that are not public', target, stored.version],
      queryFn: () => hiddenOf(stored, everybody?.title ?? ''),
      enabled: everybody !== undefined,
    }).data ?? {};
  const publishFree = async (): Promise<void> => {
    for (const { entity } of free) await PUBLISHERS[entity.entityType]?.(entity.id);
  };
  const path = '/api/customer/public/dashboard/{dashboardId}';
  return (
    <Stack>
      <Text size="sm">
        Anybody with the link sees the dashboard without logging in, and can change nothing.
        Visitors see only entities that are public too: their time series and alarms, and those
        attributes that a public dashboard shows.
      </Text>
      {everybody && (
        <CodeBlock label="Link">{`${location.origin}/dashboard/${stored.id.id}?publicId=${everybody.customerId.id}`}</CodeBlock>
      )}
      <Caution>
        {everybody &&
          free.length > 0 &&
          `Not public, and so hidden from visitors: ${listOf(free)}.`}
      </Caution>
      <Caution>
        {everybody &&
          owned.length > 0 &&
          `A customer’s, and so hidden from visitors: ${listOf(owned)}. An entity view of each can be made public.`}
      </Caution>
      <Problem error={change.error} />
      <Group justify="flex-end" gap="xs">
        {everybody && free.length > 0 && (
          <Button
            variant="default"
            loading={change.isPending}
            onClick={() => change.mutate(publishFree)}
          >
            Make {countOf(free.length, 'item')} public
          </Button>
        )}
        <Button
          variant={everybody ? 'default' : 'filled'}
          disabled={change.isPending}
          onClick={() =>
            change.mutate(() => (everybody ? api.delete(path, target) : api.post(path, target)))
          }
        >
          {everybody ? 'Make it private' : 'Make it public'}
        </Button>
      </Group>
    </Stack>
  );
}
