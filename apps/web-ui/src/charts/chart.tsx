import { Skeleton } from '@mantine/core';
import { type ReactNode, useState } from 'react';
import type { EntityRef } from '../api/entities.js';
import { paletteColor } from '../ui/colors.js';
import { deferred } from '../ui/deferred.js';
import { countOf, formatMeasure, formatNumber, numberOf } from '../ui/format.js';
import { Loaded } from '../ui/states.js';
import './chart.css';
import type { Drawn } from './plot-option.js';
import type { PlotProps } from './plot.js';
import { type Point, pointsOf, type Series, totalOf, withoutNoise } from './points.js';
import { type Aggregation, formatInterval, isAdditive, type Range } from './range.js';
import type { History, Track } from './read-history.js';
import { useSeries } from './use-series.js';

export const Plot = deferred(() => import('./plot.js'), <Skeleton h="100%" className="loading" />);

const extreme =
  (pick: (a: number, b: number) => number) =>
  (points: readonly Point[]): number =>
    points.reduce((best, [, value]) => pick(best, value), points[0]?.[1] ?? NaN);

const FIGURES = {
  last: { word: '', of: (points: readonly Point[]) => points.at(-1)?.[1] ?? NaN },
  min: { word: ' min', of: extreme(Math.min) },
  max: { word: ' max', of: extreme(Math.max) },
  avg: {
    word: ' avg',
    of: (points: readonly Point[]) => totalOf(points) / points.length,
  },
  total: { word: ' in all', of: totalOf },
};

/** So many are named to a screen reader. */
const MAX_SUMMARISED = 12;

interface Props extends PlotProps {
  height?: number | undefined;
  note?: string | undefined;
  legend?: boolean;
  /** The legend's figures are cut short, where a series does not say its decimals. */
  isRounded?: boolean;
  /** What the legend gives for each series. */
  figures?: readonly (keyof typeof FIGURES)[] | undefined;
}

/** Without a height it fills its parent. A click in the legend hides a series. */
export function Chart({
  height,
  note,
  legend = true,
  figures = ['last'],
  isRounded,
  ...plot
}: Props): ReactNode {
  const { series, states } = plot;
  const [hidden, setHidden] = useState<readonly string[]>([]);
  const summary = series
    .slice(0, MAX_SUMMARISED)
    .map(({ key, points }) => `${key}, ${countOf(points.length, 'point')}`)
    .join('; ');
  const toggle = (key: string): void =>
    setHidden(hidden.includes(key) ? hidden.filter((each) => each !== key) : [...hidden, key]);
  const figureOf = ({ points, unit, decimals }: Drawn, name: keyof typeof FIGURES): string => {
    const exact = withoutNoise(FIGURES[name].of(points));
    const isCut = (isRounded || name === 'avg') && decimals === undefined;
    const value = isCut
      ? Number(Math.abs(exact) < 1 ? exact.toPrecision(3) : exact.toFixed(2))
      : exact;
    const ownUnit = name === figures[0] ? unit : undefined;
    return (states?.get(value) ?? formatMeasure(value, ownUnit, decimals)) + FIGURES[name].word;
  };
  return (
    <figure className="chart" style={{ height }}>
      {(legend || note) && (
        <figcaption>
          {(legend ? series : []).map((each, index) => (
            <button
              key={index}
              type="button"
              className="chart-key"
              aria-pressed={!hidden.includes(each.key)}
              disabled={series.length === 1}
              onClick={() => toggle(each.key)}
            >
              <i style={{ backgroundColor: each.color }} />
              {each.key}
              {each.points.length > 0 &&
                figures.map((name) => <b key={name}>{figureOf(each, name)}</b>)}
            </button>
          ))}
          {note && <small>{note}</small>}
        </figcaption>
      )}
      <div className="chart-plot" role="img" aria-label={`Chart of ${summary}`}>
        <Plot {...plot} series={series.filter(({ key }) => !hidden.includes(key))} />

        {!plot.isBare &&
          series.every(({ points, before }) => points.length === 0 && before === undefined) && (
            <span className="chart-empty">No numbers in this range</span>
          )}
      </div>
    </figure>
  );
}

export function seriesOf(key: string, { samples, before, ...track }: Track): Series {
  return { ...track, key, points: pointsOf(samples), before: numberOf(before) };
}

export function noteOf({ aggregated, cutTo }: History): string | undefined {
  if (aggregated)
    return `${aggregated.measure.toLowerCase()} per ${formatInterval(aggregated.intervalMs)}`;
  return cutTo === undefined ? undefined : `The newest ${formatNumber(cutTo)} points`;
}

export const bucketsFor = (kind: PlotProps['kind']): number => (kind === 'bar' ? 48 : 360);

interface SeriesChartProps extends Pick<Props, 'height' | 'kind' | 'onZoom'> {
  entity: EntityRef;
  seriesKey: string;
  range: Range;
  aggregation: Aggregation;
  /** For charts that stand together. */
  firstColor?: number;
}

/** One time series of an entity, live if its range is a window. */
export function SeriesChart({
  entity,
  seriesKey: key,
  range,
  aggregation,
  firstColor = 0,
  ...chart
}: SeriesChartProps): ReactNode {
  const buckets = bucketsFor(chart.kind);
  return (
    <div style={{ height: chart.height ?? '100%' }}>
      <Loaded from={useSeries({ targets: [{ entity, key }], range, aggregation, buckets })}>
        {(history) => (
          <Chart
            {...chart}
            series={history.tracks.map((track) => ({
              ...seriesOf(key, track),
              color: paletteColor(firstColor),
            }))}
            span={history.span}
            figures={[isAdditive(aggregation) ? 'total' : 'last']}
            note={noteOf(history)}
          />
        )}
      </Loaded>
    </div>
  );
}
