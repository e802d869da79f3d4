import type { Key, KeyType, Source, Widget } from '@thornbill/dashboards';
import type { EntityQuery, Named } from './selection.js';

export type QueryKey = NonNullable<EntityQuery['latestValues']>[number];

const QUERY_TYPES: Partial<Record<KeyType, QueryKey['type']>> = {
  timeseries: 'TIME_SERIES',
  attribute: 'ATTRIBUTE',
  client: 'CLIENT_ATTRIBUTE',
  shared: 'SHARED_ATTRIBUTE',
  server: 'SERVER_ATTRIBUTE',
  field: 'ENTITY_FIELD',
  alarm: 'ALARM_FIELD',
};

export const typeOf = (key: Key): KeyType => key.type ?? 'timeseries';
export const isCount = (key: Key): boolean => QUERY_TYPES[typeOf(key)] === undefined;
export const isShown = (key: Key): boolean => key.role === undefined;

/** Keys of several sources for which this is the same share a column. */
export function columnOf(key: Key): string {
  return JSON.stringify([typeOf(key), key.name, key.label, key.aggregation]);
}

export function queryKeyOf(key: Key): QueryKey {
  return { type: QUERY_TYPES[typeOf(key)] ?? 'TIME_SERIES', key: key.name };
}

/** The members of a query that ask for these keys. */
export function queryKeysOf(
  keys: readonly Key[],
): Record<'entityFields' | 'latestValues', QueryKey[]> {
  const wanted = keys.filter((key) => !isCount(key) && key.type !== 'alarm').map(queryKeyOf);
  const isField = ({ type }: QueryKey): boolean => type === 'ENTITY_FIELD';
  return {
    entityFields: wanted.filter(isField),
    latestValues: wanted.filter((key) => !isField(key)),
  };
}

/** With the widget's unit and decimals, where the key has none. */
export function completed(key: Key, { unit, decimals }: Widget): Key {
  return { ...key, unit: key.unit ?? unit, decimals: key.decimals ?? decimals };
}

export function withEntityNames(text: string, of: Omit<Named, 'entity'> | undefined): string {
  return text.replace(/\$\{(entityName|entityLabel|deviceName)\}/g, (_, name) =>
    name === 'entityLabel' ? (of?.label ?? '') : (of?.name ?? ''),
  );
}

export function labelOf(key: Key, of?: Omit<Named, 'entity'>): string {
  return key.label === undefined ? key.name : withEntityNames(key.label, of).trim();
}

export function alarmCriteriaOf({
  severities,
  statuses = ['ACTIVE'],
  alarmTypes,
  ownAlarmsOnly,
}: Source): object {
  return {
    severityList: severities,
    statusList: statuses,
    typeList: alarmTypes,
    searchPropagatedAlarms: !ownAlarmsOnly,
  };
}
