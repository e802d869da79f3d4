import { Injectable } from '@nestjs/common';
import type { Transaction } from '@thornbill/database';
import { BadInputError } from '@thornbill/model';
import type { AuditAction } from '../common/changes.js';
import { EntityService, Persistence } from '../common/entity-service.js';
import type { Scope } from '../common/scope.js';
import { EntityDirectory } from '../entity-directory.js';
import {
  blankProfile,
  IMPLIED,
  type ProfileDraft,
  profileFields,
  profilesInUse,
  saveWithImage,
} from '../profiles/profile-saving.js';
import { QueueRoutes } from '../queues/tenant-queues.js';
import { ResourceTransfer } from '../resources/resource-transfer.js';
import { TenantService } from '../tenants/tenant.service.js';
import { type AssetProfile, assetProfileKind } from './asset-profile.js';

export type AssetProfileDraft = ProfileDraft<AssetProfile>;

@Injectable()
export class AssetProfileService extends EntityService<AssetProfile> {
  constructor(
    persistence: Persistence,
    tenants: TenantService,
    private readonly directory: EntityDirectory,
    private readonly routes: QueueRoutes,
    private readonly transfer: ResourceTransfer,
  ) {
    super(assetProfileKind, persistence);
    tenants.onCreate((transaction, scope) => this.createBlank(transaction, scope, 'default', true));
  }

  save(scope: Scope, draft: AssetProfileDraft): Promise<AssetProfile> {
    return saveWithImage(this, this.transfer, scope, draft, (transaction, image) =>
      this.saveIn(transaction, scope, { ...draft, image }),
    );
  }

  createBlank(
    transaction: Transaction,
    scope: Scope,
    name: string,
    isDefault: boolean,
  ): Promise<AssetProfile> {
    return this.saveIn(transaction, scope, blankProfile(this.kind, name, isDefault), IMPLIED);
  }

  listInUse(scope: Scope): Promise<AssetProfile[]> {
    return profilesInUse(this, scope, 'asset');
  }

  protected override beforeDelete(
    _transaction: Transaction,
    _scope: Scope,
    { isDefault }: AssetProfile,
  ): void {
    if (isDefault) throw new BadInputError('Deletion of Default Asset Profile is prohibited!');
  }

  private saveIn(
    transaction: Transaction,
    scope: Scope,
    draft: AssetProfileDraft,
    action?: AuditAction,
  ): Promise<AssetProfile> {
    const checks = { label: this.kind.label, directory: this.directory, routes: this.routes };
    return this.write(
      transaction,
      scope,
      draft,
      (old) => profileFields(transaction, scope, checks, draft, old),
      { action },
    );
  }
}
