import type { CoreFeature } from '../core-feature.js';
import { UserDashboardsController } from './user-dashboards.controller.js';
import { UserSettingsController } from './user-settings.controller.js';

export const userSettingsFeature: CoreFeature = {
  controllers: [UserSettingsController, UserDashboardsController],
};
