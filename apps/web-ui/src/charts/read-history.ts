import { api } from '../api/client.js';
import type { EntityRef } from '../api/entities.js';
import { parseExactly } from '../api/exact-json.js';
import type { Answer, Body } from '../api/operations.js';
import { isBoolean } from '../ui/format.js';
import { type Sample, withoutNoise } from './points.js';
import { type Aggregation, Buckets, type Range, type Span, spanOf } from './range.js';

/** More than a chart has pixels for. Past it, `AUTO` aggregates. */
export const AUTO_POINTS = 2000;
const MAX_POINTS = 20_000;
/** Of all the series of one chart or table. */
const MAX_POINTS_IN_ALL = 100_000;

const PATH = '/api/timeseriesQuery/find';

type Measure = Exclude<Aggregation, 'AUTO' | 'NONE'>;

export interface Target {
  readonly entity: EntityRef;
  readonly key: string;
}

export interface SeriesQuery {
  targets: readonly Target[];
  range: Range;
  aggregation: Aggregation;
  /** The most that an aggregation makes. */
  buckets: number;
  intervalMs?: number | undefined;
  /** Numbers keep their very digits, which takes longer. */
  isExact?: boolean;
}

/** What was read for one target. */
export interface Track {
  /** Oldest first. */
  readonly samples: readonly Sample[];
  /** Set if they stand for buckets of this length. */
  readonly intervalMs?: number;
  /** Each holds until the next, as a door's does. */
  readonly isState?: boolean;
  /** A state's value when the span begins. */
  readonly before?: string | undefined;
}

export interface History {
  readonly tracks: readonly Track[];
  readonly span: Span;
  readonly aggregated?: { readonly measure: Measure; readonly intervalMs: number };
  /** Set if a series has more points in the span than these newest. */
  readonly cutTo?: number | undefined;
}

export async function readHistory(query: SeriesQuery): Promise<History> {
  const { targets, range, aggregation } = query;
  const span = spanOf(range, Date.now());
  if (aggregation !== 'AUTO' && aggregation !== 'NONE')
    return readBuckets(query, span, aggregation);

  const most = Math.min(MAX_POINTS, Math.ceil(MAX_POINTS_IN_ALL / (targets.length || 1)));
  const limit = aggregation === 'AUTO' ? Math.min(AUTO_POINTS, Math.ceil(most / 2)) : most;
  const newest = async (of: readonly Target[], part: Span, count: number): Promise<Samples> =>
    read({ ...query, targets: of }, part, { limit: count, orderBy: 'DESC' });
  const found = await newest(targets, span, limit);
  const samplesOf = (target: Target): readonly Sample[] => found.get(target) ?? [];

  // No aggregate says when a door was open, so a state is read as far as it can be.
  const states = targets.filter((target) => holdsBooleans(samplesOf(target)));
  const longStates = states.filter((target) => limit < most && samplesOf(target).length === limit);
  const [longer, earlier] = await Promise.all([
    newest(longStates, span, most),
    newest(states, { from: Math.min(0, span.from), to: span.from }, 1),
  ]);
  for (const [target, samples] of longer) found.set(target, samples);
  const isCut = (target: Target): boolean =>
    samplesOf(target).length === (longer.has(target) ? most : limit);
  const trackOf = (target: Target): Track => {
    const [samples, last] = [samplesOf(target), earlier.get(target)];
    if (!last) return { samples };
    const before = isCut(target) || !holdsBooleans(last) ? undefined : last[0]?.[1];
    return { samples, before, isState: before !== undefined || samples.length > 0 };
  };
  if (!targets.some(isCut)) return { tracks: targets.map(trackOf), span };
  if (aggregation === 'NONE') return { tracks: targets.map(trackOf), span, cutTo: limit };

  const averaged = targets.filter((target) => isCut(target) || !trackOf(target).isState);
  const history = await readBuckets({ ...query, targets: averaged }, span, 'AVG');
  const tracks = targets.map((each) => history.tracks[averaged.indexOf(each)] ?? trackOf(each));
  return { ...history, tracks };
}

async function readBuckets(query: SeriesQuery, span: Span, measure: Measure): Promise<History> {
  const most = Math.min(query.buckets, MAX_POINTS_IN_ALL / (query.targets.length || 1));
  const buckets = new Buckets(span, most, undefined, query.intervalMs);
  const { intervalMs } = buckets;
  const parts = await Promise.all(
    buckets.reads.map((part) =>
      read(query, part, { agg: measure, interval: part.interval, asNumbers: true }),
    ),
  );
  const isComputed = measure === 'AVG' || measure === 'SUM';
  const tracks = query.targets.map((target) => ({
    intervalMs,
    samples: parts
      .flatMap((part) => part.get(target) ?? [])
      .map(([ts, text]): Sample => [
        buckets.placeOf(ts),
        isComputed ? String(withoutNoise(Number(text))) : text,
      ]),
  }));
  return { tracks, span: buckets.whole, aggregated: { measure, intervalMs } };
}

/** One figure of each target, for the whole span. */
export async function readTotals(
  targets: readonly Target[],
  span: Span,
  measure: Measure,
): Promise<(string | undefined)[]> {
  const found = await read({ targets }, span, { agg: measure, asNumbers: true });
  return targets.map((target) => found.get(target)?.[0]?.[1]);
}

export interface TargetGroup {
  readonly entityFilter: {
    type: 'entityList';
    entityType: EntityRef['entityType'];
    entityList: string[];
  };
  readonly keys: string[];
}

/** Entities of one type that have the same keys, which one query can ask for. */
export function groupsOf(targets: readonly Target[]): TargetGroup[] {
  const groups = new Map<string, TargetGroup>();
  for (const [id, own] of Map.groupBy(targets, ({ entity }) => entity.id)) {
    const { entityType } = (own[0] as Target).entity;
    const keys = [...new Set(own.map(({ key }) => key))];
    const name = JSON.stringify([entityType, keys]);
    const entityFilter = { type: 'entityList' as const, entityType, entityList: [] };
    if (!groups.has(name)) groups.set(name, { entityFilter, keys });
    groups.get(name)?.entityFilter.entityList.push(id);
  }
  return [...groups.values()];
}

type Samples = Map<Target, readonly Sample[]>;

async function read(
  { targets, isExact }: Pick<SeriesQuery, 'targets' | 'isExact'>,
  { from, to }: Span,
  how: Partial<Body<'post', typeof PATH>>,
): Promise<Samples> {
  const answers = await Promise.all(
    groupsOf(targets).map(async (group) => {
      const body = JSON.stringify({ ...how, ...group, startTs: from, endTs: to });
      const text = await (await api.raw('post', PATH, {}, body)).text();
      return ((isExact ? parseExactly(text) : JSON.parse(text)) as Answer<'post', typeof PATH>)
        .data;
    }),
  );
  const byId = new Map(
    answers.flat().map((each) => [each.entityId?.id, new Map(Object.entries(each.timeseries))]),
  );
  return new Map(
    targets.map((target) => {
      const samples = (byId.get(target.entity.id)?.get(target.key) ?? []).map(
        ({ ts, value }): Sample => [
          isExact ? Number(JSON.stringify(ts)) : ts,
          typeof value === 'string' ? value : JSON.stringify(value),
        ],
      );
      return [target, how.orderBy === 'DESC' ? samples.reverse() : samples];
    }),
  );
}

const holdsBooleans = (samples: readonly Sample[]): boolean =>
  samples.every(([, text]) => isBoolean(text));
