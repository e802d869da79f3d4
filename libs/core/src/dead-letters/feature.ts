import type { CoreFeature } from '../core-feature.js';
import { DeadLetterController } from './dead-letter.controller.js';

export const deadLettersFeature: CoreFeature = { controllers: [DeadLetterController] };
