import pg from 'pg';
import type { Sql } from '../database.js';

export const MAINTENANCE_PERIOD_MS = 15_000;

// Autovacuum's own rules, applied by hand: the embedded database runs no background workers.
const TABLES_DUE = `
  SELECT * FROM (
    SELECT class.relname AS name,
      n_dead_tup > 200 + 0.2 * reltuples OR n_ins_since_vacuum > 1000 + 0.2 * reltuples
        OR age(relfrozenxid) > 100000000 AS vacuum,
      n_mod_since_analyze > 200 + 0.2 * reltuples AS analyze
    FROM pg_stat_all_tables AS stats JOIN pg_class AS class ON class.oid = relid
    WHERE relkind = 'r'
      AND (NOT 'autovacuum_enabled=false' = ANY (coalesce(reloptions, '{}')) OR age(relfrozenxid) > 100000000)
  ) AS tables WHERE vacuum OR "analyze"`;

/** A table at a time, so that ingest gets the one connection in between. */
export async function maintain(sql: Sql, signal?: AbortSignal): Promise<void> {
  await sql.query('SELECT pg_stat_force_next_flush()');
  for (const { name, vacuum, analyze } of await sql.query<{
    name: string;
    vacuum: boolean;
    analyze: boolean;
  }>(TABLES_DUE)) {
    signal?.throwIfAborted();
    const command = vacuum ? `VACUUM (ANALYZE ${String(analyze)})` : 'ANALYZE';
    await sql.query(`${command} ${pg.escapeIdentifier(name)}`);
  }
  const [log] = await sql.query<{ is_long: boolean }>(
    'SELECT pg_current_wal_lsn() - redo_lsn > 1024 * 1024 AS is_long FROM pg_control_checkpoint()',
  );
  if (log?.is_long) await sql.query('CHECKPOINT');
}
