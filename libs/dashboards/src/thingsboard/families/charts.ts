import { type Members, membersOf } from '../../json.js';
import type { Key, KeyRole, Source } from '../../source.js';
import type { Widget } from '../../widget.js';
import { constantOf, hue, rangesOf } from '../colors.js';
import type { Context, Draft } from '../context.js';
import { at, ifAny, ifTrue, jsonText, number, objects, text } from '../read.js';
import { dataSources, joined, keysOf, type Refine, sourceOf, unitOf } from '../sources.js';
import { words } from '../words.js';

type Chart = Widget<'line'>;
type Axis = NonNullable<Chart['axes']>[number];
type Threshold = NonNullable<Chart['thresholds']>[number];

const LEGEND_FIGURES = [
  ['showLatest', 'last'],
  ['showMin', 'min'],
  ['showMax', 'max'],
  ['showAvg', 'avg'],
  ['showTotal', 'total'],
] as const;

const ON_AND_OFF = [
  { value: 0, label: 'Off', reading: 'false' },
  { value: 1, label: 'On', reading: 'true' },
];

const colored: Refine = (key, stored) => ({ ...key, color: hue(stored.color) });

export function pie(context: Context): Draft {
  const { typeName, settings } = context;
  return {
    type: 'pie',
    ...dataSources(context, colored),
    ring: ifTrue(typeName.includes('doughnut') || Boolean(number(settings.innerRadius))),
    hidesLegend: ifTrue(settings.showLegend === false),
  };
}

export function latestBars(context: Context): Draft {
  const { typeName, settings, omit } = context;
  if (!typeName.endsWith('bars')) omit('Its values are drawn as bars, and not around a circle.');
  return {
    type: 'latest-bars',
    ...dataSources(context, colored),
    min: constantOf(settings.axisMin),
    max: constantOf(settings.axisMax),
  };
}

/** The charts of 3.6 and later. */
export function chart(context: Context): Draft {
  const { typeName, settings, omit } = context;
  const storedAxes = Object.entries(membersOf(settings.yAxes ?? { default: settings.yAxis }))
    .map(([id, axis]) => ({ id, axis: membersOf(axis) }))
    .sort((a, b) => (number(a.axis.order) ?? 0) - (number(b.axis.order) ?? 0));
  const places = new Map(storedAxes.map(({ id }, index) => [id, index]));
  const axisOf = (id: unknown): number | undefined => places.get(text(id) ?? 'default');

  const sources = objects(context.config.datasources).flatMap(
    (source) =>
      sourceOf(source, context, (key, stored) => ({
        ...colored(key, stored),
        aggregation: undefined,
        draw: drawingOf(context, at(stored, 'settings')),
        axis: axisOf(at(stored, 'settings').yAxisId),
      })) ?? [],
  );
  const follow = (origin: Members, role: KeyRole, more: Partial<Key>): void => {
    const isOwn = origin.type === 'latestKey';
    const name = text(isOwn ? origin.latestKey : origin.entityKey);
    if (!name || !(isOwn || origin.type === 'entity')) return;
    const isAttribute = (isOwn ? origin.latestKeyType : origin.entityKeyType) === 'attribute';
    const key: Key = { name, type: isAttribute ? 'attribute' : undefined, role, ...more };
    if (isOwn) sources[0]?.keys.push(key);
    else sources.push(...ofAliasNamed(origin.entityAlias, key, context));
  };

  const thresholds = objects(settings.thresholds).flatMap((stored): Threshold[] => {
    const line = { color: hue(stored.lineColor), axis: axisOf(stored.yAxisId) };
    follow(stored, 'threshold', line);
    const value = constantOf(stored);
    return value === undefined ? [] : [{ value, ...line }];
  });
  const axes = storedAxes.map(({ axis }, index): Axis => {
    for (const end of ['min', 'max'] as const) follow(at(axis, end), end, { axis: index });
    reportFormatter(axis.ticksFormatter, context);
    return {
      label: words(axis.label),
      unit: unitOf(axis.units, omit),
      right: ifTrue(axis.position === 'right'),
      min: constantOf(axis.min),
      max: constantOf(axis.max),
    };
  });
  const keys = sources.flatMap((source) => source.keys).filter(({ role }) => !role);
  const isBars = keys.length > 0 ? keys.every(({ draw }) => draw === 'bar') : /^bar/.test(typeName);
  return {
    type: isBars ? 'bar' : 'line',
    ...joined(sources),
    ...sharedSettings(context),
    axes: ifAny(axes),
    thresholds: ifAny(thresholds),
    colorRanges: rangesOf(settings.rangeColors, omit),
    states: typeName === 'state_chart' ? statesOf(context) : undefined,
  };
}

