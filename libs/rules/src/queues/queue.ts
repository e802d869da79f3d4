import {
  type AccessRule,
  type Entity,
  type EntityKind,
  entityTable,
  type ProcessingStrategy,
  type QueueSettings,
  type SubmitStrategy,
} from '@thornbill/entities';
import type { Uuid } from '@thornbill/model';
import { IsNull, MoreThan } from 'typeorm';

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

const access: AccessRule<StoredQueue> = {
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
};

export const queueKind = {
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
  references: { tenantId: 'TENANT' },
  customer: 'none',
  deletion: 'manual',
  access,
  nameProperty: 'name',
  queryFields: ['additionalInfo'],
  searched: ['name'],
  tenantOf: ({ tenantId }) => tenantId,
  json: ({ version, consumedPartitions, existingPartitions, shrunkTime, ...typed }) => typed,
} satisfies EntityKind<StoredQueue>;

export function fullTopicOf({ topic, tenantId }: StoredQueue): string {
  return tenantId === null ? topic : `${topic}.isolated.${tenantId}`;
}
