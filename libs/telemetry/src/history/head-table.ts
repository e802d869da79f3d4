import { arrayLiteral, type Sql } from '@thornbill/database';
import type { Uuid } from '@thornbill/model';
import { bounded, queryBounded } from '../read-budget.js';
import { fromStored } from '../stored-value.js';
import { SLICE_BYTES, SLICE_ROWS } from './compact-slice.js';
import {
  type EntityRange,
  type KeyRange,
  type Order,
  RANGE_ARRAYS,
  rangeColumns,
  splitAfter,
  type TimeRange,
} from './ranges.js';
import type { StoredPoint } from './stored-point.js';

/** The slices of several entities that are read together come to this many. */
const SLICES_PER_READ = 4;
const INLINE_BYTES = 8160;

// A limit that the planner cannot see makes it walk the index rather than sort a whole series.
const nextRows = (order: Order): string => `
  (SELECT ts, pg_column_size(data) AS size FROM ts_head WHERE entity_id = entity AND ts >= start_ts AND ts < end_ts
   ORDER BY ts ${order} LIMIT (SELECT $4::int)) AS next`;

// A running sum is slow, so only rows that are too large in all get one.
const sliceEnds = (order: Order): string => `
  SELECT CASE
    WHEN bytes >= $5 THEN (
      SELECT ts FROM (SELECT ts, sum(size) OVER (ORDER BY ts ${order}) AS so_far FROM ${nextRows(order)}) AS sized
      WHERE so_far >= $5 ORDER BY ts ${order} LIMIT 1)
    WHEN rows = $4 THEN last_ts END AS ts
  FROM unnest(${RANGE_ARRAYS}) WITH ORDINALITY AS wanted (entity, start_ts, end_ts, place), LATERAL (
    SELECT count(*) AS rows, sum(size) AS bytes, ${order === 'ASC' ? 'max' : 'min'}(ts) AS last_ts FROM ${nextRows(order)}
  ) AS totals ORDER BY place`;

// A replay appends its rows again, so of the rows of one time, the last received counts.
// A large row is sorted as a pointer, and opened only if it counts.
// A series is one row, as a row for each point costs more to send than to find.
const READ = bounded(
  `
  SELECT place::int - 1 AS place, stamps, stored
  FROM unnest(${RANGE_ARRAYS}, (SELECT $4::text[]))
    WITH ORDINALITY AS wanted (entity, start_ts, end_ts, key, place), LATERAL (
    SELECT string_agg(int8send(ts) || int8send(received_us) || int4send(ttl), '') AS stamps,
      string_agg(coalesce(small, (large -> key)::text), E'\\n') AS stored
    FROM (
      SELECT DISTINCT ON (ts) ts, received_us, ttl,
        CASE WHEN pg_column_size(data) <= ${INLINE_BYTES} THEN (data -> key)::text END AS small,
        CASE WHEN pg_column_size(data) > ${INLINE_BYTES} THEN data END AS large
      FROM ts_head WHERE entity_id = entity AND ts >= start_ts AND ts < end_ts AND data ? key
      ORDER BY ts, received_us DESC, generation DESC, ts_head.ctid DESC
    ) AS last
  ) AS series WHERE stored IS NOT NULL`,
  4,
);
const STAMP_BYTES = 20;

const DELETE_KEYS = `
  WITH emptied AS (
    DELETE FROM ts_head WHERE entity_id = $1 AND ts >= $2 AND ts < $3 AND data - $4::text[] = '{}'
  )
  UPDATE ts_head SET data = data - $4
  WHERE entity_id = $1 AND ts >= $2 AND ts < $3 AND data ?| $4 AND data - $4 <> '{}'`;

/** Splits off the first part of each range, which holds about `rows` of its entity's rows or fewer. */
export async function headSlices<Range extends EntityRange>(
  sql: Sql,
  ranges: readonly Range[],
  order: Order = 'ASC',
  rows = SLICE_ROWS,
): Promise<[slice: Range, rest: Range][]> {
  const share = Math.min(SLICES_PER_READ / ranges.length, 1);
  const ends = await sql.query<{ ts: number | null }>(sliceEnds(order), [
    ...rangeColumns(ranges),
    Math.min(rows, Math.ceil(SLICE_ROWS * share)),
    Math.ceil(SLICE_BYTES * share),
  ]);
  return ranges.map((range, place) => splitAfter(range, ends[place]?.ts ?? undefined, order));
}

/** The points of each range, oldest first. */
export async function readHead(sql: Sql, ranges: readonly KeyRange[]): Promise<StoredPoint[][]> {
  const rows = await queryBounded<{ place: number; stamps: Buffer; stored: string }>(sql, READ, [
    ...rangeColumns(ranges),
    arrayLiteral(ranges.map(({ keyId }) => keyId)),
  ]);
  const heads = ranges.map((): StoredPoint[] => []);
  for (const { place, stamps, stored } of rows) {
    const int64At = (at: number): number =>
      stamps.readInt32BE(at) * 2 ** 32 + stamps.readUInt32BE(at + 4);
    heads[place] = stored.split('\n').map((text, index) => ({
      ts: int64At(index * STAMP_BYTES),
      value: fromStored(text),
      receivedUs: int64At(index * STAMP_BYTES + 8),
      ttlSeconds: stamps.readInt32BE(index * STAMP_BYTES + 16),
    }));
  }
  return heads;
}

/** Without `keyIds`, every key. */
export async function deleteFromHead(
  sql: Sql,
  entityId: Uuid,
  { startTs, endTs }: TimeRange,
  keyIds?: readonly number[],
): Promise<void> {
  const values = [entityId, startTs, endTs];
  await (keyIds
    ? sql.query(DELETE_KEYS, [...values, keyIds])
    : sql.query('DELETE FROM ts_head WHERE entity_id = $1 AND ts >= $2 AND ts < $3', values));
}
