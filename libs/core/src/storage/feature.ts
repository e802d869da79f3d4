import type { CoreFeature } from '../core-feature.js';
import { StorageUpkeep } from './storage-upkeep.js';
import { StorageController } from './storage.controller.js';
import { TombstoneRetention } from './tombstone-retention.js';

export const storageFeature: CoreFeature = {
  controllers: [StorageController],
  jobs: [StorageUpkeep, TombstoneRetention],
};
