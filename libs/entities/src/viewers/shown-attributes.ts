import { ATTRIBUTE_SCOPES, isUuid } from '@thornbill/model';
import type { AttributePattern } from '@thornbill/telemetry';
import type { Document } from '../common/table.js';

/**
 * The attributes that a dashboard's widgets display, in the console's format or in ThingsBoard's.
 * A configuration is any JSON: what is not understood shows nothing.
 */
export function shownAttributes(configuration: unknown): AttributePattern[] {
  const { format, widgets, entityAliases } = membersOf(configuration);
  const patterns = Object.values(membersOf(widgets)).flatMap((widget) =>
    format === 'thornbill/1'
      ? ofConsoleWidget(membersOf(widget))
      : ofThingsBoardWidget(membersOf(membersOf(widget).config), membersOf(entityAliases)),
  );
  return [...new Map(patterns.map((pattern) => [JSON.stringify(pattern), pattern])).values()];
}

/** Only the switch reads an attribute. */
function ofConsoleWidget({ type, entity, keys }: Document): AttributePattern[] {
  return type === 'switch' ? patternsOf(membersOf(keys)[0], [membersOf(entity).id]) : [];
}

/** Data keys stand in data sources and, as for maps, anywhere in the settings. */
function ofThingsBoardWidget(config: Document, aliases: Document): AttributePattern[] {
  const within = (part: Document, outer: unknown[] | undefined): AttributePattern[] => {
    const source = membersOf(part.targetDevice ?? part);
    const isNamed = source.type === 'device' || typeof source.entityAliasId === 'string';
    const entityIds = isNamed ? entityIdsOf(source, aliases) : outer;
    if (part.type === 'attribute') return patternsOf(part.name, entityIds);
    if (part.action === 'GET_ATTRIBUTE') {
      const { key, scope } = membersOf(part.getAttribute);
      return patternsOf(key, entityIds, scope);
    }
    return Object.values(part).flatMap((each) => within(membersOf(each), entityIds));
  };
  return within(config, undefined);
}

/** Undefined for an alias that finds its entities by a search. */
function entityIdsOf(source: Document, aliases: Document): unknown[] | undefined {
  if (source.type === 'device') return [source.deviceId];
  const filter = membersOf(membersOf(aliases[source.entityAliasId as string]).filter);
  if (filter.type === undefined) return [];
  if (filter.type === 'entityList') return Object.values(membersOf(filter.entityList));
  const { entityType, id } = membersOf(filter.singleEntity);
  const isRelative = typeof entityType === 'string' && entityType.startsWith('CURRENT_');
  return filter.type === 'singleEntity' && !isRelative ? [id] : undefined;
}

function patternsOf(
  key: unknown,
  entityIds: unknown[] | undefined,
  named?: unknown,
): AttributePattern[] {
  // PostgreSQL would refuse a query that has such a key.
  if (typeof key !== 'string' || !key.isWellFormed() || key.includes('\0')) return [];
  const scope = ATTRIBUTE_SCOPES.find((each) => each === named);
  const pattern = { key, ...(scope && { scope }) };
  return (
    entityIds?.flatMap((id) =>
      typeof id === 'string' && isUuid(id) ? { ...pattern, entityId: id.toLowerCase() } : [],
    ) ?? [pattern]
  );
}

/** Of an object or an array. Anything else has none. */
function membersOf(json: unknown): Document {
  return typeof json === 'object' && json !== null ? (json as Document) : {};
}
