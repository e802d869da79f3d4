import { useComputedColorScheme } from '@mantine/core';
import { BarChart, LineChart } from 'echarts/charts';
import { GridComponent, TooltipComponent } from 'echarts/components';
import { type EChartsCoreOption, type EChartsType, init, use as register } from 'echarts/core';
import { CanvasRenderer } from 'echarts/renderers';
import { type PointerEvent, type ReactNode, useEffect, useRef, useState } from 'react';
import { formatNumber } from '../ui/format.js';
import type { Span } from './range.js';
import type { Series } from './use-series.js';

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
  const fade = (color: string): object => ({
    color: {
      type: 'linear',
      x: 0,
      y: 0,
      x2: 0,
      y2: 1,
      colorStops: [
        { offset: 0, color: `${color}30` },
        { offset: 1, color: `${color}00` },
      ],
    },
    origin: 'start',
  });
  return {
    animation: false,
    color: [...colors],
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
      valueFormatter: (value: number) => `${formatNumber(value)} ${unit}`,
    },
    series: series.map(({ key, points }, index) => ({
      type: kind,
      name: key,
      data: points,
      ...(kind === 'bar'
        ? { barMaxWidth: 28, itemStyle: { borderRadius: [2, 2, 0, 0] } }
        : {
            symbol: 'circle',
            symbolSize: 6,
            showSymbol: points.length < FEW_POINTS,
            sampling: 'minmax',
            lineStyle: { width: 1.75 },
            areaStyle: series.length === 1 ? fade(colors[index] ?? '') : undefined,
            emphasis: { disabled: true },
          }),
    })),
  };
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
