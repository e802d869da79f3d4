import type { Sql } from '@thornbill/database';
import { tableOf } from './compact-slice.js';
import { idsOfShard, SHARD_COUNT, type Shards } from './shards.js';

/** The open generation takes the writes. The one before it is sealed, until it is all in chunks. */
export interface Generations {
  readonly open: number;
  readonly opened_at: number;
  readonly open_slot: number;
  readonly sealed_slot: number | null;
}

const MIN_BYTES = 2 * 1024 * 1024;
const MAX_BYTES = 512 * 1024 * 1024;
const MAX_AGE_MS = 86_400_000;
const ROWS_WORTH_COMPACTING = 512;
const SAMPLE_BYTES = 256 * 1024;
/** Generations take turns in these. More are made while a backup keeps them from being emptied. */
const STANDING_SLOTS = 2;

// Whether most of a few random rows are of entities that have a chunk's worth.
const hasLongSeries = (table: string): string => `
  SELECT avg((SELECT count(*) FROM (
    SELECT FROM ${table} WHERE entity_id = sample.entity_id OFFSET ${ROWS_WORTH_COMPACTING - 1} LIMIT 1) AS last
  )) > 0.5 AS answer
  FROM (SELECT entity_id FROM ${table} TABLESAMPLE SYSTEM ($1) ORDER BY random() LIMIT 9) AS sample`;

const FREE_SLOT = `
  SELECT slot, to_regclass('ts_head_' || slot) IS NOT NULL AS has_table FROM (
    SELECT generate_series(0, count(*)::int) AS slot FROM ts_slot EXCEPT SELECT slot FROM ts_slot ORDER BY 1 LIMIT 1
  ) AS free`;

// The lock waits for the writes that were planned without the new table, and could not be routed to it.
const addTable = (slot: number): string => `
  LOCK TABLE ONLY ts_head IN SHARE ROW EXCLUSIVE MODE;
  CREATE TABLE ${tableOf(slot)} (LIKE ts_head INCLUDING STORAGE) WITH (autovacuum_enabled = false, toast_tuple_target = 8160);
  ALTER TABLE ts_head ATTACH PARTITION ${tableOf(slot)} FOR VALUES IN (${slot})`;

// Each write holds this lock shared: see open_generation.
const SEAL = `
  WITH opened AS (INSERT INTO ts_slot VALUES ($2))
  UPDATE ts_generation SET open = open + 1, opened_at = $1, sealed_slot = open_slot, open_slot = $2
  WHERE (SELECT pg_advisory_xact_lock(hashtext('ts_generation'))) IS NOT NULL`;

const beginShards = (table: string): string => `
  INSERT INTO ts_compaction SELECT place - 1
  FROM unnest($1::uuid[], $2::uuid[]) WITH ORDINALITY AS shard (after_id, last_id, place)
  WHERE (SELECT entity_id FROM ${table} WHERE entity_id > after_id ORDER BY entity_id LIMIT 1) <= last_id`;

const FINISH = `
  WITH finished AS (
    INSERT INTO ts_retiring_slot SELECT sealed_slot FROM ts_generation
    WHERE sealed_slot IS NOT NULL AND NOT EXISTS (SELECT FROM ts_compaction) RETURNING slot
  ) UPDATE ts_generation SET sealed_slot = NULL FROM finished`;

// TRUNCATE ignores snapshots. One that sees a slot's rows but not their chunks, as a backup's may,
// would see neither. One from before the slot was opened sees no rows there, but may have locked it.
const RETIRING = `
  SELECT slot, coalesce(bool_or(sees_rows OR ('ts_head_' || slot)::regclass = ANY(locked)), false) AS is_read,
    coalesce(bool_or('ts_head'::regclass = ANY(locked)), false) AS is_head_locked
  FROM ts_retiring_slot AS retiring JOIN ts_slot AS opened USING (slot) LEFT JOIN LATERAL (
    SELECT opened_time = '-infinity' OR age(backend_xmin) < age(opened.xmin) OR xact_start >= opened_time AS sees_rows,
      ARRAY(SELECT relation::regclass FROM pg_locks WHERE pid = backend.pid) AS locked
    FROM pg_stat_activity AS backend
    WHERE datname = current_database() AND pid <> pg_backend_pid()
      AND backend_type IS DISTINCT FROM 'autovacuum worker' AND age(backend_xmin) >= age(retiring.xmin)
  ) AS readers ON true GROUP BY slot`;

