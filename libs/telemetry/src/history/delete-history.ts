import { arrayLiteral, type Database, type Sql } from '@thornbill/database';
import type { Uuid } from '@thornbill/model';
import { expiryTime } from '@thornbill/runtime';
import type { Horizon } from '../series/time-series-store.js';
import { CHUNK_COLUMNS, type SizedChunk } from './chunk-table.js';
import { deleteFromHead, headSlices } from './head-table.js';
import { rewritingHistory } from './history-lock.js';
import type { HistoryThread } from './history-thread.js';
import { ALL_TIME, isEmpty, type TimeRange } from './ranges.js';
import { reachesInto } from './read-chunks.js';
import { SHARD_SQL, shardOf, type Shards } from './shards.js';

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

const EXPIRED = `FROM ts_chunk WHERE ${SHARD_SQL} = shard AND last_expiry <= $1`;

const SHARDS_WITH_EXPIRED = `
  SELECT shard FROM generate_series($2::int, $3::int - 1) AS shard, LATERAL (SELECT ${EXPIRED} ORDER BY last_expiry LIMIT 1) AS any_chunk`;

const NEXT_EXPIRED = `
  SELECT chunk.* FROM (SELECT $2::int AS shard) AS wanted,
    LATERAL (SELECT ${CHUNK_COLUMNS} ${EXPIRED} ORDER BY last_expiry LIMIT ${SLICE_DECODED_CHUNKS}) AS chunk`;

/** Takes points out of the head and the chunks, in short transactions under their shard's lock. */
export class HistoryDeletes {
  constructor(
    private readonly database: Database,
    private readonly thread: HistoryThread,
  ) {}

  /** Head and chunks lose each slice of time together, or an overwritten point would show again. */
  range(entityId: Uuid, keyIds: readonly number[], range: TimeRange): Promise<void> {
    return this.inHeadSlices(entityId, range, async (sql, { startTs, endTs }) => {
      const values = [entityId, keyIds, startTs, endTs];
      await deleteFromHead(sql, entityId, { startTs, endTs }, keyIds);
      await sql.query(DELETE_COVERED, values);
      const chunks = await sql.query<SizedChunk>(AT_THE_EDGES, values);
      if (chunks.length > 0)
        await this.thread.run(sql, 'thinChunks', { chunks, without: { startTs, endTs } });
    });
  }

  /** For an entity that gets no more writes. One without history waits for no lock. */
  async entity(entityId: Uuid): Promise<void> {
    if ((await this.database.query(HAS_HISTORY, [entityId])).length === 0) return;
    await this.inHeadSlices(entityId, ALL_TIME, (sql, slice) =>
      deleteFromHead(sql, entityId, slice),
    );
    await this.before([{ entityId, keptSince: ALL_TIME.endTs }]);
  }

  /** Whole chunks only. Readers leave out the rest. */
  async before(horizons: readonly Horizon[], signal?: AbortSignal): Promise<void> {
    for (const shard of new Set(horizons.map(({ entityId }) => shardOf(entityId)))) {
      const own = horizons.filter(({ entityId }) => shardOf(entityId) === shard);
      const values = [
        arrayLiteral(own.map(({ entityId }) => entityId)),
        arrayLiteral(own.map(({ keptSince }) => keptSince)),
      ];
      await this.whileMore(shard, signal, async (sql) => {
        const [slice] = await sql.query<{ has_more: boolean }>(DELETE_BEFORE_HORIZONS, values);
        return slice?.has_more === true;
      });
    }
  }

  /** Clears the chunks in which every point that has a TTL has outlived it. */
  async expired({ start, end }: Shards, signal?: AbortSignal): Promise<void> {
    const now = expiryTime();
    for (const { shard } of await this.database.query<{ shard: number }>(SHARDS_WITH_EXPIRED, [
      now,
      start,
      end,
    ])) {
      await this.whileMore(shard, signal, async (sql) => {
        const chunks = await sql.query<SizedChunk>(NEXT_EXPIRED, [now, shard]);
        await this.thread.run(sql, 'thinChunks', { chunks, without: { expiryTime: now } });
        return chunks.length === SLICE_DECODED_CHUNKS;
      });
    }
  }

  private inHeadSlices(
    entityId: Uuid,
    range: TimeRange,
    remove: (sql: Sql, slice: TimeRange) => Promise<void>,
  ): Promise<void> {
    let left = { ...range, entityId };
    return this.whileMore(shardOf(entityId), undefined, async (sql) => {
      const [[slice, rest] = [left, left]] = await headSlices(sql, [left]);
      if (!isEmpty(slice)) await remove(sql, slice);
      left = rest;
      return !isEmpty(left);
    });
  }

  private async whileMore(
    shard: number,
    signal: AbortSignal | undefined,
    slice: (sql: Sql) => Promise<boolean>,
  ): Promise<void> {
    do signal?.throwIfAborted();
    while (await rewritingHistory(this.database, shard, slice));
  }
}
