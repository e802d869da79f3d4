import { Global, Module } from '@nestjs/common';
import { CacheModule } from '@thornbill/cache';
import { Discovery, DiscoveryModule, PartitionService } from '@thornbill/discovery';
import { Jobs, Lifecycle, Logger, Metrics, Outages, Self, Settings } from '@thornbill/runtime';
import { OwnedPartitions } from './consuming/owned-partitions.js';
import { Heartbeats } from './heartbeats.js';
import { InMemoryQueue } from './in-memory/in-memory-queue.js';
import { Journal } from './in-memory/journal.js';
import { ServiceBus } from './service-bus.js';
import { backlogBoundOf, Queue } from './queue.js';
import { Topics } from './topics.js';
import { UsageCounter } from './usage-counter.js';

/** Messages that wait for longer outlive the young heap, which costs more than reading them back. */
const IN_MEMORY_BACKLOG_BYTES = 4 * 1024 * 1024;

async function createQueue(
  settings: Settings,
  lifecycle: Lifecycle,
  jobs: Jobs,
  metrics: Metrics,
  self: Self,
  logger: Logger,
  outages: Outages,
  discovery: Discovery,
  journal?: Journal,
): Promise<Queue> {
  if (settings.TB_QUEUE_TYPE === 'kafka') {
    const { addKafkaQueue } = await import('./kafka/add-kafka-queue.js');
    return addKafkaQueue({ settings, self, logger, metrics, outages }, lifecycle, jobs, discovery);
  }
  if (journal === undefined)
    throw new Error('This app supplies no journal for the in-memory queue');
  const queue = new InMemoryQueue(journal, metrics, {
    maxBacklog: backlogBoundOf(settings),
    memoryBytes: IN_MEMORY_BACKLOG_BYTES,
    onFailure: (error) => lifecycle.failed.emit(error),
  });
  lifecycle.add('connections', { start: () => queue.open(), stop: () => queue.close() });
  return queue;
}

@Global()
@Module({
  imports: [CacheModule, DiscoveryModule],
  providers: [
    {
      provide: Queue,
      useFactory: createQueue,
      inject: [
        Settings,
        Lifecycle,
        Jobs,
        Metrics,
        Self,
        Logger,
        Outages,
        Discovery,
        { token: Journal, optional: true },
      ],
    },
    Heartbeats,
    ServiceBus,
    OwnedPartitions,
    Topics,
    UsageCounter,
  ],
  exports: [Queue, Heartbeats, ServiceBus, OwnedPartitions, Topics, UsageCounter],
})
export class QueueModule {
  constructor(jobs: Jobs, partitions: PartitionService, topics: Topics) {
    jobs.useOwnership({
      clusterQueue: topics.coreQueue,
      watch: (queue, listener) => partitions.watch(queue, listener),
    });
  }
}
