import type { Sql } from '@thornbill/database';
import { EntityReader, QueueRoutes, type Scope } from '@thornbill/entities';
import type { QueueRoute } from '@thornbill/model';
import { fullTopicOf, queueKind, type StoredQueue } from './queue.js';

/** A tenant's own queues first, then the system's. */
export async function queuesInUse(sql: Sql, scope: Scope): Promise<StoredQueue[]> {
  const queues = await new EntityReader(queueKind, sql).list(scope);
  return queues.sort((a, b) => Number(a.tenantId === null) - Number(b.tenantId === null));
}

export class StoredQueueRoutes extends QueueRoutes {
  async read(sql: Sql, scope: Scope): Promise<QueueRoute[]> {
    return (await queuesInUse(sql, scope)).map((queue) => ({
      name: queue.name,
      topic: fullTopicOf(queue),
      partitions: queue.partitions,
    }));
  }
}
