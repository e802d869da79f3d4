import type { CoreFeature } from '../core-feature.js';
import { AlarmResults } from './query-results.js';
import { QueryController } from './query.controller.js';

export const queriesFeature: CoreFeature = {
  controllers: [QueryController],
  services: [AlarmResults],
};
