import { Injectable } from '@nestjs/common';
import { systemScope } from '@thornbill/entities';
import type { PartitionedQueue } from '@thornbill/model';
import { Topics } from '@thornbill/queue';
import { QueueService } from '@thornbill/rules';
import { Metrics, withTimeout } from '@thornbill/runtime';

const SCRAPE_TIMEOUT_MS = 2000;

/** Every queue whose partitions need an owner. */
@Injectable()
export class ClusterQueues {
  private lastKnown: readonly PartitionedQueue[] = [];

  constructor(
    private readonly queues: QueueService,
    private readonly topics: Topics,
    metrics: Metrics,
  ) {
    // Told by tb-core, so that a queue is missed even when no rule engine is left to speak of it.
    metrics.gauge('queue_partitions', 'Partitions that need an owner.', ['queue'], async () => {
      await withTimeout(this.all(), SCRAPE_TIMEOUT_MS, 'Listing queues').catch(() => undefined);
      return this.lastKnown.map(({ topic, partitions }) => [{ queue: topic }, partitions] as const);
    });
  }

  async all(): Promise<readonly PartitionedQueue[]> {
    const ruleQueues = await this.queues.consumed(systemScope('cluster overview'));
    return (this.lastKnown = [
      this.topics.coreQueue,
      this.topics.usageQueue,
      ...ruleQueues.map((queue) => ({ ...queue, role: 'tb-rule-engine' as const })),
    ]);
  }
}
