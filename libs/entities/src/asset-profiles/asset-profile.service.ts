import { Injectable } from '@nestjs/common';
import { Persistence } from '../common/entity-service.js';
import { EntityDirectory } from '../entity-directory.js';
import { type ProfileDraft, ProfileService } from '../profiles/profile-service.js';
import { QueueRoutes } from '../queues/tenant-queues.js';
import { TenantService } from '../tenants/tenant.service.js';
import { type AssetProfile, assetProfileKind } from './asset-profile.js';

export type AssetProfileDraft = ProfileDraft<AssetProfile>;

@Injectable()
export class AssetProfileService extends ProfileService<AssetProfile> {
  protected readonly defaultIsKept = 'Deletion of Default Asset Profile is prohibited!';
  protected readonly memberTable = 'asset';

  constructor(
    persistence: Persistence,
    tenants: TenantService,
    directory: EntityDirectory,
    routes: QueueRoutes,
  ) {
    super(assetProfileKind, persistence, tenants, directory, routes);
  }

  protected plainFields(): object {
    return {};
  }
}
