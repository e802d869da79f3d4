import type { EChartsCoreOption } from 'echarts/core';
import { cssColor, type Scheme } from '../ui/colors.js';
import { formatMeasure } from '../ui/format.js';
import { INKS } from './canvas.js';
import { type Series, stretchesOf } from './points.js';
import type { Span } from './range.js';

export interface Drawn extends Series {
  readonly color: string;
  readonly draw?: 'line' | 'area' | 'step' | 'points' | 'bar' | undefined;
  /** A place in `axes`. */
  readonly axis?: number | undefined;
  readonly unit?: string | undefined;
  readonly decimals?: number | undefined;
}

export interface Axis {
  readonly label?: string | undefined;
  readonly unit?: string | undefined;
  readonly right?: boolean | undefined;
  readonly min?: number | undefined;
  readonly max?: number | undefined;
}

export interface Threshold {
  readonly value: number;
  readonly color: string;
  readonly axis: number;
}

export interface PlotSettings {
  series: readonly Drawn[];
  span: Span;
  kind?: 'line' | 'bar' | undefined;
  axes?: readonly Axis[] | undefined;
  thresholds?: readonly Threshold[] | undefined;
  stacked?: boolean | undefined;
  colorRanges?: readonly { from?: number; to?: number; color: string }[] | undefined;
  /** The words that stand for values. */
  states?: ReadonlyMap<number, string> | undefined;
  /** Without axes, as under a figure. */
  isBare?: boolean;
}

const FEW_POINTS = 40;
const AXIS_PX = 52;
/** A tooltip lists every series, and would not fit. */
const MANY_SERIES = 16;

export function optionOf(settings: PlotSettings, scheme: Scheme): EChartsCoreOption {
  const { series, span, kind = 'line', thresholds = [], colorRanges, isBare } = settings;
  const { text, axis } = INKS[scheme];
  const axes = settings.axes?.length ? settings.axes : [{}];
  const top = axes.some(({ label }) => label) ? 24 : 8;
  return {
    animation: false,
    textStyle: { fontFamily: 'Inter, system-ui, sans-serif' },
    grid: isBare
      ? { left: 0, right: 0, top: 4, bottom: 2 }
      : { left: 2, right: 8, top, bottom: 24 },
    xAxis: {
      type: 'time',
      show: !isBare,
      min: span.from,
      max: span.to,
      axisLabel: { color: text, fontSize: 11, hideOverlap: true, formatter: { day: '{MMM} {d}' } },
      axisLine: { lineStyle: { color: axis }, onZero: false },
      axisTick: { show: false },
    },
    yAxis: axes.map((_, index) => axisOf(settings, axes, index, scheme)),
    // With no formatter of ours, the library escapes names and values.
    tooltip: {
      trigger: 'axis',
      confine: true,
      className: 'chart-tooltip',
      order: series.length > MANY_SERIES ? 'valueDesc' : undefined,
      axisPointer: { lineStyle: { color: text } },
    },
    visualMap: colorRanges?.length
      ? [{ type: 'piecewise', show: false, dimension: 1, ...piecesOf(colorRanges, text) }]
      : [],
    series: [
      ...series.flatMap((each) =>
        (each.draw ?? kind) === 'bar' ? barsOf(each, settings) : linesOf(each, settings),
      ),
      ...thresholds.map(thresholdOf),
    ],
  };
}

function axisOf(
  { series, kind, thresholds = [], states, isBare }: PlotSettings,
  axes: readonly Axis[],
  index: number,
  scheme: Scheme,
): object {
  const { label, unit, right, min, max } = axes[index] ?? {};
  const { text, line } = INKS[scheme];
  const own = series.filter(({ axis = 0 }) => axis === index);
  // A threshold is drawn only inside the scale.
  const marks = [
    ...thresholds.filter(({ axis }) => axis === index).map(({ value }) => value),
    ...(states?.keys() ?? []),
  ];
  const beyond = (end: 'min' | 'max') => (extent: { min: number; max: number }) => {
    const outmost = Math[end](...marks);
    const isInside = end === 'min' ? extent.min <= outmost : extent.max >= outmost;
    return marks.length === 0 || isInside ? null : outmost;
  };
  const outer = axes.slice(0, index).filter((each) => !each.right === !right).length;
  return {
    type: 'value',
    show: !isBare,
    name: label,
    nameTextStyle: { color: text, fontSize: 11, align: right ? 'right' : 'left' },
    nameGap: 10,
    position: right ? 'right' : 'left',
    offset: outer * AXIS_PX,
    min: min ?? beyond('min'),
    max: max ?? beyond('max'),
    scale: own.every(({ draw }) => (draw ?? kind) !== 'bar'),
    splitNumber: 4,
    axisLabel: {
      color: text,
      fontSize: 11,
      hideOverlap: true,
      customValues: states && [...states.keys()],
      formatter: (value: number) =>
        states?.get(value) ?? formatMeasure(Number(value.toPrecision(12)), unit),
    },
    splitLine: { show: index === 0 && !states, lineStyle: { color: line } },
  };
}

