import type { CoreFeature } from '../core-feature.js';
import { EventController } from './event.controller.js';

export const eventsFeature: CoreFeature = { controllers: [EventController] };
