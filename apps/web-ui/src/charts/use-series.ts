import { useThrottledValue } from '@mantine/hooks';
import { useQuery } from '@tanstack/react-query';
import { useEffect, useState } from 'react';
import { api } from '../api/client.js';
import { type EntityRef, pathOf } from '../api/entities.js';
import { useLive } from '../live/use-live.js';
import { valuesCommand, type ValuesFrame } from '../live/values.js';
import { numberOf } from '../ui/format.js';
import {
  type Aggregation,
  alignDown,
  intervalFor,
  type Range,
  type Span,
  spanOf,
} from './range.js';

/** More than a chart has pixels for. Past it, `AUTO` averages. */
const AUTO_POINTS = 2000;
export const MAX_POINTS = 20_000;

export type Point = [ts: number, value: number];

export interface Series {
  readonly key: string;
  readonly points: Point[];
}

export interface History {
  readonly series: Series[];
  readonly span: Span;
  /** Set if the points are aggregates. */
  readonly intervalMs?: number | undefined;
  /** There are older points in the span than those shown. */
  readonly isCut: boolean;
}

export interface SeriesQuery {
  entity: EntityRef;
  keys: readonly string[];
  range: Range;
  aggregation: Aggregation;
  buckets: number;
}

async function readHistory({
  entity,
  keys,
  range,
  aggregation,
  buckets,
}: SeriesQuery): Promise<History> {
  const span = spanOf(range, Date.now());
  const path = '/api/plugins/telemetry/{entityType}/{entityId}/values/timeseries';
  const target = { ...pathOf(entity), key: [...keys], endTs: span.to + 1 };
  const seriesOf = (answer: Record<string, { ts: number; value: unknown }[]>): Series[] =>
    keys.map((key) => ({
      key,
      points: pointsOf(
        (Object.hasOwn(answer, key) ? (answer[key] ?? []) : []).map(({ ts, value }) => [ts, value]),
      ),
    }));

  if (aggregation === 'AUTO' || aggregation === 'NONE') {
    const limit = aggregation === 'AUTO' ? AUTO_POINTS : MAX_POINTS;
    const answer = await api.get(path, { ...target, startTs: span.from, limit, orderBy: 'DESC' });
    const isCut = Object.values(answer).some(({ length }) => length === limit);
    if (!isCut || aggregation === 'NONE') return { series: seriesOf(answer), span, isCut };
  }
  const intervalMs = intervalFor(span, buckets);
  const startTs = alignDown(span.from, intervalMs);
  // Whole buckets, or the last one would be drawn off its place.
  const endTs = alignDown(span.to, intervalMs) + intervalMs;
  const agg = aggregation === 'AUTO' ? 'AVG' : aggregation;
  const answer = await api.get(path, {
    ...target,
    startTs,
    endTs,
    agg,
    interval: intervalMs,
    limit: MAX_POINTS,
  });
  return { series: seriesOf(answer), span: { from: startTs, to: endTs }, intervalMs, isCut: false };
}

/** In the order of time, the last of each timestamp, without what is no number. */
function pointsOf(pairs: readonly (readonly [number, unknown])[]): Point[] {
  return [...new Map(pairs)]
    .flatMap(([ts, text]): Point[] => {
      const value = numberOf(text);
      return value === undefined ? [] : [[ts, value]];
    })
    .sort(([a], [b]) => a - b);
}

type Pushed = ReadonlyMap<string, Point[]>;

function foldPushed(before: Pushed | undefined, { data }: ValuesFrame): Pushed {
  const pushed = new Map(before);
  for (const [key, pairs] of Object.entries(data))
    pushed.set(key, [...(pushed.get(key) ?? []), ...pointsOf(pairs)].slice(-AUTO_POINTS));
  return pushed;
}

function useNow(everyMs: number | undefined): number {
  const [, tick] = useState(0);
  useEffect(() => {
    if (everyMs === undefined) return;
    const timer = setInterval(() => tick((count) => count + 1), everyMs);
    return () => clearInterval(timer);
  }, [everyMs]);
  return Date.now();
}

const clamp = (value: number, least: number, most: number): number =>
  Math.min(Math.max(value, least), most);

/** History from REST. In a window, points are then added as they are pushed, and aggregates are read again. */
export function useSeries(wanted: SeriesQuery): {
  data?: History | undefined;
  error: Error | null;
  refetch: () => unknown;
} {
  const { entity, keys, range } = wanted;
  const isWindow = typeof range === 'string';
  const { data, error, refetch } = useQuery({
    queryKey: ['series', wanted],
    queryFn: () => readHistory(wanted),
    refetchInterval: ({ state }) =>
      isWindow && clamp(state.data?.intervalMs ?? Infinity, 5000, 30_000),
  });
  const isLive = isWindow && data !== undefined && data.intervalMs === undefined;
  const pushed = useLive(isWindow ? valuesCommand(entity, keys) : null, foldPushed).data;
  // The longer a bucket, the less one point changes it, and the more it costs to read.
  const news = useThrottledValue(pushed, clamp((data?.intervalMs ?? 0) / 600, 2000, 30_000));
  const isAggregated = data?.intervalMs !== undefined;
  useEffect(() => {
    if (isAggregated && news?.size) void refetch({ cancelRefetch: false });
  }, [isAggregated, news, refetch]);
  const now = useNow(
    isLive ? clamp((data.span.to - data.span.from) / 600, 1000, 30_000) : undefined,
  );
  if (!isLive) return { data, error, refetch };

  const { from } = spanOf(range, now);
  const series = data.series.map(({ key, points }) => ({
    key,
    points: [...new Map([...points, ...(pushed?.get(key) ?? [])])]
      .filter(([ts]) => ts >= from && ts <= now + (now - from))
      .sort(([a], [b]) => a - b),
  }));
  // The server's clock may be ahead of this one.
  const to = Math.max(now, ...series.map(({ points }) => points.at(-1)?.[0] ?? now));
  return { data: { ...data, series, span: { from, to } }, error, refetch };
}
