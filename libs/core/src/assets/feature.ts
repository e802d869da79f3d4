import type { CoreFeature } from '../core-feature.js';
import { AssetOwnershipController } from './asset-ownership.controller.js';
import { AssetController } from './asset.controller.js';

export const assetsFeature: CoreFeature = {
  controllers: [AssetController, AssetOwnershipController],
};
