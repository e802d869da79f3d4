import type { Provider, Type } from '@nestjs/common';
import type { Migration } from '@thornbill/database';
import type { EntitySchema } from 'typeorm';
import type { EntityKind } from './entity-kind.js';
import type { Entity } from './table.js';

/** What becomes of a table's rows when what they belong to goes away. A test holds it against the database. */
export interface Cleanup {
  /**
   * How a deleted tenant's rows go.
   * - `cascade`: by foreign keys.
   * - `slices`: there may be very many, so they are first deleted in short transactions.
   * - `purge`: by `tenant_id` and `entity_id`, after the deletion of a tenant or of any other entity.
   * - `manual`: the feature sees to it, or no row is a tenant's.
   */
  readonly deletion: 'cascade' | 'slices' | 'purge' | 'manual';
  /**
   * For a table whose rows can be about a device: what happens when that is given to another tenant.
   * `deleteBy` names the column that holds its id.
   */
  readonly onTransfer?: 'keep' | 'manual' | { readonly deleteBy: string };
}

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
