import { StartupError } from '@thornbill/runtime';
import pg from 'pg';
import type { Database, Sql } from '../database.js';
import { connectionError } from '../errors.js';
import { LOCK_MIGRATIONS } from '../migrate.js';
import { runDefinition } from '../trigrams.js';
import { readCatalogue, type Table } from './catalogue.js';

const BATCH_BYTES = 8 * 1024 * 1024;
const BATCH_ROWS = 5000;

/** Rows travel and are compared as text, so both sides must spell values alike. */
const SAME_SPELLING = `
  SET LOCAL search_path = public; SET LOCAL TimeZone = 'UTC'; SET LOCAL DateStyle = 'ISO, YMD';
  SET LOCAL IntervalStyle = 'postgres'; SET LOCAL extra_float_digits = 1; SET LOCAL bytea_output = 'hex'`;

interface Summary {
  readonly rows: string;
  readonly checksum: string | null;
  readonly longestRow: number | null;
}

/**
 * Copies everything into an empty database of a server, in one transaction there, and compares
 * each table's rows afterwards. Nothing else may be using the source.
 */
export async function moveDatabase(
  source: Database,
  targetUrl: string,
  onTable: (name: string, rows: number) => void,
  beforeCommit: () => void,
): Promise<void> {
  const target = new pg.Client(targetUrl).on('error', () => undefined);
  await target.connect().catch((error: unknown) => {
    throw connectionError(error);
  });
  try {
    await target.query(
      `BEGIN; ${SAME_SPELLING}; SET LOCAL statement_timeout = 0; SET LOCAL idle_in_transaction_session_timeout = 0;
       SET LOCAL check_function_bodies = off; ${LOCK_MIGRATIONS}`,
    );
    await requireEmpty(target);
    await source.transaction(async (transaction) => {
      await transaction.query(SAME_SPELLING);
      const { beforeRows, tables, afterRows } = await readCatalogue(transaction);
      for (const statement of beforeRows) await runDefinition(target, statement);
      for (const table of tables) onTable(table.name, await copyRows(transaction, target, table));
      for (const statement of afterRows) await runDefinition(target, statement);
      for (const { name } of tables) await target.query(`ANALYZE ${name}`);
    });
    beforeCommit();
    await target.query('COMMIT');
  } catch (error) {
    if (!(error instanceof pg.DatabaseError)) throw error;
    throw new StartupError(`Nothing was moved: ${error.message}`);
  } finally {
    await target.end();
  }
}

async function requireEmpty(target: pg.Client): Promise<void> {
  const { rows } = await target.query<{ encoding: string; has_tables: boolean }>(
    `SELECT getdatabaseencoding() AS encoding, EXISTS (SELECT FROM pg_tables WHERE schemaname = 'public') AS has_tables`,
  );
  if (rows[0]?.encoding !== 'UTF8')
    throw new StartupError('The database of DATABASE_URL must have the encoding UTF8.');
  if (rows[0].has_tables)
    throw new StartupError('The database of DATABASE_URL has tables. Move into a new, empty one.');
}

async function copyRows(source: Sql, target: pg.Client, { name, columns }: Table): Promise<number> {
  const summarise = `
    SELECT count(*)::text AS rows, sum(hashtextextended(line, 0))::text AS checksum, max(octet_length(line)) AS "longestRow"
    FROM (SELECT ROW(${columns})::text COLLATE "C" AS line FROM ${name} OFFSET 0) AS lines`;
  const [sent] = await source.query<Summary>(summarise);
  const batchRows = Math.min(BATCH_ROWS, Math.ceil(BATCH_BYTES / (sent?.longestRow ?? 1)));

  await source.query(
    `DECLARE moving NO SCROLL CURSOR FOR SELECT (whole.*)::text AS line FROM ${name} AS whole`,
  );
  const insert = `INSERT INTO ${name} (${columns}) SELECT ${columns} FROM unnest($1::text[]::${name}[])`;
  const fetch = (): Promise<{ line: string }[]> => source.query(`FETCH ${batchRows} FROM moving`);
  for (let batch = await fetch(); batch.length > 0;)
    [batch] = await Promise.all([fetch(), target.query(insert, [batch.map(({ line }) => line)])]);
  await source.query('CLOSE moving');

  const [arrived] = (await target.query<Summary>(summarise)).rows;
  if (arrived?.rows !== sent?.rows || arrived?.checksum !== sent?.checksum)
    throw new StartupError(`Nothing was moved: the copy of ${name} differs from the original.`);
  return Number(sent?.rows);
}
