import { type DataSource, MigrationExecutor } from 'typeorm';

export const LOCK_MIGRATIONS = `SELECT pg_advisory_xact_lock(hashtext('thornbill migrations'))`;

/** All pending migrations in one transaction, behind a lock, so that services may start together. */
export async function migrate(dataSource: DataSource): Promise<string[]> {
  return dataSource.transaction(async ({ queryRunner }) => {
    await queryRunner?.query(LOCK_MIGRATIONS);
    const executor = new MigrationExecutor(dataSource, queryRunner);
    executor.transaction = 'none';
    return (await executor.executePendingMigrations()).map(({ name }) => name);
  });
}
