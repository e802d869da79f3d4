// Data sources and their keys.
import { type Members, membersOf } from '../json.js';
import type { Key, KeyType, Source } from '../source.js';
import type { Widget } from '../widget.js';
import type { Context } from './context.js';
import type { Report } from './report.js';
import { bodyIf } from './functions.js';
import { at, ifAny, ifTrue, integer, lookUp, objects, text, texts } from './read.js';
import { words } from './words.js';

/** Adds a family's own members to a key, from the key as ThingsBoard stored it. */
export type Refine = (key: Key, stored: Members) => Key;
export type Sources = Source & Pick<Widget, 'moreSources'>;

const KEY_TYPES: Record<string, KeyType> = {
  attribute: 'attribute',
  entityField: 'field',
  alarm: 'alarm',
};
const FIGURES = ['AVG', 'MIN', 'MAX', 'SUM', 'COUNT'] as const;

export const SCOPES = {
  CLIENT_SCOPE: 'client',
  SHARED_SCOPE: 'shared',
  SERVER_SCOPE: 'server',
} as const;

export function unitOf(json: unknown, omit: Report): string | undefined {
  const { from, METRIC, IMPERIAL, HYBRID } = membersOf(json);
  const unit = words(json) ?? text(from);
  if (unit && [METRIC, IMPERIAL, HYBRID].some((to) => text(to) && to !== unit))
    omit(`Values stay in ${unit}, and are not converted to other units.`);
  return unit;
}

export function decimalsOf(json: unknown): number | undefined {
  return integer(json, 0, 15);
}

export function keyOf(stored: Members, omit: Report): Key | undefined {
  const name = text(stored.name);
  if (name === undefined || stored.type === 'function') return undefined;
  const label = words(stored.label);
  const aggregation = FIGURES.find((each) => each === stored.aggregationType);
  if (aggregation && stored.comparisonEnabled === true) {
    omit(`“${label ?? name}” compares with an earlier period, and is left out.`);
    return undefined;
  }
  return {
    name,
    type: lookUp(KEY_TYPES, stored.type),
    label: label === name ? undefined : label,
    unit: unitOf(stored.units, omit),
    decimals: decimalsOf(stored.decimals),
    aggregation,
    // Old versions have no switch, and run any body.
    transform: bodyIf(stored.usePostProcessing ?? true, stored.postFuncBody, omit),
  };
}

export function keysOf(json: unknown, omit: Report, refine: Refine = (key) => key): Key[] {
  return objects(json).flatMap((stored) => {
    const key = keyOf(stored, omit);
    return key ? [refine(key, stored)] : [];
  });
}

/** The alias of a data source or a control's target. */
export function aliasOf(stored: Members, { aliases }: Context): string | undefined {
  if (stored.type !== 'device') return text(stored.entityAliasId) ?? text(stored.deviceAliasId);
  const deviceId = text(stored.deviceId);
  return deviceId && aliases.ofDevice(deviceId, words(stored.name));
}

export function sourceOf(stored: Members, context: Context, refine?: Refine): Source | undefined {
  const { type } = stored;
  if (type === 'function') context.omit('Values that a function generates are left out.');
  if (type === 'function' || type === 'static') return undefined;
  const keys = keysOf(stored.dataKeys, context.omit, refine);
  const source = { alias: aliasOf(stored, context), filter: text(stored.filterId), keys };
  if (type !== 'entityCount' && type !== 'alarmCount') return source;
  return {
    ...source,
    ...(type === 'alarmCount' && alarmFilterOf(stored, context.omit)),
    keys: keys.map((key) => ({ ...key, type })),
  };
}

/** The first source's members stand in the widget itself. */
export function joined(sources: (Source | undefined)[]): Sources {
  const [first = { keys: [] }, ...more] = sources.filter((each) => each !== undefined);
  return { ...first, moreSources: ifAny(more) };
}

export function dataSources(context: Context, refine?: Refine): Sources {
  return joined(objects(context.config.datasources).map((each) => sourceOf(each, context, refine)));
}

/** The device that a control talks to. */
export function targetOf(context: Context): string | undefined {
  const { config } = context;
  return aliasOf(at(config, 'targetDevice'), context) ?? texts(config.targetDeviceAliasIds)[0];
}

export function alarmFilterOf(holder: Members, omit: Report): Omit<Source, 'keys'> {
  // Up to 3.4, the members stand in the widget's config, under other names.
  const filter = membersOf(
    holder.alarmFilterConfig ?? {
      statusList: ifAny(texts(holder.alarmStatusList)) ?? [holder.alarmSearchStatus],
      severityList: holder.alarmSeverityList,
      typeList: holder.alarmTypeList,
      searchPropagatedAlarms: holder.searchPropagatedAlarms ?? true,
    },
  );
  if (filter.assignedToCurrentUser === true || filter.assigneeId)
    omit('Alarms are not filtered by their assignee.');
  const statuses = texts(filter.statusList);
  return {
    statuses: statuses.includes('ANY') ? [] : statuses,
    severities: ifAny(texts(filter.severityList)),
    alarmTypes: ifAny(texts(filter.typeList)),
    ownAlarmsOnly: ifTrue(filter.searchPropagatedAlarms !== true),
  };
}
