import { StartupError, VERSION } from '@thornbill/runtime';
import type { QueryRunner } from 'typeorm';
import { excludeServices } from './server/presence-lock.js';

/**
 * Raise it when the release before cannot run on the migrated tables. Such an upgrade then waits
 * for the old services to stop, and they refuse to start again. Other migrations allow a rolling one.
 */
export const DATABASE_FORMAT = 2;

export const MIGRATIONS_TABLE = 'schema_migration';

/** Format 1 had no table that said so, and kept its migrations under TypeORM's default name. */
const FIRST_FORMAT = { version: 1, release: '0.1.0' };

/** Before migrations, in their transaction: refuses a database that this release must not touch. */
export async function checkFormat(runner: QueryRunner): Promise<void> {
  const stored = await storedFormat(runner);
  if (stored === undefined || stored.version === DATABASE_FORMAT) return;
  if (stored.version > DATABASE_FORMAT) {
    throw new StartupError(
      `Thornbill ${stored.release} has upgraded this database, and ${VERSION} cannot run on it. ` +
        `Run ${stored.release} or later, or restore a backup from before the upgrade.`,
    );
  }
  if (!(await excludeServices(runner))) {
    throw new StartupError(
      `An older Thornbill is still using this database, and ${VERSION} cannot run beside it. ` +
        'Nothing was changed. Stop every old service, and try again: see docs/operating/upgrading.md.',
    );
  }
  if (stored === FIRST_FORMAT)
    await runner.query(`ALTER TABLE migrations RENAME TO ${MIGRATIONS_TABLE}`);
}

/** After migrations, in their transaction. */
export async function recordFormat(runner: QueryRunner): Promise<void> {
  await runner.query('UPDATE database_format SET version = $1, release = $2 WHERE version < $1', [
    DATABASE_FORMAT,
    VERSION,
  ]);
}

async function storedFormat(runner: QueryRunner): Promise<typeof FIRST_FORMAT | undefined> {
  if (await runner.hasTable('database_format')) {
    const rows = (await runner.query('SELECT * FROM database_format')) as (typeof FIRST_FORMAT)[];
    return rows[0];
  }
  return (await runner.hasTable('migrations')) ? FIRST_FORMAT : undefined;
}
