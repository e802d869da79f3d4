import type { CoreFeature } from '../core-feature.js';
import { DevicePartitions } from './device-partitions.js';
import { DeviceStates } from './device-states.js';
import { StateStore } from './state-store.js';
import { Uptime } from './uptime.js';

export const deviceStateFeature: CoreFeature = {
  services: [DevicePartitions, DeviceStates, StateStore, Uptime],
};
