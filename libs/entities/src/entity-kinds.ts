import { alarmKind } from './alarms/alarm.js';
import { assetProfileKind } from './asset-profiles/asset-profile.js';
import { assetKind } from './assets/asset.js';
import type { EntityKind } from './common/entity-kind.js';
import type { Entity } from './common/table.js';
import { customerKind } from './customers/customer.js';
import { dashboardKind } from './dashboards/dashboard.js';
import { deviceProfileKind } from './device-profiles/device-profile.js';
import { deviceKind } from './devices/device.js';
import { otaPackageKind } from './ota/ota-package.js';
import { queueStatsKind } from './queues/queue-stats.js';
import { queueKind } from './queues/queue.js';
import { ruleChainKind } from './rule-chains/rule-chain.js';
import { tenantProfileKind } from './tenant-profiles/tenant-profile.js';
import { tenantKind } from './tenants/tenant.js';
import { usageStateKind } from './usage/usage-state.js';
import { userKind } from './users/user.js';

export const ENTITY_KINDS: readonly EntityKind<Entity>[] = [
  tenantProfileKind,
  tenantKind,
  queueKind,
  queueStatsKind,
  usageStateKind,
  userKind,
  ruleChainKind,
  deviceProfileKind,
  deviceKind,
  customerKind,
  assetProfileKind,
  assetKind,
  dashboardKind,
  alarmKind,
  otaPackageKind,
];
