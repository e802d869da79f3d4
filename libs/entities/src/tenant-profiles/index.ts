import { Feature } from '../common/feature.js';
import { tenantProfileKind } from './tenant-profile.js';
import { TenantProfileService } from './tenant-profile.service.js';

export type { LimitField } from './limit-fields.js';
export * from './tenant-limits.js';
export { type TenantProfile, tenantProfileKind } from './tenant-profile.js';
export * from './tenant-profile.service.js';

export const tenantProfilesFeature = new Feature({
  kinds: [tenantProfileKind],
  services: [TenantProfileService],
});
