import type { CoreFeature } from '../core-feature.js';
import { UsageConsumer } from './usage-consumer.js';
import { UsageWatch } from './usage-watch.js';
import { UsageController } from './usage.controller.js';

export const usageFeature: CoreFeature = {
  controllers: [UsageController],
  services: [UsageConsumer, UsageWatch],
};
