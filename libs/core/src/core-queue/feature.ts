import type { CoreFeature } from '../core-feature.js';
import { CoreConsumer } from './core-consumer.js';

export const coreQueueFeature: CoreFeature = { services: [CoreConsumer] };
