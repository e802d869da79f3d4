import { arrayLiteral, type Database, type Sql } from '@thornbill/database';
import type { Uuid } from '@thornbill/model';
import { expiryTime } from '@thornbill/runtime';
import type { Horizon } from '../series/time-series-store.js';
import { CHUNK_COLUMNS, type SizedChunk, thinChunks } from './chunk-table.js';
import { deleteFromHead, headSlices } from './head-table.js';
import { rewritingHistory } from './history-lock.js';
import { ALL_TIME, isEmpty, type TimeRange } from './ranges.js';
import { reachesInto } from './read-chunks.js';
import { expiryOf, isWithin } from './stored-point.js';

const SLICE_CHUNKS = 5000;
const SLICE_DECODED_CHUNKS = 100;

const DELETE_COVERED = `
  DELETE FROM ts_chunk
  WHERE entity_id = $1 AND key_id = ANY($2) AND first_ts >= $3 AND first_ts < $4 AND last_ts < $4`;

const AT_THE_EDGES = `
  SELECT ${CHUNK_COLUMNS} FROM unnest($2::int[]) AS key,
    LATERAL (SELECT * FROM ts_chunk WHERE ${reachesInto('$1', 'key', '$3', '$4')} OFFSET 0) AS chunk`;

// It hops from key to key in the index, and so reads only the chunks that go.
const DELETE_BEFORE_HORIZONS = `
  WITH RECURSIVE series (entity, horizon, key) AS (
    SELECT *, -1 FROM unnest($1::uuid[], $2::bigint[])
    UNION ALL
    SELECT entity, horizon, (SELECT min(key_id) FROM ts_chunk WHERE entity_id = entity AND key_id > key)
    FROM series WHERE key IS NOT NULL
  ), gone AS (
    DELETE FROM ts_chunk WHERE ctid = ANY (ARRAY(
      SELECT place FROM series, LATERAL (
        SELECT ctid AS place FROM ts_chunk
        WHERE entity_id = entity AND key_id = key AND first_ts < horizon AND last_ts < horizon OFFSET 0
      ) AS chunk LIMIT ${SLICE_CHUNKS}
    )) RETURNING 1
  ) SELECT count(*) = ${SLICE_CHUNKS} AS has_more FROM gone`;

// One snapshot, in which a point that is being compacted shows in one table at least.
const HAS_HISTORY = `
  SELECT WHERE EXISTS (SELECT FROM ts_head WHERE entity_id = $1) OR EXISTS (SELECT FROM ts_chunk WHERE entity_id = $1)`;

/** Head and chunks lose each slice of time together, or an overwritten point would show again. */
export function deleteRange(
  database: Database,
  entityId: Uuid,
  keyIds: readonly number[],
  range: TimeRange,
): Promise<void> {
  return inHeadSlices(database, entityId, range, async (sql, slice) => {
    const values = [entityId, keyIds, slice.startTs, slice.endTs];
    await deleteFromHead(sql, entityId, slice, keyIds);
    await sql.query(DELETE_COVERED, values);
    const edges = await sql.query<SizedChunk>(AT_THE_EDGES, values);
    await thinChunks(sql, edges, (point) => !isWithin(point, slice));
  });
}

/** For an entity that gets no more writes. One without history waits for no lock. */
export async function deleteEntity(database: Database, entityId: Uuid): Promise<void> {
  if ((await database.query(HAS_HISTORY, [entityId])).length === 0) return;
  await inHeadSlices(database, entityId, ALL_TIME, (sql, slice) =>
    deleteFromHead(sql, entityId, slice),
  );
  await deleteBefore(database, [{ entityId, keptSince: ALL_TIME.endTs }]);
}

/** Whole chunks only. Readers leave out the rest. */
export async function deleteBefore(
  database: Database,
  horizons: readonly Horizon[],
  signal?: AbortSignal,
): Promise<void> {
  const values = [
    arrayLiteral(horizons.map(({ entityId }) => entityId)),
    arrayLiteral(horizons.map(({ keptSince }) => keptSince)),
  ];
  await whileMore(
    database,
    async (sql) => {
      const [slice] = await sql.query<{ has_more: boolean }>(DELETE_BEFORE_HORIZONS, values);
      return slice?.has_more === true;
    },
    signal,
  );
}

/** Clears the chunks in which every point that has a TTL has outlived it. */
export function deleteExpired(database: Database, signal?: AbortSignal): Promise<void> {
  const now = expiryTime();
  return whileMore(
    database,
    async (sql) => {
      const chunks = await sql.query<SizedChunk>(
        `SELECT ${CHUNK_COLUMNS} FROM ts_chunk WHERE last_expiry <= $1 ORDER BY last_expiry LIMIT ${SLICE_DECODED_CHUNKS}`,
        [now],
      );
      await thinChunks(sql, chunks, (point) => expiryOf(point) > now);
      return chunks.length === SLICE_DECODED_CHUNKS;
    },
    signal,
  );
}

function inHeadSlices(
  database: Database,
  entityId: Uuid,
  range: TimeRange,
  remove: (sql: Sql, slice: TimeRange) => Promise<void>,
): Promise<void> {
  let left = { ...range, entityId };
  return whileMore(database, async (sql) => {
    const [[slice, rest] = [left, left]] = await headSlices(sql, [left]);
    if (!isEmpty(slice)) await remove(sql, slice);
    left = rest;
    return !isEmpty(left);
  });
}

async function whileMore(
  database: Database,
  slice: (sql: Sql) => Promise<boolean>,
  signal?: AbortSignal,
): Promise<void> {
  for (let hasMore = true; hasMore;) {
    signal?.throwIfAborted();
    hasMore = await rewritingHistory(database, slice);
  }
}
