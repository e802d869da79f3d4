import type { Provider, Type } from '@nestjs/common';
import type { Migration } from '@thornbill/database';
import type { EntitySchema } from 'typeorm';
import type { Cleanup } from './cleanup.js';
import type { EntityKind } from './entity-kind.js';
import type { Entity } from './table.js';

/** A table whose rows are not entities. */
export interface SideTable extends Cleanup {
  /** Its name, or its mapping if it is read through TypeORM. */
  readonly table: string | EntitySchema;
}

/** What a folder adds to every process that has the database. Its REST API is a `CoreFeature`. */
export class Feature {
  readonly kinds: readonly EntityKind<Entity>[] = [];
  readonly tables: readonly SideTable[] = [];
  /** They run in this order. Add to the end. */
  readonly migrations: readonly Migration[] = [];
  readonly services: readonly Provider[] = [];
  /** Providers that exist to declare jobs. */
  readonly jobs: readonly Type[] = [];

  constructor(parts: Partial<Feature>) {
    Object.assign(this, parts);
  }
}

/** The descriptors among what a library's `features.ts` exports. Their order means nothing. */
export function featuresIn(exports: Readonly<Record<string, unknown>>): Feature[] {
  return Object.values(exports).filter((value) => value instanceof Feature);
}

export function tableNameOf({ table }: Pick<SideTable, 'table'>): string {
  return typeof table === 'string' ? table : table.options.name;
}