const FREE = `
  WITH retired AS (DELETE FROM ts_retiring_slot WHERE slot = $1) DELETE FROM ts_slot WHERE slot = $1`;

export async function readGenerations(sql: Sql): Promise<Generations> {
  const [generations] = await sql.query<Generations>('SELECT * FROM ts_generation');
  return generations as Generations;
}

/** Sealing sooner makes small chunks, which must be rewritten. Sealing later makes charts read many rows. */
export async function isDue(sql: Sql, { open_slot, opened_at }: Generations): Promise<boolean> {
  const table = tableOf(open_slot);
  const [size] = await sql.query<{ bytes: number }>('SELECT pg_table_size($1) AS bytes', [table]);
  const bytes = size?.bytes ?? 0;
  if (bytes >= MAX_BYTES || Math.abs(Date.now() - opened_at) >= MAX_AGE_MS) return true;
  if (bytes < MIN_BYTES) return false;
  const percent = (100 * SAMPLE_BYTES) / bytes;
  const [long] = await sql.query<{ answer: boolean | null }>(hasLongSeries(table), [percent]);
  return long?.answer === true;
}

/**
 * Waits for the writes under way. Later ones go to the next generation. If that has no table yet,
 * this only makes one, and has to be called again in another transaction.
 */
export async function seal(transaction: Sql, { open_slot }: Generations): Promise<void> {
  const [free] = await transaction.query<{ slot: number; has_table: boolean }>(FREE_SLOT);
  const { slot = 0, has_table: hasTable } = free ?? {};
  if (!hasTable) {
    await runUnlessBusy(transaction, addTable(slot));
    return;
  }
  await transaction.query(SEAL, [Date.now(), slot]);
  const shards = Array.from({ length: SHARD_COUNT }, (_, shard) => idsOfShard(shard));
  await transaction.query(beginShards(tableOf(open_slot)), [
    shards.map(({ afterId }) => afterId),
    shards.map(({ lastId }) => lastId),
  ]);
}

/** Those of the shards that have rows left in the sealed generation. */
export async function uncompacted(sql: Sql, { start, end }: Shards): Promise<number[]> {
  const rows = await sql.query<{ shard: number }>(
    'SELECT shard FROM ts_compaction WHERE shard >= $1 AND shard < $2 ORDER BY shard',
    [start, end],
  );
  return rows.map(({ shard }) => shard);
}

/**
 * Once every shard is done, makes way for the next seal, and gives back the disk space of each
 * generation whose rows nobody may still need. False if any is left waiting.
 */
export async function retire(transaction: Sql): Promise<boolean> {
  await transaction.query(FINISH);
  const retiring = await transaction.query<{
    slot: number;
    is_read: boolean;
    is_head_locked: boolean;
  }>(RETIRING);
  let left = retiring.length;
  for (const { slot, is_read: isRead, is_head_locked: isHeadLocked } of retiring) {
    const verb = slot < STANDING_SLOTS || isHeadLocked ? 'TRUNCATE' : 'DROP TABLE';
    if (isRead || !(await runUnlessBusy(transaction, `${verb} ${tableOf(slot)}`))) continue;
    await transaction.query(FREE, [slot]);
    left--;
  }
  return left === 0;
}

async function runUnlessBusy(transaction: Sql, statement: string): Promise<boolean> {
  const [outcome] = await transaction.query<{ is_done: boolean }>(
    'SELECT run_unless_busy($1) AS is_done',
    [statement],
  );
  return outcome?.is_done === true;
}
