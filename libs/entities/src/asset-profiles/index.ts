import { Feature } from '../common/feature.js';
import { assetProfileKind } from './asset-profile.js';
import { AssetProfileService } from './asset-profile.service.js';

export * from './asset-profile.js';
export * from './asset-profile.service.js';

export const assetProfilesFeature = new Feature({
  kinds: [assetProfileKind],
  services: [AssetProfileService],
});
