import type { EntityKind } from './common/entity-kind.js';
import type { Entity } from './common/table.js';
import { deviceProfileKind } from './device-profiles/device-profile.js';
import { deviceKind } from './devices/device.js';
import { queueKind } from './queues/queue.js';
import { ruleChainKind } from './rule-chains/rule-chain.js';
import { tenantProfileKind } from './tenant-profiles/tenant-profile.js';
import { tenantKind } from './tenants/tenant.js';
import { userKind } from './users/user.js';

/** A kind is only ever handed rows of its own table. */
function erased<Row extends Entity>(kind: EntityKind<Row>): EntityKind<Entity> {
  return kind as unknown as EntityKind<Entity>;
}

/** What is deleted with its tenant. */
export const TENANT_OWNED_KINDS = [
  erased(userKind),
  erased(ruleChainKind),
  erased(deviceProfileKind),
  erased(deviceKind),
];

export const ENTITY_KINDS = [
  erased(tenantProfileKind),
  erased(tenantKind),
  erased(queueKind),
  ...TENANT_OWNED_KINDS,
];
