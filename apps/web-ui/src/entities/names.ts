import { useQuery } from '@tanstack/react-query';
import { api } from '../api/client.js';
import type { Page } from '../api/operations.js';

interface Named {
  readonly id: string;
  readonly name: string;
}

export type NamedType =
  | 'DEVICE'
  | 'ASSET'
  | 'CUSTOMER'
  | 'USER'
  | 'DASHBOARD'
  | 'RULE_CHAIN'
  | 'DEVICE_PROFILE'
  | 'ASSET_PROFILE'
  | 'TENANT_PROFILE';

const LIMIT = 30;
const NAME = { type: 'ENTITY_FIELD', key: 'name' } as const;

function namesIn({ data }: Page<{ id: { id: string }; name: string }>): Named[] {
  return data.map(({ id, name }) => ({ id: id.id, name }));
}

type Filter =
  | { type: 'entityType'; entityType: NamedType }
  | { type: 'entityList'; entityType: NamedType; entityList: string[] };

async function query(entityFilter: Filter, textSearch = ''): Promise<Named[]> {
  const { data } = await api.post(
    '/api/entitiesQuery/find',
    {},
    {
      entityFilter,
      entityFields: [NAME],
      pageLink: { pageSize: LIMIT, textSearch, sortOrder: { key: NAME } },
    },
  );
  return data.map(({ entityId, latest }) => ({
    id: entityId.id,
    name: latest.ENTITY_FIELD?.name?.value ?? '',
  }));
}

/** The first entities whose name holds the text, of those that the user may see. */
export async function findByName(type: NamedType, textSearch: string): Promise<Named[]> {
  const link = { page: 0, pageSize: LIMIT, textSearch, sortProperty: 'name' };
  switch (type) {
    case 'TENANT_PROFILE':
      return namesIn(await api.page('/api/tenantProfileInfos', link));
    case 'DEVICE_PROFILE':
      return namesIn(await api.page('/api/deviceProfileInfos', link));
    case 'ASSET_PROFILE':
      return namesIn(await api.page('/api/assetProfileInfos', link));
    default:
      return query({ type: 'entityType', entityType: type }, textSearch);
  }
}

async function nameOf(type: NamedType, id: string): Promise<string> {
  switch (type) {
    case 'TENANT_PROFILE':
      return (await api.get('/api/tenantProfileInfo/{tenantProfileId}', { tenantProfileId: id }))
        .name;
    case 'DEVICE_PROFILE':
      return (await api.get('/api/deviceProfileInfo/{deviceProfileId}', { deviceProfileId: id }))
        .name;
    case 'ASSET_PROFILE':
      return (await api.get('/api/assetProfileInfo/{assetProfileId}', { assetProfileId: id })).name;
    default:
      return (
        (await query({ type: 'entityList', entityType: type, entityList: [id] }))[0]?.name ??
        'Unknown'
      );
  }
}

export function useEntityName(type: NamedType, id: string | null | undefined): string | undefined {
  return useQuery({
    queryKey: ['name', type, id],
    queryFn: () => nameOf(type, id ?? ''),
    enabled: Boolean(id),
    staleTime: 60_000,
  }).data;
}
