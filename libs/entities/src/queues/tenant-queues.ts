// What entities need of the rule engine's queues. The library `rules` implements it.
import type { Sql, Transaction } from '@thornbill/database';
import type { QueueRoute, Uuid } from '@thornbill/model';
import { advisoryLock } from '../common/locks.js';
import type { Scope } from '../common/scope.js';
import type { QueueSettings } from './queue-settings.js';

export abstract class QueueRoutes {
  /** Where a tenant's messages may be sent: its own queues first, then the system's. */
  abstract read(sql: Sql, scope: Scope): Promise<QueueRoute[]>;
}

export abstract class QueueAssignment {
  /** Gives a new database the system's queues. */
  abstract installDefaults(transaction: Transaction): Promise<void>;

  /** Makes these the queues of a tenant, and retires its others. */
  abstract assign(
    transaction: Transaction,
    tenantId: Uuid,
    wanted: readonly QueueSettings[],
  ): Promise<void>;
}

/** A tenant's queues follow from the tenant and its profile. Whoever changes either takes this first. */
export function lockQueueAssignment(transaction: Transaction): Promise<void> {
  return advisoryLock(transaction, 'queue assignment');
}
