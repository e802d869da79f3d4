import type { Sql } from '@thornbill/database';
import type { Uuid } from '@thornbill/model';
import { arrayLiteral } from '../array-literal.js';
import { bounded, queryBounded } from '../read-budget.js';
import type { Summary } from '../series/aggregation.js';
import type { Order, TimeRange } from './ranges.js';

const PAGE_BYTES = 1024 * 1024;

export interface KeyRange extends TimeRange {
  readonly keyId: number;
}

export interface ChunkQuery {
  readonly entityId: Uuid;
  readonly ranges: readonly KeyRange[];
  readonly order: Order;
  /** For all the keys together. */
  readonly maxChunks: number;
  /** With the bounds of buckets, a chunk inside one comes as its summary alone. */
  readonly bounds: readonly number[] | undefined;
  readonly opensBooleans: boolean;
  /** Sorted. A chunk that reaches over one of these times may be overwritten there. */
  readonly headTimes: readonly number[];
  readonly now: number;
}

export type ChunkRow = {
  readonly key_id: number;
  readonly first_ts: number;
  readonly last_ts: number;
} & ({ readonly data: Buffer } | ({ readonly data: null } & Summary)) & {
    /** Set on the last chunk of a key's full page: the time that the page reaches. */
    readonly reaches: number | null;
  };

/** A condition for the chunks of one series that may reach into a range. The arguments are SQL expressions. */
export function reachesInto(entityId: string, keyId: string, start: string, end: string): string {
  const series = `entity_id = ${entityId} AND key_id = ${keyId}`;
  return `${series} AND first_ts < ${end} AND last_ts >= ${start}
    AND first_ts >= coalesce((SELECT max(first_ts) FROM ts_chunk WHERE ${series} AND first_ts <= ${start}), ${start})`;
}

const read = (order: Order): string => `
  SELECT key_id, first_ts, last_ts, count, kind, min, max, sum, data,
    CASE WHEN place = $5 OR bytes >= $6 THEN ${order === 'ASC' ? 'last_ts' : 'first_ts'} END AS reaches
  FROM unnest($2::int[], $3::bigint[], $4::bigint[]) AS wanted (key, start_ts, end_ts), LATERAL (
    SELECT *, row_number() OVER so_far AS place, sum(length(data)) OVER so_far AS bytes FROM (
      SELECT key_id, first_ts, last_ts, count, kind, min, max, sum,
        CASE WHEN kind IS NOT NULL AND NOT (kind = 'b' AND $10) AND first_ts >= start_ts AND last_ts < end_ts
          AND width_bucket(first_ts, $7::bigint[]) = width_bucket(last_ts, $7)
          AND width_bucket(first_ts - 1, $8::bigint[]) = width_bucket(last_ts, $8)
          AND (first_expiry IS NULL OR first_expiry > $9)
        THEN NULL ELSE data END AS data
      FROM ts_chunk WHERE ${reachesInto('$1', 'key', 'start_ts', 'end_ts')}
      ORDER BY first_ts ${order} LIMIT (SELECT $5::int)
    ) AS next WINDOW so_far AS (ORDER BY first_ts ${order} ROWS UNBOUNDED PRECEDING)
  ) AS chunk WHERE coalesce(bytes, 0) - coalesce(length(data), 0) < $6`;

/** A page of each key's chunks, by key id, oldest first. */
export async function readChunks(sql: Sql, query: ChunkQuery): Promise<Map<number, ChunkRow[]>> {
  const { entityId, ranges, bounds } = query;
  const rows = await queryBounded<ChunkRow>(sql, bounded(read(query.order), 10, 'data'), [
    entityId,
    arrayLiteral(ranges.map(({ keyId }) => keyId)),
    arrayLiteral(ranges.map(({ startTs }) => startTs)),
    arrayLiteral(ranges.map(({ endTs }) => endTs)),
    Math.ceil(query.maxChunks / ranges.length),
    Math.ceil(PAGE_BYTES / ranges.length),
    bounds && arrayLiteral(bounds),
    bounds && arrayLiteral(query.headTimes),
    query.now,
    query.opensBooleans,
  ]);
  const pages = new Map(ranges.map(({ keyId }): [number, ChunkRow[]] => [keyId, []]));
  for (const row of rows.sort((a, b) => a.first_ts - b.first_ts)) pages.get(row.key_id)?.push(row);
  return pages;
}
