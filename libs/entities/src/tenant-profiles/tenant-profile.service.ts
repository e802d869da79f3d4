import { Injectable } from '@nestjs/common';
import type { Transaction } from '@thornbill/database';
import { BadInputError, MAIN_QUEUE, type Uuid } from '@thornbill/model';
import { EntityService, Persistence } from '../common/entity-service.js';
import type { Scope } from '../common/scope.js';
import { staysDefault } from '../common/defaults.js';
import type { Fields, Target } from '../common/table.js';
import type { QueueSettings } from '../queues/queue-settings.js';
import { lockQueueAssignment, QueueAssignment } from '../queues/tenant-queues.js';
import { tenantCacheKeys } from '../tenants/tenant.js';
import { ownQueuesOf, type TenantProfile, tenantProfileKind } from './tenant-profile.js';

export type TenantProfileDraft = Target & Fields<TenantProfile>;

@Injectable()
export class TenantProfileService extends EntityService<TenantProfile> {
  constructor(
    persistence: Persistence,
    private readonly queues: QueueAssignment,
  ) {
    super(tenantProfileKind, persistence);
  }

  save(scope: Scope, draft: TenantProfileDraft): Promise<TenantProfile> {
    return this.database.transaction((transaction) => this.saveIn(transaction, scope, draft));
  }

  async saveIn(
    transaction: Transaction,
    scope: Scope,
    draft: TenantProfileDraft,
  ): Promise<TenantProfile> {
    if (draft.isolatedTbRuleEngine) checkQueues(ownQueuesOf(draft));
    await lockQueueAssignment(transaction);
    const profile = await this.write(transaction, scope, draft, (old) => ({
      ...draft,
      isDefault: staysDefault(old, draft.isDefault),
    }));
    for (const tenantId of await tenantsOn(transaction, profile)) {
      await this.queues.assign(transaction, tenantId, ownQueuesOf(profile));
    }
    return profile;
  }

  protected override beforeDelete(
    _transaction: Transaction,
    _scope: Scope,
    { isDefault }: TenantProfile,
  ): void {
    if (isDefault) throw new BadInputError('Deletion of Default Tenant Profile is prohibited!');
  }

  protected override async cacheKeysOf(
    transaction: Transaction,
    profile: TenantProfile,
  ): Promise<string[]> {
    return (await tenantsOn(transaction, profile)).flatMap(tenantCacheKeys);
  }
}

async function tenantsOn(transaction: Transaction, profile: TenantProfile): Promise<Uuid[]> {
  const rows = await transaction.query<{ id: Uuid }>(
    'SELECT id FROM tenant WHERE tenant_profile_id = $1',
    [profile.id],
  );
  return rows.map(({ id }) => id);
}

function checkQueues(queues: readonly QueueSettings[]): void {
  if (!queues.some(({ name }) => name === MAIN_QUEUE)) {
    throw new BadInputError(`An isolated tenant profile needs a queue named ${MAIN_QUEUE}`);
  }
  for (const property of ['name', 'topic'] as const) {
    if (new Set(queues.map((queue) => queue[property])).size < queues.length) {
      throw new BadInputError(`Each queue of a tenant profile needs a ${property} of its own`);
    }
  }
}
