import { useThrottledValue } from '@mantine/hooks';
import { useQuery } from '@tanstack/react-query';
import { useEffect, useState } from 'react';
import { useLive } from '../live/use-live.js';
import { valuesCommand, type ValuesFrame } from '../live/values.js';
import { type Point, pointsOf } from './points.js';
import { spanOf } from './range.js';
import { AUTO_POINTS, type History, readHistory, type SeriesQuery } from './read-history.js';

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
      isWindow && clamp(state.data?.aggregated?.intervalMs ?? Infinity, 5000, 30_000),
  });
  const isLive = isWindow && data !== undefined && data.aggregated === undefined;
  const pushed = useLive(isWindow ? valuesCommand(entity, keys) : null, foldPushed).data;
  // The longer a bucket, the less one point changes it, and the more it costs to read.
  const news = useThrottledValue(
    pushed,
    clamp((data?.aggregated?.intervalMs ?? 0) / 600, 2000, 30_000),
  );
  const isAggregated = data?.aggregated !== undefined;
  useEffect(() => {
    if (isAggregated && news?.size) void refetch({ cancelRefetch: false });
  }, [isAggregated, news, refetch]);
  const now = useNow(
    isLive ? clamp((data.span.to - data.span.from) / 600, 1000, 30_000) : undefined,
  );
  if (!isLive) return { data, error, refetch };

  const { from } = spanOf(range, now);
  const series = data.series.map((each) => {
    const all = [...new Map([...each.points, ...(pushed?.get(each.key) ?? [])])].sort(
      ([a], [b]) => a - b,
    );
    const passed = each.isState ? all.findLast(([ts]) => ts < from) : undefined;
    const points = all.filter(([ts]) => ts >= from && ts <= now + (now - from));
    return { ...each, points, before: passed?.[1] ?? each.before };
  });
  // The server's clock may be ahead of this one.
  const to = Math.max(now, ...series.map(({ points }) => points.at(-1)?.[0] ?? now));
  return { data: { ...data, series, span: { from, to } }, error, refetch };
}
