import type { CoreFeature } from '../core-feature.js';
import { AdminSettingsController } from './admin-settings.controller.js';

export const adminSettingsFeature: CoreFeature = { controllers: [AdminSettingsController] };
