import { useThrottledValue } from '@mantine/hooks';
import { useQuery } from '@tanstack/react-query';
import { useEffect, useState } from 'react';
import { type EntityFrame, isPresent, type TimedText } from '../live/entity-data.js';
import type { Command } from '../live/socket.js';
import { useLiveEach } from '../live/use-live.js';
import { clamp } from '../ui/format.js';
import type { Sample } from './points.js';
import { isLiveRange, spanOf } from './range.js';
import {
  AUTO_POINTS,
  groupsOf,
  type History,
  readHistory,
  type SeriesQuery,
  type TargetGroup,
} from './read-history.js';

/** Of one series' texts, roughly. */
const MAX_PUSHED_LENGTH = 200_000;

/** It is changed in place, since a fleet sends many frames. */
class Pushed {
  readonly samples = new Map<string, { sample: Sample; heardAt: number }[]>();
  hasNews = false;
}

const nameOf = (entityId: string, key: string): string => `${entityId} ${key}`;

/** The first answer has the latest values, which may be newer than what REST has read. */
function commandOf({ entityFilter, keys }: TargetGroup): Command {
  const latestValues = keys.map((key) => ({ type: 'TIME_SERIES', key }));
  const pageLink = { pageSize: entityFilter.entityList.length };
  return {
    type: 'ENTITY_DATA',
    query: { entityFilter, latestValues, pageLink },
    tsCmd: { keys, startTs: 0, timeWindow: 0, limit: 1 },
  };
}

function foldPushed(pushed = new Pushed(), { data, update }: EntityFrame): Pushed {
  const heardAt = performance.now();
  const add = (entityId: string, key: string, values: TimedText[]): void => {
    const samples = pushed.samples.get(nameOf(entityId, key)) ?? [];
    for (const { ts, value } of values.filter(isPresent))
      samples.push({ sample: [ts, value], heardAt });
    // What is dropped comes with the next reading of the history.
    const most = Math.ceil(MAX_PUSHED_LENGTH / (samples.at(-1)?.sample[1].length || 1));
    samples.splice(0, samples.length - Math.min(most, AUTO_POINTS));
    pushed.samples.set(nameOf(entityId, key), samples);
  };
  for (const { entityId, latest } of data?.data ?? [])
    for (const [key, value] of Object.entries(latest.TIME_SERIES ?? {}))
      add(entityId.id, key, [value]);
  for (const { entityId, timeseries } of update ?? [])
    for (const [key, values] of Object.entries(timeseries ?? {})) add(entityId.id, key, values);
  if (update) pushed.hasNews = true;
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

/** History from REST. In a window, points are then added as they are pushed, and aggregates are read again. */
export function useSeries(wanted: SeriesQuery): {
  data?: History | undefined;
  error: Error | null;
  refetch: () => unknown;
} {
  const { targets, range } = wanted;
  const isWindow = isLiveRange(range);
  // The more series, the more each reading of them costs.
  const leastPauseMs = 2000 + 50 * targets.length;
  const { data, error, refetch } = useQuery({
    queryKey: ['series', wanted],
    queryFn: async () => ({ askedAt: performance.now(), ...(await readHistory(wanted)) }),
    refetchInterval: ({ state }) =>
      isWindow &&
      clamp(state.data?.aggregated?.intervalMs ?? Infinity, 3000 + leastPauseMs, 30_000),
    structuralSharing: false,
  });
  const isAggregated = data?.aggregated !== undefined;
  const isLive = isWindow && data !== undefined && !isAggregated;
  const pushed = useLiveEach(isWindow ? groupsOf(targets).map(commandOf) : null, foldPushed).data;
  // The longer a bucket, the less one point changes it, and the more it costs to read.
  const pauseMs = clamp((data?.aggregated?.intervalMs ?? 0) / 600, leastPauseMs, 30_000);
  const news = useThrottledValue(pushed, pauseMs);
  useEffect(() => {
    if (isAggregated && news?.some(({ hasNews }) => hasNews))
      void refetch({ cancelRefetch: false });
  }, [isAggregated, news, refetch]);
  const now = useNow(
    isLive ? clamp((data.span.to - data.span.from) / 600, 1000, 30_000) : undefined,
  );
  if (!isLive) return { data, error, refetch };

  const span = spanOf(range, now);
  const { from } = span;
  const tracks = data.tracks.map((track, index) => {
    const { entity, key } = targets[index] as SeriesQuery['targets'][number];
    // What was pushed before the reading is in that, unless it has been deleted.
    const added = (pushed ?? [])
      .flatMap(({ samples }) => samples.get(nameOf(entity.id, key)) ?? [])
      .filter(({ sample: [ts], heardAt }) => heardAt >= data.askedAt || ts >= data.span.to)
      .map(({ sample }) => sample);
    const all = [...new Map([...track.samples, ...added])].sort(([a], [b]) => a - b);
    const passed = track.isState ? all.findLast(([ts]) => ts < from) : undefined;
    const samples = all.filter(([ts]) => ts >= from && ts <= Math.max(span.to, 2 * now - from));
    return { ...track, samples, before: passed?.[1] ?? track.before };
  });
  // The server's clock may be ahead of this one.
  const to = Math.max(span.to - 1, ...tracks.map(({ samples }) => samples.at(-1)?.[0] ?? now));
  return { data: { ...data, tracks, span: { from, to } }, error, refetch };
}
