import { arrayLiteral, type Sql } from '@thornbill/database';
import { bounded, queryBounded } from '../read-budget.js';
import type { Summary } from '../series/aggregation.js';
import { type KeyRange, type Order, RANGE_ARRAYS, rangeColumns } from './ranges.js';

const SERIES_PAGE_BYTES = 1024 * 1024;
const PAGE_BYTES = 4 * SERIES_PAGE_BYTES;

export interface ChunkQuery {
  readonly ranges: readonly KeyRange[];
  readonly order: Order;
  /** Of each range. */
  readonly maxChunks: number;
  /** With the bounds of buckets, a chunk inside one comes as its summary alone. */
  readonly bounds: readonly number[] | undefined;
  readonly opensBooleans: boolean;
  /** Sorted. A chunk that reaches over one of these times may be overwritten there. */
  readonly headTimes: readonly number[];
  readonly now: number;
}

export type ChunkRow = {
  readonly first_ts: number;
  readonly last_ts: number;
  /** Whether any of its points has. */
  readonly has_expired: boolean | null;
} & ({ readonly data: Buffer } | ({ readonly data: null } & Summary)) & {
    /** Set on the last chunk of a range's full page: the time that the page reaches. */
    readonly reaches: number | null;
  };

/** A condition for the chunks of one series that may reach into a range. The arguments are SQL expressions. */
export function reachesInto(entityId: string, keyId: string, start: string, end: string): string {
  const series = `entity_id = ${entityId} AND key_id = ${keyId}`;
  return `${series} AND first_ts < ${end} AND last_ts >= ${start}
    AND first_ts >= coalesce((SELECT max(first_ts) FROM ts_chunk WHERE ${series} AND first_ts <= ${start}), ${start})`;
}

const read = (order: Order): string => `
  SELECT series::int - 1 AS series, first_ts, last_ts, has_expired, count, kind, min, max, sum, data,
    CASE WHEN place = $5 OR bytes >= $6 THEN ${order === 'ASC' ? 'last_ts' : 'first_ts'} END AS reaches
  FROM unnest(${RANGE_ARRAYS}, (SELECT $4::int[]))
    WITH ORDINALITY AS wanted (entity, start_ts, end_ts, key, series), LATERAL (
    SELECT *, row_number() OVER so_far AS place, sum(length(data)) OVER so_far AS bytes FROM (
      SELECT first_ts, last_ts, first_expiry <= $9 AS has_expired, count, kind, min, max, sum,
        CASE WHEN kind IS NOT NULL AND NOT (kind = 'b' AND $10) AND first_ts >= start_ts AND last_ts < end_ts
          AND width_bucket(first_ts, $7::bigint[]) = width_bucket(last_ts, $7)
          AND width_bucket(first_ts - 1, $8::bigint[]) = width_bucket(last_ts, $8)
          AND (first_expiry IS NULL OR first_expiry > $9)
        THEN NULL ELSE data END AS data
      FROM ts_chunk WHERE ${reachesInto('entity', 'key', 'start_ts', 'end_ts')}
      ORDER BY first_ts ${order} LIMIT (SELECT $5::int)
    ) AS next WINDOW so_far AS (ORDER BY first_ts ${order} ROWS UNBOUNDED PRECEDING)
  ) AS chunk WHERE coalesce(bytes, 0) - coalesce(length(data), 0) < $6`;

/** A page of the chunks of each range, oldest first. */
export async function readChunks(sql: Sql, query: ChunkQuery): Promise<ChunkRow[][]> {
  const { ranges, bounds } = query;
  const statement = bounded(read(query.order), 10, 'data');
  const rows = await queryBounded<ChunkRow & { series: number }>(sql, statement, [
    ...rangeColumns(ranges),
    arrayLiteral(ranges.map(({ keyId }) => keyId)),
    query.maxChunks,
    Math.min(SERIES_PAGE_BYTES, Math.ceil(PAGE_BYTES / ranges.length)),
    bounds && arrayLiteral(bounds),
    bounds && arrayLiteral(query.headTimes),
    query.now,
    query.opensBooleans,
  ]);
  const pages = ranges.map((): ChunkRow[] => []);
  for (const row of rows.sort((a, b) => a.first_ts - b.first_ts)) pages[row.series]?.push(row);
  return pages;
}
