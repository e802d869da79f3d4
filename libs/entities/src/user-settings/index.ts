import { Feature } from '../common/feature.js';
import { HomeDashboards } from './home-dashboards.js';
import { createUserSettings } from './migrations/create-user-settings.js';
import { UserDashboards } from './user-dashboards.js';
import { UserSettings } from './user-settings.js';

export * from './home-dashboards.js';
export * from './user-dashboards.js';
export * from './user-settings.js';

export const userSettingsFeature = new Feature({
  tables: [
    { table: 'user_settings', deletion: 'cascade' },
    { table: 'user_dashboard', deletion: 'cascade' },
  ],
  migrations: [createUserSettings],
  services: [HomeDashboards, UserDashboards, UserSettings],
});
