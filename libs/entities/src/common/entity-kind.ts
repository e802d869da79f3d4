import type { Sql } from '@thornbill/database';
import type { EntityId, EntityType, Uuid } from '@thornbill/model';
import type { EntitySchema } from 'typeorm';
import type { NumericLimit } from '../tenant-profiles/tenant-limits.js';
import type { AccessRule } from './access.js';
import type { Document, Entity } from './table.js';

/** Everything that the shared read, save and delete path needs to know of an entity type. */
export interface EntityKind<Row extends Entity> {
  readonly type: EntityType;
  /** As it starts a sentence. */
  readonly label: string;
  readonly table: EntitySchema<Row>;
  readonly access: AccessRule<Row>;
  /** Who may read its "info", where that is more than may read the whole. */
  readonly infoAccess?: AccessRule<Row>;
  /** Keeps it from the calls that take any type, since its service checks more than `access` does. */
  readonly isPrivate?: true;
  /** The tenant profile's setting that limits how many a tenant may have. */
  readonly quota?: NumericLimit;
  /** The property that must not be blank. */
  readonly nameProperty: string;
  /** Properties that `textSearch` looks in. */
  readonly searched: readonly string[];
  /** An indexed column that holds all of those, in lower case. */
  readonly searchColumn?: string;
  /** Large properties that lists and pages leave out. */
  readonly unlisted?: readonly string[];
  /** Besides the name, the text properties that are held to a name's length. */
  readonly shortTexts?: readonly string[];
  /** Sort properties of the API that go by another name here. */
  readonly sortAliases?: Readonly<Record<string, string>>;
  /** Sort properties that are SQL on the row `listed`. */
  readonly sortExpressions?: Readonly<Record<string, string>>;
  /** What the caller is told when a save breaks the constraint of that name. */
  conflicts?(row: Row): Readonly<Record<string, string>>;
  /** The same for a deletion. */
  readonly inUse?: Readonly<Record<string, string>>;
  /** Null for what is the system's. */
  tenantOf(row: Row): Uuid | null;
  /** The profile that routes messages about it. */
  profileOf?(row: Row): Uuid;
  /** The entity that actions on it are filed under, where that is another. */
  subjectOf?(row: Row): EntityId;
  /** Adjusts the JSON that rule engine messages and the audit log hold. */
  reshape?(json: Document, row: Row): Document;
  /** Cache keys whose values depend on the row. */
  cacheKeys?(sql: Sql, row: Row): string[] | Promise<string[]>;
}
