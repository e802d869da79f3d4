import type { Source } from '@thornbill/rules';
import { type RangeQuery, type StampedValue, weightOf } from '@thornbill/telemetry';
import type { Member } from './calculation.js';
import type { StoredValues } from './stored-values.js';

const POINTS_PER_PAGE = 10_000;
const WEIGHT_PER_PAGE = 1024 * 1024;

type History = Pick<StoredValues, 'range'>;

/** The first points of a query. Few enough that large values cannot have the read refused. */
export async function firstPageOf(
  stored: History,
  member: Member,
  source: Source,
  query: RangeQuery,
): Promise<{ points: StampedValue[]; isFull: boolean }> {
  const limit = Math.min(query.limit, POINTS_PER_PAGE);
  const points = await stored.range(member, source, {
    ...query,
    limit,
    maxWeight: WEIGHT_PER_PAGE,
  });
  const weight = weightOf(points.map(({ value }) => value));
  return { points, isFull: points.length === limit || weight >= WEIGHT_PER_PAGE };
}

export async function* pagesOf(
  stored: History,
  member: Member,
  source: Source,
  query: RangeQuery,
): AsyncGenerator<StampedValue[]> {
  for (let rest = query; rest.limit > 0;) {
    const { points, isFull } = await firstPageOf(stored, member, source, rest);
    const last = points.at(-1);
    yield points;
    if (!isFull || last === undefined) return;
    const bound = query.order === 'ASC' ? { startTs: last.ts + 1 } : { endTs: last.ts };
    rest = { ...rest, ...bound, limit: rest.limit - points.length };
  }
}
