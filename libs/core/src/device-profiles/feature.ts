import type { CoreFeature } from '../core-feature.js';
import { DeviceProfileController } from './device-profile.controller.js';

export const deviceProfilesFeature: CoreFeature = { controllers: [DeviceProfileController] };
