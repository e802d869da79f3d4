import { type DataSource, MigrationExecutor, type QueryRunner } from 'typeorm';
import { checkFormat, recordFormat } from './database-format.js';

export const LOCK_MIGRATIONS = `SELECT pg_advisory_xact_lock(hashtext('thornbill migrations'))`;

/** All pending migrations in one transaction, behind a lock, so that services may start together. */
export async function migrate(dataSource: DataSource): Promise<string[]> {
  return dataSource.transaction(async (manager) => {
    const runner = manager.queryRunner as QueryRunner;
    await runner.query(LOCK_MIGRATIONS);
    await checkFormat(runner);
    const executor = new MigrationExecutor(dataSource, runner);
    executor.transaction = 'none';
    const executed = await executor.executePendingMigrations();
    await recordFormat(runner);
    return executed.map(({ name }) => name);
  });
}
