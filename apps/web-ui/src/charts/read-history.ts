import { api } from '../api/client.js';
import { type EntityRef, pathOf } from '../api/entities.js';
import type { Params } from '../api/operations.js';
import { isBoolean } from '../ui/format.js';
import { pointsOf, type Series, withoutNoise } from './points.js';
import { type Aggregation, Buckets, type Range, type Span, spanOf } from './range.js';

/** More than a chart has pixels for. Past it, `AUTO` aggregates. */
export const AUTO_POINTS = 2000;
export const MAX_POINTS = 20_000;

const PATH = '/api/plugins/telemetry/{entityType}/{entityId}/values/timeseries';

type Measure = Exclude<Aggregation, 'AUTO' | 'NONE'>;
/** For each key, its times and values. */
type Texts = [ts: number, text: unknown][][];

export interface History {
  readonly series: Series[];
  readonly span: Span;
  /** Set if the points are aggregates. */
  readonly aggregated?: { readonly measure: Measure; readonly intervalMs: number };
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

export async function readHistory(query: SeriesQuery): Promise<History> {
  const { keys, range, aggregation } = query;
  const span = spanOf(range, Date.now());
  if (aggregation !== 'AUTO' && aggregation !== 'NONE')
    return readBuckets(query, span, aggregation);

  const limit = aggregation === 'AUTO' ? AUTO_POINTS : MAX_POINTS;
  const texts = await read(query, span, { limit });
  const found = await Promise.all(
    keys.map(async (key, index) => {
      const pairs = texts[index] ?? [];
      const isCut = pairs.length === limit;
      if (holdsBooleans(pairs)) return readState(query, key, span, isCut ? undefined : pairs);
      return { series: { key, points: pointsOf(pairs) }, isCut };
    }),
  );
  const series = found.map((each): Series => each.series);
  const isCut = found.some((each) => each.isCut);
  if (!isCut || aggregation === 'NONE') return { series, span, isCut };

  // No aggregate says when a door was open, so a state that is whole stays as it is.
  const averaged = found.filter((each, index) => each.isCut || !series[index]?.isState);
  const history = await readBuckets(
    { ...query, keys: averaged.map((each) => each.series.key) },
    span,
    'AVG',
  );
  return {
    ...history,
    series: series.map((each) => history.series.find(({ key }) => key === each.key) ?? each),
  };
}

/** For a key with only booleans in the span, or with nothing. */
async function readState(
  query: SeriesQuery,
  key: string,
  span: Span,
  known: Texts[number] | undefined,
): Promise<{ series: Series; isCut: boolean }> {
  const newest = async (part: Span, limit: number): Promise<Texts[number]> =>
    (await read({ ...query, keys: [key] }, part, { limit }))[0] ?? [];
  const [pairs, earlier] = await Promise.all([
    known ?? newest(span, MAX_POINTS),
    newest({ from: Math.min(0, span.from), to: span.from }, 1),
  ]);
  const isCut = pairs.length === MAX_POINTS;
  const before = isCut || !holdsBooleans(earlier) ? undefined : pointsOf(earlier)[0]?.[1];
  const isState = before !== undefined || pairs.length > 0;
  return { series: { key, points: pointsOf(pairs), isState, before }, isCut };
}

async function readBuckets(query: SeriesQuery, span: Span, measure: Measure): Promise<History> {
  const buckets = new Buckets(span, query.buckets);
  const { intervalMs } = buckets;
  const parts = await Promise.all(
    buckets.reads.map((part) =>
      read(query, part, { agg: measure, interval: part.interval, asNumbers: 'true' }),
    ),
  );
  const isComputed = measure === 'AVG' || measure === 'SUM';
  const series = query.keys.map((key, index): Series => ({
    key,
    intervalMs,
    points: pointsOf(parts.flatMap((texts) => texts[index] ?? [])).map(([ts, value]) => [
      buckets.placeOf(ts),
      isComputed ? withoutNoise(value) : value,
    ]),
  }));
  return { series, span: buckets.whole, aggregated: { measure, intervalMs }, isCut: false };
}

async function read(
  { entity, keys }: SeriesQuery,
  { from, to }: Span,
  how: Partial<Params<'get', typeof PATH>>,
): Promise<Texts> {
  const target = { ...pathOf(entity), key: [...keys], startTs: from, endTs: to };
  const answer = new Map(Object.entries(await api.get(PATH, { ...how, ...target })));
  return keys.map((key) => (answer.get(key) ?? []).map(({ ts, value }) => [ts, value]));
}

const holdsBooleans = (pairs: Texts[number]): boolean => pairs.every(([, text]) => isBoolean(text));
