import type { Key } from '../../source.js';
import type { Widget } from '../../widget.js';
import { bandsOf, chosen, type Coloring, coloringOf, rangesOf } from '../colors.js';
import type { Context, Draft } from '../context.js';
import { called } from '../functions.js';
import { lookUp, number, objects, text } from '../read.js';
import { dataSources, decimalsOf, unitOf } from '../sources.js';
import { labelsOf } from '../titles.js';
import { words } from '../words.js';

const SHAPES: Record<string, Widget<'gauge'>['shape']> = {
  donut: 'ring',
  horizontalBar: 'horizontal',
  verticalBar: 'vertical',
};

const LITRES = { mL: 0.001, L: 1, hl: 100, 'm³': 1000, gal: 3.785411784, 'ft³': 28.316846592 };

function dial(context: Context): Draft<'gauge'> & { min: number; max: number } {
  const { config, settings, omit } = context;
  const [key] = objects(objects(config.datasources)[0]?.dataKeys);
  return {
    type: 'gauge',
    ...dataSources(context),
    min: number(settings.minValue) ?? 0,
    max: number(settings.maxValue) ?? 100,
    unit: unitOf(settings.units, omit),
    decimals: decimalsOf(settings.decimals ?? settings.valueDec),
    color: chosen(text(settings.defaultColor) ?? key?.color),
  };
}

export function analogue(context: Context): Draft {
  const { typeName, settings, omit } = context;
  const gauge = dial(context);
  const title = words(settings.unitTitle) ?? labelsOf(gauge);
  return {
    ...gauge,
    shape: typeName.endsWith('.temperature_gauge_canvas_gauges') ? 'vertical' : undefined,
    // A band that reaches the end of the scale also holds that end.
    colorRanges: rangesOf(settings.highlights, omit)?.map((range) =>
      range.to !== undefined && range.to >= gauge.max ? { ...range, to: undefined } : range,
    ),
    caption: settings.showUnitTitle === false ? undefined : title,
  };
}

export function digital(context: Context): Draft {
  const { config, settings } = context;
  const gauge = dial(context);
  const title =
    settings.showTitle === true ? (words(settings.title) ?? labelsOf(gauge)) : undefined;
  // Owners write a unit or a name under the figure.
  const under = settings.showUnitTitle === true ? words(settings.unitTitle) : undefined;
  const isUnit = under !== undefined && under.trim().length <= 4;
  return {
    ...gauge,
    ...barColoring(context, gauge),
    shape: lookUp(SHAPES, settings.gaugeType),
    unit: gauge.unit ?? (isUnit && !config.units ? under : undefined),
    caption: title ?? (isUnit ? undefined : under),
  };
}

function barColoring({ settings, omit }: Context, scale: { min: number; max: number }): Coloring {
  if (settings.barColor) return coloringOf(settings.barColor, omit);
  return {
    colorRanges:
      settings.useFixedLevelColor === true
        ? rangesOf(settings.fixedLevelColors, omit)
        : bandsOf(settings.levelColors, scale.min, scale.max),
  };
}

export function compass(context: Context): Draft {
  return {
    type: 'gauge',
    shape: 'compass',
    ...dataSources(context),
    ...coloringOf(context.settings.centerValueColor, context.omit),
    min: 0,
    max: 360,
  };
}

export function progressBar(context: Context): Draft {
  const { settings, omit } = context;
  return {
    type: 'gauge',
    shape: 'horizontal',
    ...dataSources(context),
    ...coloringOf(settings.barColor, omit),
    min: number(settings.tickMin),
    max: number(settings.tickMax),
  };
}

export function battery(context: Context): Draft {
  return {
    type: 'level',
    shape: 'battery',
    ...dataSources(context),
    ...coloringOf(context.settings.batteryLevelColor, context.omit),
  };
}

export function signal(context: Context): Draft {
  return {
    type: 'signal',
    ...dataSources(context),
    ...coloringOf(context.settings.activeBarsColor, context.omit),
    min: number(context.settings.noSignalRssiValue),
  };
}

/** Its readings are a share of the tank, or a volume. Its colours always go by the share. */
export function tank(context: Context): Draft {
  const { settings, omit } = context;
  const unit = text(settings.datasourceUnits) ?? '%';
  const sources = dataSources(context);
  const level = { type: 'level', shape: 'tank', ...sources, unit } as const;
  const coloring = coloringOf(settings.liquidColor, omit);
  if (settings.layout === 'absolute' && (text(settings.units) ?? unit) !== unit)
    omit(`Values stay in ${unit}, and are not converted to other units.`);
  if (unit === '%') return { ...level, ...coloring };

  const volumeUnit = text(settings.volumeUnits) ?? unit;
  const ratio = (lookUp(LITRES, volumeUnit) ?? NaN) / (lookUp(LITRES, unit) ?? NaN);
  const factor = volumeUnit === unit ? 1 : number(ratio);
  if (factor === undefined) omit(`The tank’s volume is not converted from ${volumeUnit}.`);
  const name = settings.volumeSource === 'attribute' && text(settings.volumeAttributeName);
  if (name) {
    const transform = (factor ?? 1) === 1 ? undefined : `return value * ${String(factor)};`;
    const volume: Key = { name, type: 'attribute', role: 'max', transform };
    if (coloring.colorRanges ?? coloring.colorFunction) omit('The colours by level are left out.');
    return { ...level, color: coloring.color, keys: [...sources.keys, volume] };
  }
  const max = number((number(settings.volumeConstant) ?? 100) * (factor ?? 1)) ?? 100;
  const volumeAt = (percent?: number): number | undefined =>
    percent === undefined ? undefined : number((percent * max) / 100);
  return {
    ...level,
    max,
    color: coloring.color,
    colorRanges: coloring.colorRanges?.map(({ from, to, color }) => ({
      from: volumeAt(from),
      to: volumeAt(to),
      color,
    })),
    colorFunction:
      coloring.colorFunction &&
      `return ${called(coloring.colorFunction, 'value', `value * 100 / ${max}`)};`,
  };
}
