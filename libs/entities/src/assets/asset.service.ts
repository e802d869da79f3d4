import { Injectable } from '@nestjs/common';
import type { Transaction } from '@thornbill/database';
import type { Uuid } from '@thornbill/model';
import type { FindOptionsWhere } from 'typeorm';
import { AssetProfileService } from '../asset-profiles/asset-profile.service.js';
import { EntityService, Persistence, type Write } from '../common/entity-service.js';
import { inBatches } from '../common/in-batches.js';
import type { NameConflictPolicy } from '../common/name-conflicts.js';
import type { Page, PageLink } from '../common/paging.js';
import type { Scope } from '../common/scope.js';
import {
  type AssignmentOptions,
  assignToCustomer,
  unassignFromCustomer,
} from '../customers/assignment.js';
import { CustomerService } from '../customers/customer.service.js';
import {
  type CustomerInfo,
  getInfo,
  type InfoReaders,
  pageOfInfos,
} from '../profiles/profiled-infos.js';
import { draftResolver, type ProfiledDraft, type Save } from '../profiles/profiled-saving.js';
import { type Asset, assetKind } from './asset.js';

export interface AssetDraft extends ProfiledDraft {
  readonly assetProfileId?: Uuid | null;
}

@Injectable()
export class AssetService extends EntityService<Asset> {
  private readonly infoReaders: InfoReaders<Asset>;

  constructor(
    persistence: Persistence,
    private readonly profiles: AssetProfileService,
    private readonly customers: CustomerService,
  ) {
    super(assetKind, persistence);
    this.infoReaders = { entities: this, profiles: profiles.infos, customers };
  }

  async save(scope: Scope, draft: AssetDraft, options?: NameConflictPolicy): Promise<Asset> {
    const [asset] = await this.database.transaction((transaction) =>
      this.saveAllIn(transaction, scope, [{ draft, options }]),
    );
    return asset as Asset;
  }

  /** As `save` of each in turn, but hundreds to a transaction. A refusal takes the place of its row. */
  saveMany(scope: Scope, saves: readonly Save<AssetDraft>[]): Promise<(Asset | Error)[]> {
    return inBatches(this.database, saves, (transaction, batch) =>
      this.saveAllIn(transaction, scope, batch),
    );
  }

  /** A null `customerId` means the public customer. */
  assign(
    scope: Scope,
    id: Uuid,
    customerId: Uuid | null,
    options?: AssignmentOptions,
  ): Promise<Asset> {
    return this.database.transaction((transaction) =>
      assignToCustomer(this, this.customers, transaction, scope, id, customerId, options),
    );
  }

  unassign(scope: Scope, id: Uuid): Promise<Asset> {
    return unassignFromCustomer(this, this.customers, scope, id);
  }

  pageOfInfos(
    scope: Scope,
    link: PageLink,
    where: FindOptionsWhere<Asset>,
  ): Promise<Page<Asset & CustomerInfo>> {
    return pageOfInfos(this.infoReaders, scope, link, where);
  }

  getInfo(scope: Scope, id: Uuid): Promise<Asset & CustomerInfo> {
    return getInfo(this.infoReaders, scope, id);
  }

  private saveAllIn(
    transaction: Transaction,
    scope: Scope,
    saves: readonly Save<AssetDraft>[],
  ): Promise<Asset[]> {
    const resolve = draftResolver(transaction, scope, this.kind, this.profiles, this.customers);
    const writes = saves.map((save): Write<Asset> => ({
      target: save.draft,
      build: async (old) => {
        const { fields, profile } = await resolve(save, save.draft.assetProfileId ?? null, old);
        return { ...fields, assetProfileId: profile.id };
      },
    }));
    return this.writeAll(transaction, scope, writes);
  }
}
