import { Feature } from '../common/feature.js';
import { tenantKind } from './tenant.js';
import { TenantService } from './tenant.service.js';

export { type Tenant, tenantCacheKeys, tenantKind } from './tenant.js';
export * from './tenant.service.js';

export const tenantsFeature = new Feature({
  kinds: [tenantKind],
  services: [TenantService],
});
