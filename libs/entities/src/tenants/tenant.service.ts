import { Injectable } from '@nestjs/common';
import { Cache } from '@thornbill/cache';
import type { Transaction } from '@thornbill/database';
import type { TransportTenant } from '@thornbill/messages';
import type { Uuid } from '@thornbill/model';
import { Settings } from '@thornbill/runtime';
import { getDefault } from '../common/defaults.js';
import { type ChangeType, EntityService, Persistence } from '../common/entity-service.js';
import { FeatureRegistry } from '../common/feature-registry.js';
import { tableNameOf } from '../common/feature.js';
import {
  requireSystem,
  type Scope,
  systemScope,
  tenantIdOf,
  tenantScope,
} from '../common/scope.js';
import type { Fields, Target } from '../common/table.js';
import { lockQueueAssignment, QueueAssignment, QueueRoutes } from '../queues/tenant-queues.js';
import { readLimits } from '../tenant-profiles/read-limits.js';
import { deviceRatesOf, NO_LIMITS, type TenantLimits } from '../tenant-profiles/tenant-limits.js';
import { ownQueuesOf } from '../tenant-profiles/tenant-profile.js';
import { TenantProfileService } from '../tenant-profiles/tenant-profile.service.js';
import { createUsageState, disabledFeaturesOf } from '../usage/usage-state.js';
import { limitsCacheKey, type Tenant, tenantKind } from './tenant.js';
import { deleteSlice } from './tenant-slices.js';

export interface TenantDraft extends Target, Omit<Fields<Tenant>, 'tenantProfileId'> {
  /** The default profile if null. */
  readonly tenantProfileId: Uuid | null;
}

/** Makes something for a new tenant, under its scope. */
type Setup = (transaction: Transaction, scope: Scope) => Promise<unknown>;

const DELETION = systemScope('tenant deletion');

@Injectable()
export class TenantService extends EntityService<Tenant> {
  private readonly setups: Setup[] = [];

  constructor(
    persistence: Persistence,
    private readonly tenantProfiles: TenantProfileService,
    private readonly queues: QueueAssignment,
    private readonly routes: QueueRoutes,
    private readonly features: FeatureRegistry,
    private readonly cache: Cache,
    private readonly settings: Settings,
  ) {
    super(tenantKind, persistence);
  }

  /** For the services of what every tenant starts with. */
  onCreate(setup: Setup): void {
    this.setups.push(setup);
  }

  save(scope: Scope, draft: TenantDraft): Promise<Tenant> {
    return this.database.transaction((transaction) => this.saveIn(transaction, scope, draft));
  }

  async saveIn(transaction: Transaction, scope: Scope, draft: TenantDraft): Promise<Tenant> {
    this.attempt(transaction, scope, draft.id ? 'UPDATED' : 'ADDED', draft);
    await lockQueueAssignment(transaction);
    const profile = draft.tenantProfileId
      ? await this.tenantProfiles.within(transaction).get(scope, draft.tenantProfileId)
      : await getDefault(this.tenantProfiles, scope, transaction);
    const tenant = await this.write(transaction, scope, draft, () => ({
      ...draft,
      tenantProfileId: profile.id,
    }));
    await this.queues.assign(transaction, tenant.id, ownQueuesOf(profile));
    if (!draft.id) {
      await createUsageState(transaction, tenant.id);
      for (const setup of this.setups) await setup(transaction, tenantScope(tenant.id));
    }
    return tenant;
  }

  /** Those of the tenant's profile. A tenant that is gone has none. */
  async limits(scope: Scope): Promise<TenantLimits> {
    return (await readLimits(this.database, tenantIdOf(scope))) ?? NO_LIMITS;
  }

  async cachedLimits(tenantId: Uuid): Promise<TenantLimits> {
    const load = (): Promise<TenantLimits | null> => readLimits(this.database, tenantId);
    return (await this.cache.get(limitsCacheKey(tenantId), load)) ?? NO_LIMITS;
  }

  async castsNumericStrings(scope: Scope): Promise<boolean> {
    return this.casts(await this.cachedLimits(tenantIdOf(scope)));
  }

  /** The life of a point whose writer names none. From the cache, unless given the limits. */
  async defaultTtlSeconds(scope: Scope, limits?: TenantLimits): Promise<number> {
    const { defaultStorageTtlDays } = limits ?? (await this.cachedLimits(tenantIdOf(scope)));
    return Math.ceil(defaultStorageTtlDays * 86_400);
  }

