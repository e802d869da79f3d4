import { Feature } from '../common/feature.js';
import { dashboardKind } from './dashboard.js';
import { DashboardService } from './dashboard.service.js';
import { addProfileIds } from './migrations/add-profile-ids.js';
import { createDashboardLinks } from './migrations/create-dashboard-links.js';

export * from './dashboard.js';
export * from './dashboard.service.js';

export const dashboardsFeature = new Feature({
  kinds: [dashboardKind],
  tables: [{ table: 'dashboard_link', deletion: 'cascade' }],
  migrations: [addProfileIds, createDashboardLinks],
  services: [DashboardService],
});
