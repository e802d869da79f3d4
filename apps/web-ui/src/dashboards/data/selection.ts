// From a widget's source to the entity query that finds its entities.
import { useQuery } from '@tanstack/react-query';
import {
  type Alias,
  type EntityRef,
  membersOf,
  type Source,
  sourcesOf,
  STATE_ENTITY,
  type Widget,
} from '@thornbill/dashboards';
import { api } from '../../api/client.js';
import type { Body } from '../../api/operations.js';
import { queryClient } from '../../api/queries.js';
import type { FoundEntity } from '../../live/entity-data.js';
import type { Live } from '../../live/use-live.js';
import { entityOf } from '../view/trail.js';
import { useView, type View } from '../view/view.js';

export type EntityQuery = Body<'post', '/api/entitiesQuery/find'>;
export type EntityFilter = EntityQuery['entityFilter'];

export interface Selection {
  /** Undefined if the source names nothing. Alarms are then those of all entities. */
  readonly entityFilter?: EntityFilter | undefined;
  readonly keyFilters?: EntityQuery['keyFilters'];
  /** Why it finds nothing. */
  readonly lack?: string;
}

export interface Named {
  readonly entity: EntityRef;
  readonly name: string;
  readonly label: string;
}

export const NAME = { type: 'ENTITY_FIELD', key: 'name' } as const;
export const NAME_FIELDS = [NAME, { type: 'ENTITY_FIELD', key: 'label' }] as const;
/** An open dashboard follows a renamed profile within this time. */
const PROFILE_REFRESH_MS = 30_000;

export const only = (entity: EntityRef): EntityFilter =>
  ({ type: 'singleEntity', singleEntity: entity }) as EntityFilter;

export function namedOf({ entityId, latest }: FoundEntity): Named {
  const name = latest.ENTITY_FIELD?.name?.value ?? '';
  return { entity: entityId, name, label: latest.ENTITY_FIELD?.label?.value || name };
}

/** The first entities by name. Widgets that ask for the same share one request. */
export function namesQuery(
  { entityFilter, keyFilters }: Selection,
  pageSize: number,
  textSearch = '',
): { queryKey: unknown[]; queryFn: () => Promise<{ found: Named[]; total: number }> } {
  const pageLink = { pageSize, textSearch, sortOrder: { key: NAME } };
  return {
    queryKey: ['entity names', entityFilter, keyFilters, pageLink],
    async queryFn() {
      if (!entityFilter) return { found: [], total: 0 };
      const query = { entityFilter, keyFilters, entityFields: [...NAME_FIELDS], pageLink };
      const { data, totalElements } = await api.post('/api/entitiesQuery/find', {}, query);
      return { found: data.map(namedOf), total: totalElements };
    },
  };
}

export function profilesQuery(entityType: Source['entityType']): {
  queryKey: unknown[];
  queryFn: () => Promise<{ id: string; name: string }[]>;
} {
  const path = entityType === 'ASSET' ? '/api/assetProfile/names' : '/api/deviceProfile/names';
  return {
    queryKey: ['profile names', path],
    queryFn: async () => (await api.get(path)).map(({ id, name }) => ({ id: id.id, name })),
  };
}

/** Undefined while it needs a state's entity, and there is none. */
export function filterOfAlias(
  { filter, parameter, fallback }: Alias,
  step: View['step'],
): EntityFilter | undefined {
  const member = filter.type === 'singleEntity' ? 'singleEntity' : 'rootEntity';
  if (membersOf(filter[member]).entityType !== STATE_ENTITY) return filter as EntityFilter;
  const entity = entityOf(step, parameter) ?? fallback;
  return entity && ({ ...filter, [member]: entity } as EntityFilter);
}

/** A selection, but for what only the server knows. */
interface Wanted extends Selection {
  readonly takesFirst?: boolean | undefined;
  readonly profile?: Pick<Source, 'entityType' | 'profile' | 'profileId'>;
}

function wantedOf(source: Source, listsAll: boolean, { dashboard, step, choices }: View): Wanted {
  const { entity, entityType = 'DEVICE', profile, profileId } = source;
  const filter = dashboard.filters.find(({ id }) => id === source.filter);
  if (source.filter !== undefined && !filter) return { lack: 'Its filter no longer exists' };
  const keyFilters = filter?.keyFilters as Selection['keyFilters'];
  if (source.alias !== undefined) {
    const alias = dashboard.aliases.find(({ id }) => id === source.alias);
    if (!alias) return { lack: 'Its alias no longer exists' };
    const chosen = alias.single ? choices[alias.id] : undefined;
    const entityFilter = chosen ? only(chosen) : filterOfAlias(alias, step);
    if (!entityFilter) return { lack: 'Nothing is chosen yet' };
    return { entityFilter, keyFilters, takesFirst: alias.single };
  }
  if (entity) return { entityFilter: only(entity), keyFilters };
  if (!listsAll) return {};
  if (profile ?? profileId) return { keyFilters, profile: { entityType, profile, profileId } };
  return { entityFilter: { type: 'entityType', entityType }, keyFilters };
}

const needsServer = ({ profile, takesFirst, entityFilter }: Wanted): boolean =>
  profile !== undefined || (takesFirst === true && entityFilter?.type !== 'singleEntity');

async function select(wanted: Wanted): Promise<Selection> {
  const { entityFilter, keyFilters, profile } = wanted;
  if (!needsServer(wanted)) return wanted;
  if (!profile) {
    const [first] = (await queryClient.query(namesQuery({ entityFilter }, 1))).found;
    return { entityFilter: first ? only(first.entity) : entityFilter, keyFilters };
  }
  // By its id, which survives a new name. A dashboard from another tenant finds it by name.
  const all = await queryClient.query(profilesQuery(profile.entityType));
  const { name } =
    all.find(({ id }) => id === profile.profileId) ??
    all.find((each) => each.name === profile.profile) ??
    {};
  if (name === undefined) return { lack: `There is no profile “${profile.profile ?? ''}”` };
  return {
    keyFilters,
    entityFilter:
      profile.entityType === 'ASSET'
        ? { type: 'assetType', assetTypes: [name] }
        : { type: 'deviceType', deviceTypes: [name] },
  };
}

/** One for each of the widget's sources. */
export function useSelections(widget: Widget): Live<Selection[]> {
  const view = useView();
  const wanted = sourcesOf(widget).map((source) =>
    wantedOf(source, widget.type === 'entities', view),
  );
  const enabled = wanted.some(needsServer);
  const { data, error } = useQuery({
    queryKey: ['selections', wanted],
    queryFn: () => Promise.all(wanted.map(select)),
    refetchInterval: wanted.some(({ profile }) => profile) && PROFILE_REFRESH_MS,
    enabled,
  });
  return enabled ? { data, error: error ?? undefined } : { data: wanted };
}

/** The first entity of the widget's first source. */
export function useFirstEntity(widget: Widget, enabled = true): Named | undefined {
  const [selection = {}] = useSelections(widget).data ?? [];
  return useQuery({ ...namesQuery(selection, 1), enabled }).data?.found[0];
}
