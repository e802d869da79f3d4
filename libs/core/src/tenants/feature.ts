import type { CoreFeature } from '../core-feature.js';
import { TenantDeletions } from './tenant-deletions.js';
import { TenantController } from './tenant.controller.js';

export const tenantsFeature: CoreFeature = {
  controllers: [TenantController],
  jobs: [TenantDeletions],
};
