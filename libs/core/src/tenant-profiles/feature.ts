import type { CoreFeature } from '../core-feature.js';
import { TenantProfileController } from './tenant-profile.controller.js';

export const tenantProfilesFeature: CoreFeature = { controllers: [TenantProfileController] };
