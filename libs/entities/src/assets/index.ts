import { Feature } from '../common/feature.js';
import { assetKind } from './asset.js';
import { AssetService } from './asset.service.js';

export * from './asset.js';
export * from './asset.service.js';

export const assetsFeature = new Feature({
  kinds: [assetKind],
  services: [AssetService],
});