function piecesOf(ranges: NonNullable<PlotSettings['colorRanges']>, otherwise: string): object {
  // The library cannot shade a line by pieces that are all open-ended.
  const pieces = ranges.map(({ from = -1e15, to = 1e15, color }) => ({ gte: from, lt: to, color }));
  return { pieces, outOfRange: { color: otherwise } };
}

function commonOf({ key, color, axis, unit, decimals }: Drawn, settings: PlotSettings): object {
  return {
    name: key,
    color,
    yAxisIndex: axis ?? 0,
    tooltip: {
      valueFormatter: (value: unknown) =>
        typeof value === 'number'
          ? (settings.states?.get(value) ?? formatMeasure(value, unit, decimals))
          : 'no data',
    },
  };
}

function barsOf(series: Drawn, settings: PlotSettings): object {
  return {
    ...commonOf(series, settings),
    type: 'bar',
    data: series.points,
    stack: settings.stacked ? `bars ${series.axis ?? 0}` : undefined,
    barMaxWidth: 28,
    barMinWidth: 1,
    itemStyle: { borderRadius: settings.stacked ? 0 : [2, 2, 0, 0] },
  };
}

/** A line that breaks at each outage, and dots for the points that it joins to no other. */
function linesOf(series: Drawn, settings: PlotSettings): object[] {
  const { span, isBare } = settings;
  const { points, color, draw, intervalMs } = series;
  const isState = series.isState || settings.states !== undefined;
  const stretches = stretchesOf(
    { ...series, isState },
    { ...span, to: Math.min(span.to, Date.now()) },
  );
  const isStep = isState || draw === 'step';
  // Only buckets have times in common.
  const isStacked = settings.stacked && intervalMs !== undefined;
  const isFilled = draw === 'area' || isStacked || (!draw && settings.series.length === 1);
  const look = {
    ...commonOf(series, settings),
    type: 'line',
    symbol: 'circle',
    symbolSize: 6,
    emphasis: { disabled: true },
  };
  const dots = { ...look, showAllSymbol: true, lineStyle: { width: 0 } };
  if (draw === 'points') return [{ ...dots, data: points }];
  const colorStops = [
    { offset: 0, color: cssColor(color, 0.19) },
    { offset: 1, color: cssColor(color, 0) },
  ];
  const fade = settings.colorRanges?.length
    ? { opacity: 0.12, origin: 'start' }
    : { color: { type: 'linear', x: 0, y: 0, x2: 0, y2: 1, colorStops }, origin: 'start' };
  const alone = stretches.filter(({ length }) => length === 1).flat();
  const line = {
    ...look,
    data: stretches.flatMap((stretch, index) =>
      index === 0 ? stretch : [[(stretch[0]?.[0] ?? 0) - 1, null], ...stretch],
    ),
    step: isStep && 'end',
    stack: isStacked ? `lines ${series.axis ?? 0}` : undefined,
    showSymbol: !isBare && points.length < FEW_POINTS && settings.series.length <= MANY_SERIES,
    // Sampling would drop the breaks, and move the steps.
    sampling: stretches.length > 1 || isStep ? undefined : 'minmax',
    lineStyle: { width: settings.series.length > MANY_SERIES ? 1 : 1.75 },
    areaStyle: isFilled ? fade : undefined,
  };
  return alone.length === 0 || isStacked
    ? [line]
    : [line, { ...dots, name: undefined, data: alone, tooltip: { show: false } }];
}

function thresholdOf({ value, color, axis }: Threshold): object {
  const label = { position: 'insideEndTop', color, fontSize: 11, formatter: formatMeasure(value) };
  return {
    type: 'line',
    yAxisIndex: axis,
    data: [],
    markLine: {
      silent: true,
      symbol: 'none',
      precision: -1,
      label,
      lineStyle: { color, type: 'dashed', width: 1.25 },
      data: [{ yAxis: value }],
    },
  };
}
