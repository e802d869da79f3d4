import { type EntityId, NULL_ID, type Uuid } from '@thornbill/model';
import type { EntityKind, WithTypedIds } from './entity-kind.js';
import type { Document, Entity } from './table.js';

/** An entity as the REST API shows it to a caller who may read all of it. */
export function apiJson<Row extends Entity, Json extends object>(
  kind: EntityKind<Row, Json>,
  row: Row,
): Json {
  const typed: Record<string, unknown> = {
    ...(row as Entity),
    id: { entityType: kind.type, id: row.id },
  };
  for (const [property, entityType] of Object.entries(kind.references)) {
    const isOwner = property === 'tenantId' || property === 'customerId';
    const id = typed[property] ?? (isOwner ? NULL_ID : null);
    if (entityType !== null && id !== null) typed[property] = { entityType, id };
  }
  return kind.json(typed as WithTypedIds<Row>, row);
}

/** The same without secrets and large members, as rule engine messages and the audit log hold it. */
export function entityJson<Row extends Entity>(kind: EntityKind<Row>, row: Row): Document {
  return { ...apiJson(kind, row), ...kind.redacted?.(row) };
}

/** What calls that take an entity of any type know of it. */
export interface EntitySummary {
  readonly entityId: EntityId;
  /** Null for what is the system's. */
  readonly tenantId: Uuid | null;
  /** A customer is its own. */
  readonly customerId: Uuid | null;
  /** Of a device or an asset. */
  readonly profileId: Uuid | undefined;
  readonly name: string;
  readonly label: string | null;
}

export function summaryOf<Row extends Entity>(kind: EntityKind<Row>, row: Row): EntitySummary {
  const { customerId = null, label = null } = row as Partial<EntitySummary>;
  return {
    entityId: { entityType: kind.type, id: row.id },
    tenantId: kind.tenantOf(row),
    customerId: kind.customer === 'self' ? row.id : customerId,
    profileId: kind.profileProperty && (row[kind.profileProperty as keyof Row] as Uuid),
    name: nameOf(kind, row) ?? '',
    label,
  };
}

export function nameOf({ nameProperty }: { nameProperty: string }, row: object): string | null {
  return (row as Partial<Record<string, string>>)[nameProperty] ?? null;
}
