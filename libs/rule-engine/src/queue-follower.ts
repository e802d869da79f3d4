import { Injectable } from '@nestjs/common';
import type { ActorRef } from '@thornbill/actors';
import { Database } from '@thornbill/database';
import { systemScope } from '@thornbill/entities';
import { HeldMessageTable } from '@thornbill/entity-state';
import { ruleMessageCodec } from '@thornbill/messages';
import { OwnedPartitions } from '@thornbill/queue';
import { DeadLetterService, type QueueDefinition, QueueService } from '@thornbill/rules';
import { Logger, Mutex, Outages } from '@thornbill/runtime';
import { Backpressure } from './backpressure.js';
import type { Branch } from './delivery.js';
import { PartitionProcessor } from './processing/partition-processor.js';
import { QueueStatistics } from './queue-statistics.js';

/** Consumes this engine's share of every rule engine queue that the database lists. */
@Injectable()
export class QueueFollower {
  /** By topic. */
  private queues = new Map<string, QueueDefinition>();
  private readonly refreshes = new Mutex();

  constructor(
    private readonly database: Database,
    private readonly queueService: QueueService,
    private readonly partitions: OwnedPartitions,
    private readonly deadLetters: DeadLetterService,
    private readonly heldTable: HeldMessageTable,
    private readonly backpressure: Backpressure,
    private readonly logger: Logger,
    private readonly outages: Outages,
    private readonly statistics: QueueStatistics,
  ) {}

  /** One at a time, so that an older list never replaces a newer. */
  refresh(app: ActorRef<Branch>): Promise<void> {
    return this.refreshes.run(async () => {
      this.apply(
        await this.database.retryDuringOutage(() =>
          this.queueService.consumed(systemScope('rule engine')),
        ),
        app,
      );
    });
  }

  private apply(queues: readonly QueueDefinition[], app: ActorRef<Branch>): void {
    const previous = this.queues;
    this.queues = new Map(queues.map((queue) => [queue.topic, queue]));
    for (const topic of previous.keys())
      if (!this.queues.has(topic)) this.partitions.unfollow(topic);
    for (const queue of queues)
      if (previous.get(queue.topic)?.partitions !== queue.partitions) this.follow(queue, app);
  }

  private follow(queue: QueueDefinition, app: ActorRef<Branch>): void {
    const { topic, partitions, tenantId } = queue;
    const countAttempt = this.statistics.counterFor(queue.name);
    this.partitions.follow(
      { role: 'tb-rule-engine', topic, partitions, tenantId },
      ruleMessageCodec,
      async (partition) => {
        const deadLetters = await this.deadLetters.writerFor(partition);
        const { fence } = deadLetters;
        const processor = new PartitionProcessor({
          queueName: queue.name,
          fence,
          app,
          countAttempt,
          deadLetters,
          outages: this.outages,
          heldTable: this.heldTable,
          storedLanes: await this.heldTable.open(fence),
          policy: () => this.queues.get(topic) ?? queue,
          restart: (err) => {
            this.logger.warn(
              { err, topic: partition.name },
              'A partition starts again from its last commit',
            );
            partition.restart();
          },
        });
        this.backpressure.watch(partition.name, processor.held);
        return processor;
      },
    );
  }
}
