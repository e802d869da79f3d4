import type { CoreFeature } from '../core-feature.js';
import { ApiKeyController } from './api-key.controller.js';

export const apiKeysFeature: CoreFeature = { controllers: [ApiKeyController] };
