import { useQuery } from '@tanstack/react-query';
import { api } from '../api/client.js';
import type { Body, Page } from '../api/operations.js';
import { formatTime } from '../ui/format.js';

interface Named {
  readonly id: string;
  readonly name: string;
  /** What tells it from another of its name, if there is one. */
  readonly note?: string;
}

const NAMED_TYPES = [
  'DEVICE',
  'ASSET',
  'ENTITY_VIEW',
  'CUSTOMER',
  'USER',
  'DASHBOARD',
  'RULE_CHAIN',
  'DEVICE_PROFILE',
  'ASSET_PROFILE',
  'TENANT',
  'TENANT_PROFILE',
] as const;

export type NamedType = (typeof NAMED_TYPES)[number];

export function isNamedType(type: string): type is NamedType {
  return NAMED_TYPES.some((each) => each === type);
}

const LIMIT = 30;
const PROFILE_LIMIT = 200;
const NAME = { type: 'ENTITY_FIELD', key: 'name' } as const;
const CREATED = { type: 'ENTITY_FIELD', key: 'createdTime' } as const;

function namesIn({ data }: Page<{ id: { id: string }; name: string }>): Named[] {
  return data.map(({ id, name }) => ({ id: id.id, name }));
}

type Query = Body<'post', '/api/entitiesQuery/find'>;

const listOf = (entityType: NamedType, entityList: string[]): Query['entityFilter'] => ({
  type: 'entityList',
  entityType,
  entityList,
});

async function query(
  entityFilter: Query['entityFilter'],
  { textSearch = '', ...more }: Partial<Query> & { textSearch?: string } = {},
): Promise<(Named & { createdTime: number })[]> {
  const pageLink = { pageSize: LIMIT, textSearch, sortOrder: { key: NAME } };
  const { data } = await api.post(
    '/api/entitiesQuery/find',
    {},
    { entityFilter, entityFields: [NAME], pageLink, ...more },
  );
  return data.map(({ entityId, latest }) => ({
    id: entityId.id,
    name: latest.ENTITY_FIELD?.name?.value ?? '',
    createdTime: Number(latest.ENTITY_FIELD?.createdTime?.value),
  }));
}

async function search(entityType: NamedType, textSearch: string): Promise<Named[]> {
  const all = { type: 'entityType', entityType } as const;
  const holding = await query(all, { textSearch });
  if (holding.length < LIMIT || textSearch === '') return holding;
  // The one of that very name may sort after all of these.
  const value = { defaultValue: textSearch };
  const predicate = { type: 'STRING', operation: 'EQUAL', ignoreCase: true, value } as const;
  const equal = await query(all, { keyFilters: [{ key: NAME, predicate }] });
  return [...equal, ...holding.filter(({ id }) => !equal.some((each) => each.id === id))];
}

/** Gives those that share a name a note each. A search cannot ask for the times, as it would match them too. */
async function toldApart(type: NamedType, found: Named[]): Promise<Named[]> {
  const twins = found.filter((one) =>
    found.some((other) => other !== one && other.name === one.name),
  );
  if (twins.length === 0) return found;
  const ids = twins.map(({ id }) => id);
  const [dated, chains] = await Promise.all([
    query(listOf(type, ids), { entityFields: [NAME, CREATED] }),
    type === 'RULE_CHAIN'
      ? Promise.all(ids.map((id) => api.get('/api/ruleChain/{ruleChainId}', { ruleChainId: id })))
      : [],
  ]);
  const rootId = chains.find(({ root }) => root)?.id.id;
  const notes = new Map(
    dated.map(({ id, createdTime }) => [
      id,
      `${id === rootId ? 'Root · ' : ''}Created ${formatTime(createdTime)} · ID …${id.slice(-6)}`,
    ]),
  );
  return found.map((each) => ({ ...each, note: notes.get(each.id) }));
}

/** The first entities whose name holds the text, of those that the user may see. */
async function findByName(type: NamedType, textSearch: string): Promise<Named[]> {
  const link = { page: 0, pageSize: PROFILE_LIMIT, textSearch, sortProperty: 'name' };
  switch (type) {
    case 'TENANT_PROFILE':
      return namesIn(await api.page('/api/tenantProfileInfos', link));
    case 'DEVICE_PROFILE':
      return namesIn(await api.page('/api/deviceProfileInfos', link));
    case 'ASSET_PROFILE':
      return namesIn(await api.page('/api/assetProfileInfos', link));
    default:
      return toldApart(type, await search(type, textSearch));
  }
}

export function namesQuery(
  type: NamedType,
  text: string,
): { queryKey: unknown[]; queryFn: () => Promise<Named[]> } {
  return { queryKey: ['names', type, text], queryFn: () => findByName(type, text) };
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
      return (await query(listOf(type, [id])))[0]?.name ?? 'Unknown';
  }
}

export function nameQuery(
  type: NamedType,
  id: string,
): { queryKey: unknown[]; queryFn: () => Promise<string>; staleTime: number } {
  return { queryKey: ['name', type, id], queryFn: () => nameOf(type, id), staleTime: 60_000 };
}

export function useEntityName(type: NamedType, id: string | null | undefined): string | undefined {
  return useQuery({ ...nameQuery(type, id ?? ''), enabled: Boolean(id) }).data;
}

/** What tells an entity from others of its name. Only rule chains and dashboards can share one. */
export function useEntityNote(
  type: NamedType,
  id: string | null,
  name: string | undefined,
): string | undefined {
  return useQuery({
    ...namesQuery(type, name ?? ''),
    enabled: name !== undefined && (type === 'RULE_CHAIN' || type === 'DASHBOARD'),
  }).data?.find((each) => each.id === id)?.note;
}