function drawingOf({ typeName, settings }: Context, ofKey: Members): Key['draw'] {
  if (ofKey.type === 'bar' || typeName === 'bar_chart_with_labels') return 'bar';
  const isRange = typeName.includes('range_chart');
  const line = isRange ? settings : at(ofKey, 'lineSettings');
  if (line.step === true) return 'step';
  if (line.showLine === false && line.showPoints === true) return 'points';
  const fill = at(line, 'fillAreaSettings').type ?? 'none';
  return (isRange ? settings.fillArea !== false : fill !== 'none') ? 'area' : undefined;
}

function statesOf({ settings, omit }: Context): Chart['states'] {
  const states = objects(settings.states).map(({ value, label, sourceType, sourceValue }) => {
    const isRange = sourceType === 'range';
    if (isRange) omit('A state that stands for a range of readings matches only its own value.');
    const reading = isRange ? undefined : (text(sourceValue) ?? jsonText(sourceValue));
    return { value: number(value) ?? 0, label: words(label) ?? '', reading };
  });
  return ifAny(states) ?? ON_AND_OFF;
}

/** The charts from before 3.6, whose axes and thresholds are settings of their keys. */
export function flotChart(context: Context): Draft {
  const { typeName, config, settings, omit } = context;
  const isStates = typeName.endsWith('state_chart');
  const isBars = typeName.includes('bars');
  const { title, min, max, ticksFormatter } = at(settings, 'yaxis');
  const usual = isStates ? {} : { label: words(title), min: number(min), max: number(max) };
  if (!isStates) reportFormatter(ticksFormatter, context);

  const axes: Axis[] = [];
  const placesByUnit = new Map<string | undefined, number>();
  const axisOf = ({ unit }: Key, own: Members): number => {
    if (own.showSeparateAxis === true) {
      const ends = { min: number(own.axisMin), max: number(own.axisMax) };
      const right = ifTrue(own.axisPosition === 'right');
      return axes.push({ label: words(own.axisTitle), right, ...ends }) - 1;
    }
    const place = placesByUnit.get(unit) ?? axes.push(usual) - 1;
    placesByUnit.set(unit, place);
    return place;
  };

  const thresholds: Threshold[] = [];
  const followed: Source[] = [];
  const series: Refine = (key, stored) => {
    const own = at(stored, 'settings');
    const axis = axisOf(key, own);
    for (const each of objects(own.thresholds)) {
      const line = { color: hue(each.color), axis };
      const [value, name] = [number(each.thresholdValue), text(each.thresholdAttribute)];
      if (each.thresholdValueSource === 'entityAttribute' && name) {
        const threshold: Key = { name, type: 'attribute', role: 'threshold', ...line };
        followed.push(...ofAliasNamed(each.thresholdEntityAlias, threshold, context));
      } else if (value !== undefined) thresholds.push({ value, ...line });
    }
    const draw = isStates ? 'step' : isBars ? undefined : flotDrawingOf(own);
    return { ...colored(key, stored), aggregation: undefined, draw, axis };
  };
  const sources = objects(config.datasources).map((stored) => {
    const source = sourceOf(stored, context, series);
    const lines = keysOf(
      objects(stored.latestDataKeys).filter((key) => at(key, 'settings').useAsThreshold === true),
      omit,
      (key, own) => ({
        ...key,
        role: 'threshold',
        color: hue(at(own, 'settings').thresholdColor) ?? hue(own.color),
      }),
    );
    return source && { ...source, keys: [...source.keys, ...lines] };
  });
  return {
    type: isBars ? 'bar' : 'line',
    ...joined([...sources, ...followed]),
    ...sharedSettings(context),
    axes: ifAny(axes),
    thresholds: ifAny(thresholds),
    states: isStates ? ON_AND_OFF : undefined,
  };
}

function flotDrawingOf({ showLines, showPoints, fillLines }: Members): Key['draw'] {
  if (showLines === false && showPoints === true) return 'points';
  return fillLines === true ? 'area' : undefined;
}

function ofAliasNamed(name: unknown, key: Key, { aliases, omit }: Context): Source[] {
  const alias = aliases.idOf(name);
  if (alias === undefined) omit(`“${key.name}” is left out, because its alias is missing.`);
  return alias === undefined ? [] : [{ alias, keys: [key] }];
}

function reportFormatter(json: unknown, { omit }: Context): void {
  if (text(json) ?? text(membersOf(json).body))
    omit('The function that formats an axis’s labels is left out.');
}

function sharedSettings({
  config,
  settings,
  omit,
}: Context): Pick<Chart, 'stacked' | 'hidesLegend' | 'legendFigures'> {
  if (settings.comparisonEnabled === true)
    omit('The series that compare with an earlier period are left out.');
  const legend = membersOf(settings.legendConfig ?? config.legendConfig);
  const figures = LEGEND_FIGURES.filter(([member]) => legend[member] === true);
  return {
    stacked: ifTrue(settings.stack),
    hidesLegend: ifTrue((settings.showLegend ?? config.showLegend) === false),
    legendFigures: ifAny(figures.map(([, figure]) => figure)),
  };
}
