import type { Uuid } from '@thornbill/model';
import { IsNull, MoreThan } from 'typeorm';
import type { EntityKind } from '../common/entity-kind.js';
import { type Document, type Entity, entityTable } from '../common/table.js';

export const SUBMIT_STRATEGIES = [
  'BURST',
  'BATCH',
  'SEQUENTIAL_BY_ORIGINATOR',
  'SEQUENTIAL_BY_TENANT',
  'SEQUENTIAL',
] as const;

export const PROCESSING_STRATEGIES = [
  'SKIP_ALL_FAILURES',
  'SKIP_ALL_FAILURES_AND_TIMED_OUT',
  'RETRY_ALL',
  'RETRY_FAILED',
  'RETRY_TIMED_OUT',
  'RETRY_FAILED_AND_TIMED_OUT',
] as const;

export interface SubmitStrategy {
  readonly type: (typeof SUBMIT_STRATEGIES)[number];
  readonly batchSize: number;
}

export interface ProcessingStrategy {
  readonly type: (typeof PROCESSING_STRATEGIES)[number];
  /** 0 is without end. */
  readonly retries: number;
  readonly failurePercentage: number;
  /** In seconds, as is the next. */
  readonly pauseBetweenRetries: number;
  readonly maxPauseBetweenRetries: number;
}

export interface QueueSettings {
  readonly name: string;
  readonly topic: string;
  readonly pollInterval: number;
  readonly partitions: number;
  readonly consumerPerPartition: boolean;
  readonly packProcessingTimeout: number;
  readonly submitStrategy: SubmitStrategy;
  readonly processingStrategy: ProcessingStrategy;
  readonly additionalInfo: Document | null;
}

/** Producers use `partitions`, which is 0 once the queue is retired. */
export interface StoredQueue extends Entity, QueueSettings {
  readonly tenantId: Uuid | null;
  /** Consumers read this many: more than `partitions` while retired ones may hold messages. */
  readonly consumedPartitions: number;
  /** This many exist in the broker: more than are consumed while drained ones await removal. */
  readonly existingPartitions: number;
  /** When `partitions` last fell. */
  readonly shrunkTime: number;
}

/** What a consumer needs to know of a queue. */
export interface QueueDefinition {
  readonly id: Uuid;
  readonly name: string;
  /** With the suffix of an isolated tenant's own. */
  readonly topic: string;
  /** The most that may still hold messages. */
  readonly partitions: number;
  readonly tenantId: Uuid | undefined;
  readonly packProcessingTimeout: number;
  readonly submitStrategy: SubmitStrategy;
  readonly processingStrategy: ProcessingStrategy;
}

export const queueKind: EntityKind<StoredQueue> = {
  type: 'QUEUE',
  label: 'Queue',
  table: entityTable<StoredQueue>('queue', {
    tenantId: 'uuid',
    name: 'text',
    topic: 'text',
    pollInterval: 'int',
    partitions: 'int',
    consumerPerPartition: 'boolean',
    packProcessingTimeout: 'int',
    submitStrategy: 'json',
    processingStrategy: 'json',
    additionalInfo: 'json',
    consumedPartitions: 'int',
    existingPartitions: 'int',
    shrunkTime: 'bigint',
  }),
  access: {
    permits: (scope, operation, { tenantId }) =>
      scope.kind === 'sysadmin'
        ? tenantId === null
        : scope.kind === 'tenant' &&
          operation === 'read' &&
          (tenantId === null || tenantId === scope.tenantId),
    listable: (scope) =>
      scope.kind === 'customer'
        ? []
        : [IsNull(), ...(scope.kind === 'tenant' ? [scope.tenantId] : [])].map((tenantId) => ({
            tenantId,
            partitions: MoreThan(0),
          })),
  },
  nameProperty: 'name',
  searched: ['name'],
  tenantOf: ({ tenantId }) => tenantId,
};

export function fullTopicOf({ topic, tenantId }: StoredQueue): string {
  return tenantId === null ? topic : `${topic}.isolated.${tenantId}`;
}
