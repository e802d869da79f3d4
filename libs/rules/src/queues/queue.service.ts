import { Injectable } from '@nestjs/common';
import type { Transaction } from '@thornbill/database';
import {
  AccessDeniedError,
  EntityService,
  lockQueueAssignment,
  NotFoundError,
  type Page,
  type PageLink,
  Persistence,
  type QueueAssignment,
  type QueueSettings,
  requireSystem,
  type Scope,
  systemScope,
  tenantCacheKeys,
} from '@thornbill/entities';
import { BadInputError, MAIN_QUEUE, type Uuid } from '@thornbill/model';
import { expiryTime } from '@thornbill/runtime';
import { isDeepStrictEqual } from 'node:util';
import { IsNull, MoreThan, Raw } from 'typeorm';
import { fullTopicOf, type QueueDefinition, queueKind, type StoredQueue } from './queue.js';
import { queuesInUse } from './queue-routes.js';
import { STOCK_QUEUES } from './stock-queues.js';

const RESERVED_TOPICS = /^(tb_core|tb_transport|tb_usage_stats|js_e)|\.(isolated|notifications)\b/;
const ASSIGNMENT = systemScope('queue assignment');

@Injectable()
export class QueueService extends EntityService<StoredQueue> implements QueueAssignment {
  constructor(persistence: Persistence) {
    super(queueKind, persistence);
  }

  /** Every queue that must be read, retired ones included. */
  async consumed(scope: Scope): Promise<QueueDefinition[]> {
    requireSystem(scope);
    return (await this.list(scope, { consumedPartitions: MoreThan(0) })).map((queue) => ({
      id: queue.id,
      name: queue.name,
      topic: fullTopicOf(queue),
      partitions: queue.consumedPartitions,
      tenantId: queue.tenantId ?? undefined,
      packProcessingTimeout: queue.packProcessingTimeout,
      submitStrategy: queue.submitStrategy,
      processingStrategy: queue.processingStrategy,
    }));
  }

  async getByName(scope: Scope, name: string): Promise<StoredQueue> {
    const queue = (await queuesInUse(this.database, scope)).find((each) => each.name === name);
    if (queue === undefined) throw new NotFoundError();
    return queue;
  }

  /** An isolated tenant's own queues, and for anyone else the system's. */
  async pageInUse(scope: Scope, link: PageLink): Promise<Page<StoredQueue>> {
    const [first] = await queuesInUse(this.database, scope);
    return this.page(scope, link, { tenantId: first?.tenantId ?? IsNull() });
  }

  /** Creates or changes one of the system's queues. Its name and topic never change. */
  saveSystemQueue(scope: Scope, id: Uuid | null, settings: QueueSettings): Promise<StoredQueue> {
    return this.changeSystemQueues(scope, id, async (transaction, others, old) => {
      const { name, topic } = settings;
      if (old && (old.name !== name || old.topic !== topic))
        throw new BadInputError("A queue's name and topic cannot be changed");
      if (others.some((other) => other.name === name || other.topic === topic))
        throw new BadInputError('A queue with such name or topic already exists!');
      if (RESERVED_TOPICS.test(topic))
        throw new BadInputError(`The topic ${topic} is the platform's own`);
      await this.assign(transaction, null, [...others, settings]);
      return this.within(transaction).getBy(ASSIGNMENT, { tenantId: IsNull(), topic });
    });
  }

  /** Nothing more is sent to it. It is removed once it is drained. */
  retireSystemQueue(scope: Scope, id: Uuid): Promise<void> {
    return this.changeSystemQueues(scope, id, (transaction, others) => {
      if (!others.some(({ name }) => name === MAIN_QUEUE))
        throw new BadInputError(`The ${MAIN_QUEUE} queue cannot be deleted`);
      return this.assign(transaction, null, others);
    });
  }

  installDefaults(transaction: Transaction): Promise<void> {
    return this.assign(transaction, null, STOCK_QUEUES);
  }

