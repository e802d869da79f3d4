import {
  type Alias,
  type Key,
  membersOf,
  readConfiguration,
  type Source,
  sourcesOf,
  type Widget,
} from '@thornbill/dashboards';
import { type AttributeScope, isUuid } from '@thornbill/model';
import type { AttributePattern } from '@thornbill/telemetry';

const SCOPES: Partial<Record<string, AttributeScope>> = {
  client: 'CLIENT_SCOPE',
  shared: 'SHARED_SCOPE',
  server: 'SERVER_SCOPE',
};
const CONTROLS: readonly Widget['type'][] = ['switch', 'slider', 'indicator'];

/** The attributes that the console shows of a dashboard. What it cannot read shows none. */
export function shownAttributes(configuration: unknown): AttributePattern[] {
  const read = readConfiguration(configuration);
  if ('cause' in read) return [];
  const { widgets, aliases } = read.dashboard;
  const patterns = widgets.flatMap((widget) =>
    sourcesOf(widget).flatMap((source) => {
      const entityIds = entityIdsOf(widget, source, aliases);
      return source.keys
        .filter((key) => isAttribute(key, widget))
        .flatMap((key) => patternsOf(key, entityIds));
    }),
  );
  return [...new Map(patterns.map((pattern) => [JSON.stringify(pattern), pattern])).values()];
}

function isAttribute({ type }: Key, widget: Widget): boolean {
  if (type === undefined) return CONTROLS.includes(widget.type);
  return type === 'attribute' || SCOPES[type] !== undefined;
}

/** Undefined if its entities are found by a search, or chosen by the viewer. */
export function entityIdsOf(
  { type }: Widget,
  { alias, entity }: Source,
  aliases: readonly Alias[],
): unknown[] | undefined {
  if (alias === undefined) return entity ? [entity.id] : type === 'entities' ? undefined : [];
  const filter = aliases.find(({ id }) => id === alias)?.filter;
  if (filter === undefined) return [];
  if (filter.type === 'entityList') return Object.values(membersOf(filter.entityList));
  const { entityType, id } = membersOf(filter.singleEntity);
  const isRelative = typeof entityType === 'string' && /^(CURRENT|STATE)_/.test(entityType);
  return filter.type === 'singleEntity' && !isRelative ? [id] : undefined;
}

function patternsOf(
  { name: key, type = 'attribute' }: Key,
  entityIds: unknown[] | undefined,
): AttributePattern[] {
  // PostgreSQL would refuse a query that has such a key.
  if (!key.isWellFormed() || key.includes('\0')) return [];
  const scope = SCOPES[type];
  const pattern = { key, ...(scope && { scope }) };
  return (
    entityIds?.flatMap((id) =>
      typeof id === 'string' && isUuid(id) ? { ...pattern, entityId: id.toLowerCase() } : [],
    ) ?? [pattern]
  );
}
