import { Injectable } from '@nestjs/common';
import { CACHE_TTL_MS } from '@thornbill/cache';
import { systemScope } from '@thornbill/entities';
import { HeldMessageTable } from '@thornbill/entity-state';
import { partitionNames, Queue } from '@thornbill/queue';
import { fullTopicOf, QueueService, type StoredQueue } from '@thornbill/rules';
import { expiryTime, Jobs } from '@thornbill/runtime';

const RETIREMENT = systemScope('queue retirement');
const PERIOD_MS = 30_000;
/** By then no producer has the old route, even one that missed the change. */
const QUIET_MS = CACHE_TTL_MS + 60_000;

/**
 * Forgets partitions that nothing is sent to any more, once they are drained. One run stops their
 * consumers and the next removes them, so that no consumer brings a topic back.
 */
@Injectable()
export class QueueRetirement {
  constructor(
    private readonly queues: QueueService,
    private readonly broker: Queue,
    private readonly held: HeldMessageTable,
    jobs: Jobs,
  ) {
    jobs.add({
      name: 'queue retirement',
      periodMs: PERIOD_MS,
      scope: 'cluster',
      run: (signal) => this.run(expiryTime(), signal),
    });
  }

  async run(now: number, signal?: AbortSignal): Promise<void> {
    for (const queue of await this.queues.shrunk(RETIREMENT)) {
      signal?.throwIfAborted();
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