  /** Makes these the queues of a tenant, or of the system, and retires its others. */
  async assign(
    transaction: Transaction,
    tenantId: Uuid | null,
    wanted: readonly QueueSettings[],
  ): Promise<void> {
    const stored = await this.within(transaction).list(ASSIGNMENT, {
      tenantId: tenantId ?? IsNull(),
    });
    for (const old of stored) {
      if (wanted.some(({ topic }) => topic === old.topic)) continue;
      await this.configure(transaction, tenantId, old, { ...old, partitions: 0 });
    }
    for (const settings of wanted) {
      const old = stored.find(({ topic }) => topic === settings.topic);
      await this.configure(transaction, tenantId, old, settings);
    }
  }

  /** Queues with partitions that nothing new is sent to. */
  shrunk(scope: Scope): Promise<StoredQueue[]> {
    requireSystem(scope);
    return this.list(scope, { existingPartitions: Raw((column) => `${column} > partitions`) });
  }

  /** Ends the reading of retired partitions. Fails if the queue has changed since it was read. */
  async markDrained(scope: Scope, queue: StoredQueue): Promise<void> {
    await this.database.transaction(async (transaction) => {
      await lockQueueAssignment(transaction);
      await this.amend(transaction, scope, queue, { consumedPartitions: queue.partitions });
    });
  }

  /** The broker no longer has the partitions that were drained. */
  async markRemoved(scope: Scope, queue: StoredQueue): Promise<void> {
    const { id, consumedPartitions: existingPartitions } = queue;
    await this.database.transaction(async (transaction) => {
      await lockQueueAssignment(transaction);
      if (existingPartitions === 0) await this.remove(transaction, scope, id);
      else await this.amend(transaction, scope, { id }, { existingPartitions });
    });
  }

  protected override async cacheKeysOf(
    transaction: Transaction,
    { tenantId }: StoredQueue,
  ): Promise<string[]> {
    if (tenantId !== null) return tenantCacheKeys(tenantId);
    const tenants = await transaction.query<{ id: Uuid }>('SELECT id FROM tenant');
    return tenants.flatMap(({ id }) => tenantCacheKeys(id));
  }

  private changeSystemQueues<Result>(
    scope: Scope,
    id: Uuid | null,
    change: (
      transaction: Transaction,
      others: StoredQueue[],
      old: StoredQueue | undefined,
    ) => Promise<Result>,
  ): Promise<Result> {
    if (scope.kind !== 'sysadmin') throw new AccessDeniedError();
    return this.database.transaction(async (transaction) => {
      await lockQueueAssignment(transaction);
      const queues = await this.within(transaction).list(ASSIGNMENT, {
        tenantId: IsNull(),
        partitions: MoreThan(0),
      });
      const old = queues.find((queue) => queue.id === id);
      if (id !== null && old === undefined) throw new NotFoundError();
      return change(
        transaction,
        queues.filter((queue) => queue !== old),
        old,
      );
    });
  }

  private async configure(
    transaction: Transaction,
    tenantId: Uuid | null,
    old: StoredQueue | undefined,
    settings: QueueSettings,
  ): Promise<void> {
    if (old && isDeepStrictEqual({ ...old, ...settings }, { ...old })) return;
    const { partitions } = settings;
    if (old && old.consumedPartitions < Math.min(partitions, old.existingPartitions)) {
      throw new BadInputError(
        `Former partitions of queue ${old.name} are being removed. Try again in a minute`,
      );
    }
    await this.write(transaction, ASSIGNMENT, { id: old?.id }, () => ({
      ...settings,
      tenantId,
      consumedPartitions: Math.max(partitions, old?.consumedPartitions ?? 0),
      existingPartitions: Math.max(partitions, old?.existingPartitions ?? 0),
      shrunkTime: old && partitions >= old.partitions ? old.shrunkTime : expiryTime(),
    }));
  }
}
