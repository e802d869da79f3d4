import type { CoreFeature } from '../core-feature.js';
import { DeviceActors } from './device-actors.js';

export const deviceActorsFeature: CoreFeature = { services: [DeviceActors] };
