import type { CoreFeature } from '../core-feature.js';
import { DeviceOwnershipController } from './device-ownership.controller.js';
import { DeviceController } from './device.controller.js';

export const devicesFeature: CoreFeature = {
  controllers: [DeviceController, DeviceOwnershipController],
};
