import { useComputedColorScheme } from '@mantine/core';
import { BarChart, LineChart } from 'echarts/charts';
import { GridComponent, TooltipComponent } from 'echarts/components';
import { type EChartsCoreOption, type EChartsType, init, use as register } from 'echarts/core';
import { CanvasRenderer } from 'echarts/renderers';
import { type PointerEvent, type ReactNode, useEffect, useRef, useState } from 'react';
import { formatExact } from '../ui/format.js';
import { type Series, stretchesOf } from './points.js';
import type { Span } from './range.js';

register([BarChart, LineChart, GridComponent, TooltipComponent, CanvasRenderer]);

export interface PlotProps {
  series: readonly Series[];
  colors: readonly string[];
  span: Span;
  kind?: 'line' | 'bar';
  unit?: string | undefined;
  /** Called with the span that the user has dragged over. */
  onZoom?: ((span: Span) => void) | undefined;
}

const LEAST_DRAG_PX = 8;
const FEW_POINTS = 40;

/** A canvas cannot read the page's variables. */
const PALETTES = {
  light: { text: '#6c6d68', line: '#ecece8', axis: '#cdcdc7' },
  dark: { text: '#99a19f', line: '#242b2a', axis: '#343c3b' },
};

function optionOf(
  { series, colors, span, kind = 'line', unit = '' }: PlotProps,
  scheme: 'light' | 'dark',
): EChartsCoreOption {
  const { text, line, axis } = PALETTES[scheme];
  const axisLabel = { color: text, fontSize: 11, hideOverlap: true };
  return {
    animation: false,
    textStyle: { fontFamily: 'Inter, system-ui, sans-serif' },
    grid: { left: 2, right: 8, top: 8, bottom: 24 },
    xAxis: {
      type: 'time',
      min: span.from,
      max: span.to,
      axisLabel: { ...axisLabel, formatter: { day: '{MMM} {d}' } },
      axisLine: { lineStyle: { color: axis }, onZero: false },
      axisTick: { show: false },
    },
    yAxis: {
      type: 'value',
      scale: kind === 'line',
      splitNumber: 4,
      axisLabel,
      splitLine: { lineStyle: { color: line } },
    },
    // With no formatter of ours, the library escapes names and values.
    tooltip: {
      trigger: 'axis',
      confine: true,
      className: 'chart-tooltip',
      axisPointer: { lineStyle: { color: text } },
      valueFormatter: (value: unknown) =>
        typeof value === 'number' ? `${formatExact(value)} ${unit}` : 'no data',
    },
    series: series.flatMap((each, index) =>
      kind === 'bar'
        ? barsOf(each, colors[index] ?? '')
        : linesOf(each, span, colors[index] ?? '', series.length === 1),
    ),
  };
}

function barsOf({ key, points }: Series, color: string): object {
  const itemStyle = { borderRadius: [2, 2, 0, 0] };
  return { type: 'bar', name: key, color, data: points, barMaxWidth: 28, itemStyle };
}

/** A line that breaks at each outage, and dots for the points that it joins to no other. */
function linesOf(series: Series, span: Span, color: string, isFilled: boolean): object[] {
  const { key, points, isState } = series;
  const stretches = stretchesOf(series, { ...span, to: Math.min(span.to, Date.now()) });
  const look = {
    type: 'line',
    color,
    symbol: 'circle',
    symbolSize: 6,
    emphasis: { disabled: true },
  };
  const colorStops = [
    { offset: 0, color: `${color}30` },
    { offset: 1, color: `${color}00` },
  ];
  const fade = { color: { type: 'linear', x: 0, y: 0, x2: 0, y2: 1, colorStops }, origin: 'start' };
  return [
    {
      ...look,
      name: key,
      data: stretches.flatMap((stretch, index) =>
        index === 0 ? stretch : [[(stretch[0]?.[0] ?? 0) - 1, null], ...stretch],
      ),
      step: isState && 'end',
      showSymbol: points.length < FEW_POINTS,
      // Sampling would drop the breaks, and move the steps.
      sampling: stretches.length > 1 || isState ? undefined : 'minmax',
      lineStyle: { width: 1.75 },
      areaStyle: isFilled ? fade : undefined,
    },
    {
      ...look,
      data: stretches.filter(({ length }) => length === 1).flat(),
      showAllSymbol: true,
      lineStyle: { width: 0 },
      tooltip: { show: false },
    },
  ];
}

export default function Plot(props: PlotProps): ReactNode {
  const { span, onZoom } = props;
  const element = useRef<HTMLDivElement>(null);
  const chart = useRef<EChartsType>(null);
  const scheme = useComputedColorScheme('light', { getInitialValueInEffect: false });
  const [drag, setDrag] = useState<[start: number, end: number]>();

  useEffect(() => {
    if (element.current === null) return;
    const created = (chart.current = init(element.current));
    const observer = new ResizeObserver(() => created.resize());
    observer.observe(element.current);
    return () => {
      observer.disconnect();
      created.dispose();
    };
  }, []);
  useEffect(
    () => chart.current?.setOption(optionOf(props, scheme), { replaceMerge: 'series' }),
    [props, scheme],
  );

  const xOf = (event: PointerEvent): number =>
    event.clientX - event.currentTarget.getBoundingClientRect().left;
  const timeAt = (x: number): number =>
    Math.round(
      Math.min(
        Math.max(chart.current?.convertFromPixel({ xAxisIndex: 0 }, x) ?? 0, span.from),
        span.to,
      ),
    );
  const [left, right] = drag?.toSorted((a, b) => a - b) ?? [];
  const finish = (): void => {
    setDrag(undefined);
    if (left === undefined || right === undefined || right - left < LEAST_DRAG_PX) return;
    if (timeAt(left) < timeAt(right)) onZoom?.({ from: timeAt(left), to: timeAt(right) });
  };
  return (
    <div
      className="chart-canvas"
      data-zooms={onZoom && true}
      onPointerDown={(event) => {
        if (!onZoom || event.button !== 0) return;
        event.currentTarget.setPointerCapture(event.pointerId);
        setDrag([xOf(event), xOf(event)]);
      }}
      onPointerMove={(event) => drag && setDrag([drag[0], xOf(event)])}
      onPointerUp={finish}
      onPointerCancel={() => setDrag(undefined)}
    >
      <div ref={element} />
      {left !== undefined && right !== undefined && (
        <span className="chart-selection" style={{ left, width: right - left }} />
      )}
    </div>
  );
}
