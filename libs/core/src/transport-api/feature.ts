import type { CoreFeature } from '../core-feature.js';
import { DeviceCallsController } from './device-calls.controller.js';
import { TransportApiServer } from './transport-api-server.js';
import { TransportApiController } from './transport-api.controller.js';

export const transportApiFeature: CoreFeature = {
  controllers: [DeviceCallsController, TransportApiController],
  services: [TransportApiServer],
};
