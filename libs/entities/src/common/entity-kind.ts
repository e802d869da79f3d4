import type { Sql } from '@thornbill/database';
import type { EntityType, Uuid } from '@thornbill/model';
import type { EntitySchema } from 'typeorm';
import type { AccessRule } from './access.js';
import type { Entity } from './table.js';

/** Everything that the shared read, save and delete path needs to know of an entity type. */
export interface EntityKind<Row extends Entity> {
  readonly type: EntityType;
  /** As it starts a sentence. */
  readonly label: string;
  readonly table: EntitySchema<Row>;
  readonly access: AccessRule<Row>;
  /** The property that must not be blank. */
  readonly nameProperty: string;
  /** Properties that `textSearch` looks in. */
  readonly searched: readonly string[];
  /** Besides the name, the text properties that are held to a name's length. */
  readonly shortTexts?: readonly string[];
  /** Sort properties of the API that go by another name here. */
  readonly sortAliases?: Readonly<Record<string, string>>;
  /** What the caller is told when a save breaks the constraint of that name. */
  conflicts?(row: Row): Readonly<Record<string, string>>;
  /** The same for a deletion. */
  readonly inUse?: Readonly<Record<string, string>>;
  /** Null for what is the system's. */
  tenantOf(row: Row): Uuid | null;
  /** Cache keys whose values depend on the row. */
  cacheKeys?(sql: Sql, row: Row): string[] | Promise<string[]>;
}
