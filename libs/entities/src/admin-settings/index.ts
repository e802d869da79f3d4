import { Feature } from '../common/feature.js';
import { AdminSettings } from './admin-settings.js';

export * from './admin-settings.js';

export const adminSettingsFeature = new Feature({
  tables: [{ table: 'admin_settings', deletion: 'manual' }],
  services: [AdminSettings],
});
