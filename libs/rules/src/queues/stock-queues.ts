import { MAIN_QUEUE } from '@thornbill/model';
import type { ProcessingStrategy, QueueSettings } from '@thornbill/entities';

const shared = {
  pollInterval: 25,
  partitions: 10,
  consumerPerPartition: true,
  packProcessingTimeout: 60_000,
  additionalInfo: null,
};

function processing(
  type: ProcessingStrategy['type'],
  retries: number,
  pauseSeconds: number,
): ProcessingStrategy {
  return {
    type,
    retries,
    failurePercentage: 0,
    pauseBetweenRetries: pauseSeconds,
    maxPauseBetweenRetries: pauseSeconds,
  };
}

export const STOCK_QUEUES: readonly QueueSettings[] = [
  {
    ...shared,
    name: MAIN_QUEUE,
    topic: 'tb_rule_engine.main',
    submitStrategy: { type: 'BURST', batchSize: 1000 },
    processingStrategy: processing('SKIP_ALL_FAILURES', 3, 3),
  },
  {
    ...shared,
    name: 'HighPriority',
    topic: 'tb_rule_engine.hp',
    submitStrategy: { type: 'BURST', batchSize: 100 },
    processingStrategy: processing('RETRY_FAILED_AND_TIMED_OUT', 0, 5),
  },
  {
    ...shared,
    name: 'SequentialByOriginator',
    topic: 'tb_rule_engine.sq',
    submitStrategy: { type: 'SEQUENTIAL_BY_ORIGINATOR', batchSize: 100 },
    processingStrategy: processing('RETRY_FAILED_AND_TIMED_OUT', 3, 5),
  },
];
