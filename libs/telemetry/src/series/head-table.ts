import type { Database, Sql } from '@thornbill/database';
import type { Uuid } from '@thornbill/model';
import { fromStored } from '../stored-value.js';
import type { Point, RangeQuery, TimeRange } from './time-series-store.js';

export interface HeadPoint extends Point {
  readonly receivedUs: number;
}

/** Long jobs go in slices of this many rows, so that ingest gets its turn on the embedded database. */
const SLICE_ROWS = 5000;

const DELETE_SLICE = `
  WITH slice AS (
    SELECT ctid AS place, ts, data - $2::text[] = '{}' AS empties FROM ts_head
    WHERE entity_id = $1 AND ts >= $3 AND ts < $4 AND data ?| $2 ORDER BY ts LIMIT ${SLICE_ROWS}
  ), emptied AS (
    DELETE FROM ts_head WHERE ctid = ANY (ARRAY(SELECT place FROM slice WHERE empties))
  ), thinned AS (
    UPDATE ts_head SET data = data - $2 WHERE ctid = ANY (ARRAY(SELECT place FROM slice WHERE NOT empties))
  )
  SELECT max(ts) AS last_ts FROM slice`;

/** A replay appends its rows again, so of the rows of one `ts`, the last received counts. */
export async function readHead(
  sql: Sql,
  entityId: Uuid,
  keyId: number,
  query: RangeQuery,
): Promise<HeadPoint[]> {
  const rows = await sql.query<{ ts: number; received_us: number; stored: string }>(
    `SELECT DISTINCT ON (ts) ts, received_us, (data -> $2::text)::text AS stored FROM ts_head
     WHERE entity_id = $1 AND ts >= $3 AND ts < $4 AND data ? $2
     ORDER BY ts ${query.order === 'ASC' ? 'ASC' : 'DESC'}, received_us DESC, ctid DESC LIMIT $5`,
    [entityId, keyId, query.startTs, query.endTs, query.limit],
  );
  return rows.map(({ ts, received_us: receivedUs, stored }) => ({
    ts,
    receivedUs,
    value: fromStored(stored),
  }));
}

/** Every point of a range, oldest first, in constant memory. */
export async function* scanHead(
  sql: Sql,
  entityId: Uuid,
  keyId: number,
  { startTs, endTs }: TimeRange,
): AsyncGenerator<Point[]> {
  for (let from = startTs; from < endTs;) {
    const page = await readHead(sql, entityId, keyId, {
      startTs: from,
      endTs,
      order: 'ASC',
      limit: SLICE_ROWS,
    });
    yield page;
    from = (page[SLICE_ROWS - 1]?.ts ?? endTs) + 1;
  }
}

export async function deleteFromHead(
  database: Database,
  entityId: Uuid,
  keyIds: readonly number[],
  { startTs, endTs }: TimeRange,
): Promise<void> {
  const deleteSlice = (from: number): Promise<number | null> =>
    database.transaction(async (sql) => {
      // Another deletion would move the rows between finding and changing them.
      await sql.query('SELECT pg_advisory_xact_lock(hashtextextended($1, 0))', [entityId]);
      const [slice] = await sql.query<{ last_ts: number | null }>(DELETE_SLICE, [
        entityId,
        keyIds,
        from,
        endTs,
      ]);
      return slice?.last_ts ?? null;
    });
  for (let from: number | null = startTs; from !== null;) from = await deleteSlice(from);
}

export async function purgeHead(sql: Sql, entityId: Uuid): Promise<void> {
  const statement = `
    WITH gone AS (
      DELETE FROM ts_head WHERE ctid = ANY (ARRAY(SELECT ctid FROM ts_head WHERE entity_id = $1 LIMIT ${SLICE_ROWS})) RETURNING 1
    ) SELECT FROM gone LIMIT 1`;
  for (let more = true; more;) more = (await sql.query(statement, [entityId])).length > 0;
}
