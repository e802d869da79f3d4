import { Injectable } from '@nestjs/common';
import type { Uuid } from '@thornbill/model';
import type { AssetProfile } from '../asset-profiles/asset-profile.js';
import { AssetProfileService } from '../asset-profiles/asset-profile.service.js';
import { Persistence } from '../common/entity-service.js';
import { CustomerService } from '../customers/customer.service.js';
import { type ProfiledDraft, ProfiledService } from '../profiles/profiled-service.js';
import { type Asset, assetKind } from './asset.js';

export interface AssetDraft extends ProfiledDraft {
  readonly assetProfileId?: Uuid | null;
}

@Injectable()
export class AssetService extends ProfiledService<Asset, AssetProfile, AssetDraft> {
  protected readonly profileProperty = 'assetProfileId';

  constructor(persistence: Persistence, profiles: AssetProfileService, customers: CustomerService) {
    super(assetKind, persistence, profiles, customers);
  }

  protected ownFields(_draft: AssetDraft, profile: AssetProfile): Pick<Asset, 'assetProfileId'> {
    return { assetProfileId: profile.id };
  }
}
