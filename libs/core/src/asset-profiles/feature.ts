import type { CoreFeature } from '../core-feature.js';
import { AssetProfileController } from './asset-profile.controller.js';

export const assetProfilesFeature: CoreFeature = { controllers: [AssetProfileController] };
