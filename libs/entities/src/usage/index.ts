import { Feature } from '../common/feature.js';
import { createTenantTraffic } from './migrations/create-tenant-traffic.js';
import { createUsageStates } from './migrations/create-usage-states.js';
import { usageStateKind } from './usage-state.js';
import { UsageStateService } from './usage-state.service.js';
import { UsageService } from './usage.service.js';

export * from './usage-state.js';
export * from './usage-state.service.js';
export * from './usage.service.js';

export const usageFeature = new Feature({
  kinds: [usageStateKind],
  tables: [
    { table: 'tenant_traffic', deletion: 'cascade' },
    { table: 'tenant_usage', deletion: 'cascade' },
    { table: 'usage_offset', deletion: 'manual' },
  ],
  migrations: [createUsageStates, createTenantTraffic],
  services: [UsageService, UsageStateService],
});
