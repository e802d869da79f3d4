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

  let limit = aggregation === 'AUTO' ? AUTO_POINTS : MAX_POINTS;
  let texts = await read(query, span, { limit });
  const isCut = (): boolean => texts.some(({ length }) => length === limit);
  const areStates = texts.every(holdsBooleans);
  // No aggregate says for how long a door was open.
  if (isCut() && areStates && limit < MAX_POINTS)
    texts = await read(query, span, { limit: (limit = MAX_POINTS) });
  if (isCut() && aggregation === 'AUTO') return readBuckets(query, span, areStates ? 'MAX' : 'AVG');
  const series = keys.map((key, index) => {
    const pairs = texts[index] ?? [];
    return { key, points: pointsOf(pairs), isState: pairs.length > 0 && holdsBooleans(pairs) };
  });
  return { series, span, isCut: isCut() };
}

async function readBuckets(query: SeriesQuery, span: Span, measure: Measure): Promise<History> {
  const buckets = new Buckets(span, query.buckets);
  const { intervalMs } = buckets;
  const parts = await Promise.all(
    buckets.reads.map((part) =>
      read(query, part, { agg: measure, interval: intervalMs, asNumbers: 'true' }),
    ),
  );
  const isComputed = measure === 'AVG' || measure === 'SUM';
  const series = query.keys.map((key, index): Series => ({
    key,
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
