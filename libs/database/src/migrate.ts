import {
  type DataSource,
  Migration as MigrationRecord,
  MigrationExecutor,
  type QueryRunner,
} from 'typeorm';
import { checkFormat, recordFormat } from './database-format.js';
import type { Migration } from './schema.js';
import { runDefinition } from './trigrams.js';

export const LOCK_MIGRATIONS = `SELECT pg_advisory_xact_lock(hashtext('thornbill migrations'))`;

/** All pending migrations in one transaction, behind a lock, so that services may start together. */
export async function migrate(
  dataSource: DataSource,
  migrations: readonly Migration[],
): Promise<string[]> {
  return dataSource.transaction(async (manager) => {
    const runner = manager.queryRunner as QueryRunner;
    await runner.query(LOCK_MIGRATIONS);
    await checkFormat(runner);
    const executor = new MigrationExecutor(dataSource, runner);
    const executed = new Set((await executor.getExecutedMigrations()).map(({ name }) => name));
    const pending = migrations.filter(({ name }) => !executed.has(name));
    // One by one, since TypeORM would otherwise order them by a time in their names.
    for (const { name, sql } of pending) {
      const instance = { up: () => runDefinition(runner, sql), down: refuseToRevert };
      await executor.executeMigration(new MigrationRecord(undefined, Date.now(), name, instance));
    }
    await recordFormat(runner);
    return pending.map(({ name }) => name);
  });
}

function refuseToRevert(): Promise<void> {
  return Promise.reject(new Error('Migrations only go forward: restore a backup'));
}
