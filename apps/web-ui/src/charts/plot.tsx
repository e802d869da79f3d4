import { BarChart, LineChart } from 'echarts/charts';
import {
  GridComponent,
  MarkLineComponent,
  TooltipComponent,
  VisualMapPiecewiseComponent,
} from 'echarts/components';
import { use as register } from 'echarts/core';
import { type PointerEvent, type ReactNode, useMemo, useRef, useState } from 'react';
import { useScheme } from '../ui/scheme.js';
import { useCanvas } from './canvas.js';
import { optionOf, type PlotSettings } from './plot-option.js';
import type { Span } from './range.js';

register([
  BarChart,
  LineChart,
  GridComponent,
  MarkLineComponent,
  TooltipComponent,
  VisualMapPiecewiseComponent,
]);

export interface PlotProps extends PlotSettings {
  /** Called with the span that the user has dragged over. */
  onZoom?: ((span: Span) => void) | undefined;
}

const LEAST_DRAG_PX = 8;

export default function Plot(props: PlotProps): ReactNode {
  const { span, onZoom } = props;
  const element = useRef<HTMLDivElement>(null);
  const scheme = useScheme();
  const chart = useCanvas(
    element,
    useMemo(() => optionOf(props, scheme), [props, scheme]),
  );
  const [drag, setDrag] = useState<[start: number, end: number]>();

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
