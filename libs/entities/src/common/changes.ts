import { Injectable } from '@nestjs/common';
import { Outbox, type Transaction } from '@thornbill/database';
import type { CoreTask } from '@thornbill/messages';
import { type EntityId, NULL_ID, type Uuid } from '@thornbill/model';
import { Topics } from '@thornbill/queue';

export interface Change {
  readonly tenantId: Uuid | null;
  readonly entityId: EntityId;
  readonly deleted: boolean;
  readonly staleCacheKeys: readonly string[];
}

/** Keeps a service event far below the size limit of a queue message. */
const KEYS_PER_EVENT = 2000;

/** What follows from a change. It is written in the change's transaction and published after it. */
@Injectable()
export class Changes {
  constructor(
    private readonly outbox: Outbox,
    private readonly topics: Topics,
  ) {}

  announce(
    transaction: Transaction,
    { tenantId, entityId, deleted, staleCacheKeys }: Change,
  ): void {
    const keys = [...new Set(staleCacheKeys)];
    do {
      this.outbox.broadcast(transaction, {
        kind: 'entityChanged',
        tenantId: tenantId ?? NULL_ID,
        entityId,
        deleted,
        staleCacheKeys: keys.splice(-KEYS_PER_EVENT),
      });
    } while (keys.length > 0);
  }

  /** Has the entity's time series and attributes removed. */
  purge(transaction: Transaction, tenantId: Uuid | null, entityId: EntityId): void {
    this.order(transaction, tenantId ?? NULL_ID, entityId, { kind: 'purgeEntity' });
  }

  /** A task for the tb-core that owns the entity. */
  order(transaction: Transaction, tenantId: Uuid, entityId: EntityId, task: CoreTask): void {
    this.outbox.send(transaction, this.topics.core(entityId.id), { tenantId, entityId, task });
  }
}
