import { type EChartsCoreOption, type EChartsType, init, use as register } from 'echarts/core';
import { CanvasRenderer } from 'echarts/renderers';
import { type RefObject, useEffect, useRef, useState } from 'react';

register([CanvasRenderer]);

/** A canvas cannot read the page's variables. These suit any light or dark background. */
export const INKS = {
  light: { text: '#62635e', line: '#00000012', axis: '#00000033' },
  dark: { text: '#a4acaa', line: '#ffffff12', axis: '#ffffff2b' },
};

/** Draws the option in the element, at whatever size that has. */
export function useCanvas(
  element: RefObject<HTMLElement | null>,
  option: EChartsCoreOption,
): RefObject<EChartsType | null> {
  const chart = useRef<EChartsType>(null);
  useEffect(() => {
    if (element.current === null) return;
    const created = (chart.current = init(element.current));
    const observer = new ResizeObserver(([entry]) => {
      const { clientWidth, clientHeight } = entry?.target ?? {};
      if (clientWidth !== created.getWidth() || clientHeight !== created.getHeight())
        created.resize();
    });
    observer.observe(element.current);
    return () => {
      observer.disconnect();
      created.dispose();
    };
  }, [element]);
  // After its first drawing, a chart out of sight waits until it is seen.
  const [isSeen, setSeen] = useState(true);
  const drawn = useRef<EChartsCoreOption>(null);
  useEffect(() => {
    const observer = new IntersectionObserver((entries) =>
      setSeen(entries.at(-1)?.isIntersecting ?? true),
    );
    if (element.current) observer.observe(element.current);
    return () => observer.disconnect();
  }, [element]);
  useEffect(() => {
    if (!isSeen || drawn.current === option) return;
    drawn.current = option;
    chart.current?.setOption(option, { replaceMerge: ['series', 'yAxis', 'visualMap'] });
  }, [option, isSeen]);
  return chart;
}
