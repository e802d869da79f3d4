import type { CoreFeature } from '../core-feature.js';
import { QueueRetirement } from './queue-retirement.js';
import { QueueStatsController } from './queue-stats.controller.js';
import { QueueController } from './queue.controller.js';
import { ReplayRounds } from './replay-rounds.js';

export const queuesFeature: CoreFeature = {
  controllers: [QueueController, QueueStatsController],
  jobs: [QueueRetirement, ReplayRounds],
};
