import type { Members } from '../../json.js';
import type { Key } from '../../source.js';
import type { Widget } from '../../widget.js';
import type { Context, Draft } from '../context.js';
import { bodyIf } from '../functions.js';
import { at, ifTrue, integer, lookUp, objects, text } from '../read.js';
import { alarmFilterOf, dataSources, joined, keysOf, type Refine, sourceOf } from '../sources.js';
import { words } from '../words.js';

const MAX_PAGE_SIZE = 1000;
/** Without an alias, our tables list everything, where ThingsBoard's list nothing. */
const NO_ALIAS = 'none';
const SORTED_FIELDS = { entityName: 'name', entityLabel: 'label', entityType: 'entityType' };

function column(
  { config, settings, omit }: Context,
  sources: unknown = config.datasources,
): Refine {
  // Functions find a row's values by their labels, which must then stay.
  const hasFunctions =
    settings.useRowStyleFunction === true ||
    objects(sources)
      .flatMap((source) => objects(source.dataKeys).map((key) => at(key, 'settings')))
      .some((own) => own.useCellContentFunction === true || own.useCellStyleFunction === true);
  return (key, stored) => {
    const own = at(stored, 'settings');
    return {
      ...key,
      label: (hasFunctions ? undefined : words(own.customTitle)) ?? key.label,
      role: text(own.defaultColumnVisibility) === 'hidden' ? 'hidden' : undefined,
      content: bodyIf(own.useCellContentFunction, own.cellContentFunction, omit),
      style: bodyIf(own.useCellStyleFunction, own.cellStyleFunction, omit),
    };
  };
}

function tableSettings(
  { settings, omit }: Context,
  keys: Key[],
): Pick<Widget<'entities'>, 'pageSize' | 'searchable' | 'sortBy' | 'rowStyle'> {
  // ThingsBoard names the column by its label.
  const order = words(settings.defaultSortOrder) ?? '';
  const sign = order.startsWith('-') ? '-' : '';
  const sorted = order.slice(sign.length);
  const key =
    keys.find(({ label }) => label === sorted) ?? keys.find(({ name }) => name === sorted);
  const name = key?.name ?? lookUp(SORTED_FIELDS, sorted);
  return {
    pageSize:
      settings.displayPagination === false
        ? MAX_PAGE_SIZE
        : integer(settings.defaultPageSize, 1, MAX_PAGE_SIZE),
    searchable: settings.enableSearch !== false,
    sortBy: name && sign + name,
    rowStyle: bodyIf(settings.useRowStyleFunction, settings.rowStyleFunction, omit),
  };
}

function stockColumns(settings: Members): Key[] {
  const columns: [boolean, string, string][] = [
    [settings.displayEntityName !== false, 'name', words(settings.entityNameColumnTitle) ?? 'Name'],
    [
      settings.displayEntityLabel === true,
      'label',
      words(settings.entityLabelColumnTitle) ?? 'Label',
    ],
    [settings.displayEntityType !== false, 'entityType', 'Entity type'],
  ];
  return columns
    .filter(([isShown]) => isShown)
    .map(([, name, label]) => ({ name, type: 'field', label }));
}

export function entityTable(context: Context): Draft {
  const { settings } = context;
  const sources = dataSources(context, column(context));
  const keys = [...stockColumns(settings), ...sources.keys];
  return {
    type: 'entities',
    ...sources,
    ...tableSettings(context, keys),
    alias: sources.alias ?? NO_ALIAS,
    keys,
    title: words(settings.entitiesTitle),
    hidesName: ifTrue(settings.displayEntityName === false),
  };
}

export function entityTree(context: Context): Draft {
  context.omit('The tree is shown as a table of its top entities.');
  const sources = dataSources(context);
  return { type: 'entities', ...sources, alias: sources.alias ?? NO_ALIAS };
}

export function seriesTable(context: Context): Draft {
  const { config, settings, omit } = context;
  const refine = column(context);
  const series: Refine = (key, stored) => ({ ...refine(key, stored), aggregation: undefined });
  const latest: Refine = (key, stored) => {
    if (at(stored, 'settings').show !== false) omit('The columns of latest values are left out.');
    return { ...key, role: 'hidden' };
  };
  const sources = joined(
    objects(config.datasources).map((stored) => {
      const source = sourceOf(stored, context, series);
      const more = keysOf(stored.latestDataKeys, omit, latest);
      return source && { ...source, keys: [...source.keys, ...more] };
    }),
  );
  return {
    type: 'series-table',
    ...sources,
    ...tableSettings(context, sources.keys),
    hidesTime: ifTrue(settings.showTimestamp === false),
  };
}

export function alarmTable(context: Context): Draft {
  const { config, settings, omit } = context;
  const stored = at(config, 'alarmSource');
  const source = joined([sourceOf(stored, context, column(context, [stored]))]);
  return {
    type: 'alarms',
    ...source,
    ...alarmFilterOf(config, omit),
    ...tableSettings(context, source.keys),
    alias: source.alias ?? NO_ALIAS,
    title: words(settings.alarmsTitle),
    inTimeWindow: true,
    readOnly: ifTrue(settings.allowAcknowledgment === false && settings.allowClear === false),
  };
}
