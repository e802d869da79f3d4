import { StartupError } from '@thornbill/runtime';
import { serverErrorOf } from './errors.js';

/** No privilege, not available, no files, and an operator class that cannot be seen. */
const UNUSABLE_STATES = ['42501', '0A000', '58P01', '42704'];

const WIDEN_PATH = `
  SELECT set_config('thornbill.search_path', current_setting('search_path'), true);
  SELECT set_config('search_path', current_setting('search_path') || ', ' || extnamespace::regnamespace, true)
  FROM pg_extension WHERE extname = 'pg_trgm'`;
const RESTORE_PATH = `SELECT set_config('search_path', current_setting('thornbill.search_path'), true)`;

/**
 * Changes the schema, in a transaction. A database has pg_trgm once, in any schema, which is on the
 * search path only for SQL that uses it: that schema may have tables with the names of ours.
 */
export async function runDefinition(
  transaction: { query(sql: string): Promise<unknown> },
  sql: string,
): Promise<unknown> {
  if (!sql.includes('trgm')) return transaction.query(sql);
  return transaction.query(`${WIDEN_PATH}; ${sql}; ${RESTORE_PATH}`).catch((error: unknown) => {
    const { code = '', message = '' } = serverErrorOf(error) ?? {};
    if (!UNUSABLE_STATES.includes(code)) throw error;
    throw new StartupError(
      `Cannot use the extension pg_trgm: ${message}. Have an administrator run CREATE EXTENSION ` +
        'pg_trgm in this database, and grant this user USAGE on its schema.',
    );
  });
}