  /** Never from the cache: a transport may hear of a change, and ask, before this process has. */
  async forTransport(scope: Scope): Promise<TransportTenant | null> {
    const id = tenantIdOf(scope);
    const limits = await readLimits(this.database, id);
    if (limits === null) return null;
    const queues = await this.routes.read(this.database, scope);
    const isQuotaSpent = (await disabledFeaturesOf(this.database, id)).includes('transport');
    const rateLimits = deviceRatesOf(limits);
    return { id, castNumericStrings: this.casts(limits), isQuotaSpent, queues, rateLimits };
  }

  async profileNames(
    scope: Scope,
    tenants: readonly Tenant[],
  ): Promise<(tenant: Tenant) => string> {
    for (const tenant of tenants) this.authorized(scope, 'read', tenant);
    const rows = await this.database.query<{ id: Uuid; name: string }>(
      'SELECT id, name FROM tenant_profile WHERE id = ANY($1)',
      [tenants.map(({ tenantProfileId }) => tenantProfileId)],
    );
    const names = new Map(rows.map(({ id, name }) => [id, name]));
    return ({ tenantProfileId }) => names.get(tenantProfileId) ?? '';
  }

  /** Its users go at once, and the rest in short transactions. */
  override async delete(scope: Scope, id: Uuid): Promise<void> {
    await this.database.transaction(async (transaction) => {
      this.attempt(transaction, scope, 'DELETED', { id });
      const { title: entityName } = await this.within(transaction).lock(scope, id, 'delete');
      const entityId = { entityType: 'TENANT', id } as const;
      await this.actions.record(transaction, scope, { type: 'DELETED', entityId, entityName });
      await transaction.query('UPDATE tenant SET deleting_since = $2 WHERE id = $1', [
        id,
        Date.now(),
      ]);
      await transaction.query('DELETE FROM app_user WHERE tenant_id = $1', [id]);
    });
    await this.erase(id);
  }

  async finishDeletions(scope: Scope, begunBefore: number, signal?: AbortSignal): Promise<void> {
    requireSystem(scope);
    const unfinished = await this.database.query<{ id: Uuid }>(
      'SELECT id FROM tenant WHERE deleting_since < $1',
      [begunBefore],
    );
    for (const { id } of unfinished) await this.erase(id, signal);
  }

  protected override async beforeDelete(
    transaction: Transaction,
    _scope: Scope,
    { id }: Tenant,
  ): Promise<void> {
    await this.queues.assign(transaction, id, []);
  }

  protected override async cacheKeysOf(
    transaction: Transaction,
    tenant: Tenant,
    change: ChangeType,
  ): Promise<string[]> {
    let keys = await super.cacheKeysOf(transaction, tenant, change);
    if (change !== 'deleted') return keys;
    for (const kind of this.features.kinds) {
      if (kind.cacheKeys === undefined || !('tenantId' in kind.references)) continue;
      const ids = await idsOwnedBy(transaction, tableNameOf(kind), tenant.id);
      keys = keys.concat(await kind.cacheKeys(transaction, ids));
    }
    return keys;
  }

  /** The purge of the tenant removes the time series and attributes of all that it owned. */
  private async erase(tenantId: Uuid, signal?: AbortSignal): Promise<void> {
    const entityId = { entityType: 'TENANT', id: tenantId } as const;
    for (const table of this.features.tables.filter(({ deletion }) => deletion === 'slices')) {
      for (let more = true; more;) {
        signal?.throwIfAborted();
        more = await this.database.transaction(async (transaction) => {
          const staleCacheKeys = await deleteSlice(transaction, table, tenantId);
          if (staleCacheKeys?.length) {
            this.changes.announce(transaction, {
              tenantId,
              entityId,
              deleted: false,
              staleCacheKeys,
            });
          }
          return staleCacheKeys !== null;
        });
      }
    }
    await this.database.transaction(async (transaction) => {
      await lockQueueAssignment(transaction);
      const isLeft = (await this.within(transaction).count(DELETION, { id: tenantId })) > 0;
      if (isLeft) await this.remove(transaction, DELETION, tenantId);
    });
  }

  private casts(limits: TenantLimits): boolean {
    return this.settings.JSON_TYPE_CAST_ENABLED || limits.jsonTypeCastEnabled === true;
  }
}

async function idsOwnedBy(
  transaction: Transaction,
  table: string,
  tenantId: Uuid,
): Promise<Uuid[]> {
  const rows = await transaction.query<{ id: Uuid }>(
    `SELECT id FROM ${table} WHERE tenant_id = $1`,
    [tenantId],
  );
  return rows.map(({ id }) => id);
}
