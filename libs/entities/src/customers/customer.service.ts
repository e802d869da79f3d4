import { Injectable } from '@nestjs/common';
import type { Transaction } from '@thornbill/database';
import { BadInputError, type Uuid } from '@thornbill/model';
import type { FindOptionsWhere } from 'typeorm';
import { NO_CONTACT } from '../common/contact.js';
import type { EntityKind } from '../common/entity-kind.js';
import { EntityService, Persistence } from '../common/entity-service.js';
import { FeatureRegistry } from '../common/feature-registry.js';
import { tableNameOf } from '../common/feature.js';
import { advisoryLock } from '../common/locks.js';
import { type NameConflictPolicy, resolveName } from '../common/name-conflicts.js';
import { type Scope, tenantIdOf } from '../common/scope.js';
import type { Entity, Fields, Target } from '../common/table.js';
import { type Customer, customerKind } from './customer.js';

export type CustomerDraft = Target & Omit<Fields<Customer>, 'tenantId' | 'isPublic'>;

/** Lets go of what a customer that is being deleted has. */
type Release = (transaction: Transaction, scope: Scope, customer: Customer) => Promise<void>;

const PUBLIC_TITLE = 'Public';

@Injectable()
export class CustomerService extends EntityService<Customer> {
  private readonly releases: Release[] = [];

  constructor(
    persistence: Persistence,
    private readonly features: FeatureRegistry,
  ) {
    super(customerKind, persistence);
  }

  /** For what else a customer has than the entities that are assigned to it. */
  onDelete(release: Release): void {
    this.releases.push(release);
  }

  save(scope: Scope, draft: CustomerDraft, policy: NameConflictPolicy = {}): Promise<Customer> {
    return this.database.transaction((transaction) =>
      this.saveIn(transaction, scope, draft, policy),
    );
  }

  saveIn(
    transaction: Transaction,
    scope: Scope,
    draft: CustomerDraft,
    policy: NameConflictPolicy = {},
  ): Promise<Customer> {
    return this.write(transaction, scope, draft, async (old) => {
      const tenantId = tenantIdOf(scope);
      const isPublic = old?.isPublic ?? false;
      if (isPublic !== (draft.title === PUBLIC_TITLE)) {
        throw new BadInputError(`'${PUBLIC_TITLE}' title for customer is system reserved!`);
      }
      const wanted = { tenantId, id: old?.id, name: draft.title };
      const title = await resolveName(transaction, customerKind, wanted, policy);
      const given = draft.additionalInfo;
      const additionalInfo =
        isPublic || given?.isPublic !== undefined ? { ...given, isPublic } : given;
      return { ...draft, tenantId, title, isPublic, additionalInfo };
    });
  }

  /** Null means the public customer, which is made on first use. It is kept until the commit. */
  async choose(transaction: Transaction, scope: Scope, id: Uuid | null): Promise<Customer> {
    const reader = this.within(transaction);
    if (id !== null) return reader.hold(scope, id, 'read');
    const tenantId = tenantIdOf(scope);
    await advisoryLock(transaction, 'public customer', tenantId);
    const known = await reader.find(scope, { isPublic: true });
    if (known !== null) return reader.hold(scope, known.id, 'read');
    return this.write(transaction, scope, {}, () => ({
      ...NO_CONTACT,
      tenantId,
      title: PUBLIC_TITLE,
      isPublic: true,
      additionalInfo: { isPublic: true },
    }));
  }

  protected override async beforeDelete(
    transaction: Transaction,
    scope: Scope,
    customer: Customer,
  ): Promise<void> {
    for (const kind of this.features.kinds)
      if (kind.customer === 'assigned') await this.unassignAll(transaction, scope, kind, customer);
    for (const release of this.releases) await release(transaction, scope, customer);
  }

  private async unassignAll(
    transaction: Transaction,
    scope: Scope,
    kind: EntityKind<Entity>,
    { id: customerId, tenantId }: Customer,
  ): Promise<void> {
    const table = tableNameOf(kind);
    const held = await transaction.query<{ id: Uuid; createdTime: number }>(
      `SELECT id, created_time AS "createdTime" FROM ${table} WHERE customer_id = $1 ORDER BY id FOR UPDATE`,
      [customerId],
    );
    const moves = held.map((row) => ({ row: { ...row, tenantId, customerId }, to: null }));
    await this.custody.move(transaction, scope, table, moves);
    if (this.changes.isFollowed('entity')) {
      const assigned = { customerId } as FindOptionsWhere<Entity>;
      for (const before of await transaction.manager.findBy(kind.table, assigned)) {
        const versions = {
          before,
          after: { ...before, customerId: null, version: before.version + 1 },
        };
        this.changes.publishEntity(transaction, scope, kind, versions, 'UNASSIGNED_FROM_CUSTOMER');
      }
    }
    await transaction.query(
      `UPDATE ${table} SET customer_id = NULL, version = version + 1 WHERE customer_id = $1`,
      [customerId],
    );
    for (const { id } of held) {
      const entityId = { entityType: kind.type, id };
      const staleCacheKeys = (await kind.cacheKeys?.(transaction, [id])) ?? [];
      this.changes.announce(transaction, { tenantId, entityId, deleted: false, staleCacheKeys });
    }
  }
}
