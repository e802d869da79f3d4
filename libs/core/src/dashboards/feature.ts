import type { CoreFeature } from '../core-feature.js';
import { DashboardListController } from './dashboard-list.controller.js';
import { DashboardController } from './dashboard.controller.js';

export const dashboardsFeature: CoreFeature = {
  controllers: [DashboardController, DashboardListController],
};
