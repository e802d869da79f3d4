import type { CoreFeature } from '../core-feature.js';
import { ClaimController } from './claim.controller.js';

export const claimingFeature: CoreFeature = { controllers: [ClaimController] };
