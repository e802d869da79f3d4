import type { Sql } from '@thornbill/database';
import { type HeadPosition, tableOf } from './head-table.js';

/** `open` takes the writes. The one before it is `compacting`, then `retiring`, then `gone`. */
export interface Generations extends HeadPosition {
  readonly open: number;
  readonly opened_at: number;
  readonly sealed_is: 'compacting' | 'retiring' | 'gone';
}

const MIN_BYTES = 2 * 1024 * 1024;
const MAX_BYTES = 512 * 1024 * 1024;
const MAX_AGE_MS = 86_400_000;
const ROWS_WORTH_COMPACTING = 512;
const SAMPLE_BYTES = 256 * 1024;

// Whether most of a few random rows are of entities that have a chunk's worth.
const hasLongSeries = (table: string): string => `
  SELECT avg((SELECT count(*) FROM (
    SELECT FROM ${table} WHERE entity_id = sample.entity_id OFFSET ${ROWS_WORTH_COMPACTING - 1} LIMIT 1) AS last
  )) > 0.5 AS answer
  FROM (SELECT entity_id FROM ${table} TABLESAMPLE SYSTEM ($1) ORDER BY random() LIMIT 9) AS sample`;

// Each write holds this lock shared: see open_generation.
const SEAL = `
  UPDATE ts_generation SET open = open + 1, opened_at = $1, sealed_is = 'compacting',
    entity_id = DEFAULT, ts = DEFAULT, received_us = DEFAULT
  WHERE (SELECT pg_advisory_xact_lock(hashtext('ts_generation'))) IS NOT NULL`;

// TRUNCATE ignores snapshots. One from before the last chunk, such as a backup's, would see neither.
const IS_STILL_READ = `
  SELECT FROM pg_stat_activity, ts_generation
  WHERE datname = current_database() AND pid <> pg_backend_pid()
    AND backend_type IS DISTINCT FROM 'autovacuum worker' AND age(backend_xmin) >= age(ts_generation.xmin)`;

export async function readGenerations(sql: Sql): Promise<Generations> {
  const [generations] = await sql.query<Generations>('SELECT * FROM ts_generation');
  return generations as Generations;
}

/** Sealing sooner makes small chunks, which must be rewritten. Sealing later makes charts read many rows. */
export async function isDue(sql: Sql, { open, opened_at }: Generations): Promise<boolean> {
  const table = tableOf(open);
  const [size] = await sql.query<{ bytes: number }>('SELECT pg_table_size($1) AS bytes', [table]);
  const bytes = size?.bytes ?? 0;
  if (bytes >= MAX_BYTES || Math.abs(Date.now() - opened_at) >= MAX_AGE_MS) return true;
  if (bytes < MIN_BYTES) return false;
  const percent = (100 * SAMPLE_BYTES) / bytes;
  const [long] = await sql.query<{ answer: boolean | null }>(hasLongSeries(table), [percent]);
  return long?.answer === true;
}

/** Waits for the writes under way. Later ones go to the next generation. */
export async function seal(transaction: Sql): Promise<void> {
  await transaction.query(SEAL, [Date.now()]);
}

/** Without a position, the sealed generation is all in chunks. */
export async function advance(transaction: Sql, position: HeadPosition | undefined): Promise<void> {
  await (position
    ? transaction.query('UPDATE ts_generation SET entity_id = $1, ts = $2, received_us = $3', [
        position.entity_id,
        position.ts,
        position.received_us,
      ])
    : transaction.query(`UPDATE ts_generation SET sealed_is = 'retiring'`));
}

/** Gives the sealed generation's disk space back. False while somebody may still need its rows. */
export async function retire(transaction: Sql, { open }: Generations): Promise<boolean> {
  if ((await transaction.query(IS_STILL_READ)).length > 0) return false;
  const [outcome] = await transaction.query<{ is_done: boolean }>(
    'SELECT truncate_unless_busy($1) AS is_done',
    [tableOf(open - 1)],
  );
  if (outcome?.is_done) await transaction.query(`UPDATE ts_generation SET sealed_is = 'gone'`);
  return outcome?.is_done === true;
}
