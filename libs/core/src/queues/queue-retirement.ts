import { Injectable } from '@nestjs/common';
import { CACHE_TTL_MS } from '@thornbill/cache';
import { PartitionService } from '@thornbill/discovery';
import { fullTopicOf, QueueService, type StoredQueue, systemScope } from '@thornbill/entities';
import { HeldMessageTable } from '@thornbill/entity-state';
import { partitionNames, Queue, Topics } from '@thornbill/queue';
import { expiryTime, Lifecycle } from '@thornbill/runtime';

const RETIREMENT = systemScope('queue retirement');
const PAUSE_MS = 30_000;
/** By then no producer has the old route, even one that missed the change. */
const QUIET_MS = CACHE_TTL_MS + 60_000;

/**
 * Forgets partitions that nothing is sent to any more, once they are drained. One run stops their
 * consumers and the next removes them, so that no consumer brings a topic back.
 */
@Injectable()
export class QueueRetirement {
  private isInCharge = false;

  constructor(
    private readonly queues: QueueService,
    private readonly broker: Queue,
    private readonly held: HeldMessageTable,
    partitions: PartitionService,
    topics: Topics,
    lifecycle: Lifecycle,
  ) {
    lifecycle.add('consumers', {
      start: () => partitions.watch(topics.coreQueue, (owned) => (this.isInCharge = owned.has(0))),
    });
    lifecycle.repeat('queue retirement', PAUSE_MS, async () => {
      if (this.isInCharge) await this.run(expiryTime());
    });
  }

  async run(now: number): Promise<void> {
    for (const queue of await this.queues.shrunk(RETIREMENT)) {
      const { partitions, consumedPartitions, existingPartitions } = queue;
      if (existingPartitions > consumedPartitions) {
        await this.broker.remove(namesBetween(queue, consumedPartitions, existingPartitions));
        await this.queues.markRemoved(RETIREMENT, queue);
      } else if (now - queue.shrunkTime > QUIET_MS) {
        const names = namesBetween(queue, partitions, consumedPartitions);
        const backlog = await this.broker.backlog(names);
        if ([...backlog.values()].some((count) => count > 0) || (await this.held.anyIn(names)))
          continue;
        await this.queues.markDrained(RETIREMENT, queue);
      }
    }
  }
}

function namesBetween(queue: StoredQueue, first: number, end: number): string[] {
  return partitionNames({ topic: fullTopicOf(queue), partitions: end }).slice(first);
}
