import { type EntityId, type EntityType, NULL_ID, type Uuid } from '@thornbill/model';
import type { EntityKind } from './entity-kind.js';
import type { Document, Entity } from './table.js';

const REFERENCES: Readonly<Partial<Record<string, EntityType>>> = {
  tenantId: 'TENANT',
  customerId: 'CUSTOMER',
  userId: 'USER',
  assigneeId: 'USER',
  tenantProfileId: 'TENANT_PROFILE',
  deviceProfileId: 'DEVICE_PROFILE',
  assetProfileId: 'ASSET_PROFILE',
  defaultRuleChainId: 'RULE_CHAIN',
  defaultDashboardId: 'DASHBOARD',
  firstRuleNodeId: 'RULE_NODE',
  firmwareId: 'OTA_PACKAGE',
  softwareId: 'OTA_PACKAGE',
};

/** An entity as rule engine messages and the audit log hold it: with ThingsBoard's typed ids. */
export function entityJson<Row extends Entity>(kind: EntityKind<Row>, row: Row): Document {
  const json: Record<string, unknown> = { name: nameOf(kind, row) };
  for (const [property, value] of Object.entries(row) as [string, unknown][]) {
    const entityType = property === 'id' ? kind.type : REFERENCES[property];
    const id = value ?? (property === 'tenantId' || property === 'customerId' ? NULL_ID : null);
    if (property === 'isDefault') json[kind.type === 'RULE_CHAIN' ? 'root' : 'default'] = value;
    else json[property] = entityType && id !== null ? { entityType, id } : value;
  }
  return kind.reshape?.(json, row) ?? json;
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
    customerId: kind.type === 'CUSTOMER' ? row.id : customerId,
    profileId: kind.profileOf?.(row),
    name: nameOf(kind, row) ?? '',
    label,
  };
}

export function nameOf({ nameProperty }: { nameProperty: string }, row: object): string | null {
  return (row as Partial<Record<string, string>>)[nameProperty] ?? null;
}
