import type { EntitySchema, MigrationInterface, QueryRunner } from 'typeorm';

export type Migration = new () => MigrationInterface;

/** The tables of one library. Migrations of all libraries run together, in order of their times. */
export interface Schema {
  readonly entities: readonly (EntitySchema | (new () => object))[];
  readonly migrations: readonly Migration[];
}

/** `name` ends in the 13 digits of a time in milliseconds, by which TypeORM orders migrations. */
export function sqlMigration(name: string, sql: string): Migration {
  return class implements MigrationInterface {
    readonly name = name;

    async up(runner: QueryRunner): Promise<void> {
      await runner.query(sql);
    }

    down(): Promise<void> {
      return Promise.reject(new Error('Migrations only go forward: restore a backup'));
    }
  };
}
