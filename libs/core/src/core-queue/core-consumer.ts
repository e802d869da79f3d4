import { Injectable } from '@nestjs/common';
import { FieldRouter } from '@thornbill/calculation';
import { ChangeFeed } from '@thornbill/change-feed';
import { Database } from '@thornbill/database';
import { TableCleaner } from '@thornbill/entities';
import { EntityStateTable } from '@thornbill/entity-state';
import { type CoreMessage, coreMessageCodec } from '@thornbill/messages';
import { toError } from '@thornbill/model';
import { LimitTriggers } from '@thornbill/notifications';
import {
  type OwnedPartition,
  OwnedPartitions,
  type PartitionHandler,
  Topics,
} from '@thornbill/queue';
import { DeadLetterService, type DeadLetterWriter, EventRecorder } from '@thornbill/rules';
import { Lifecycle, type Log, Logger, Mutex, retry, throttledWarning } from '@thornbill/runtime';
import { AttributeStore, TimeSeriesStore } from '@thornbill/telemetry';
import { DeviceActors } from '../device-actors/device-actors.js';
import { DeviceStates } from '../device-state/device-states.js';
import { CorePartition } from './core-partition.js';
import { refusedLetter } from './refused-letter.js';

/** Does the work of the `tb_core` partitions that this process owns. */
@Injectable()
export class CoreConsumer {
  private readonly warn: Log;
  /** One at a time, so that deleting a large tenant holds one connection and not all. */
  private readonly purges = new Mutex();

  constructor(
    private readonly series: TimeSeriesStore,
    private readonly attributes: AttributeStore,
    private readonly tables: TableCleaner,
    private readonly nodeStates: EntityStateTable,
    private readonly deadLetters: DeadLetterService,
    private readonly recorder: EventRecorder,
    private readonly actors: DeviceActors,
    private readonly states: DeviceStates,
    private readonly feed: ChangeFeed,
    private readonly fields: FieldRouter,
    private readonly limits: LimitTriggers,
    private readonly database: Database,
    logger: Logger,
    partitions: OwnedPartitions,
    topics: Topics,
    lifecycle: Lifecycle,
  ) {
    this.warn = throttledWarning(logger);
    lifecycle.add('consumers', {
      start: () =>
        partitions.follow(topics.coreQueue, coreMessageCodec, (partition) =>
          this.handlerFor(partition),
        ),
    });
  }

  private async handlerFor(owned: OwnedPartition): Promise<PartitionHandler<CoreMessage>> {
    const deadLetters = await this.deadLetters.writerFor(owned);
    const partition = new CorePartition(owned.name, deadLetters.fence, owned.index);
    this.states.adopt(partition);
    this.actors.adopt(partition);
    this.fields.onPartitionGained();
    partition.shortcut = this.feed.adopt(partition);
    return {
      handle: ({ message, undecodable, offset }, settle) => {
        if (message === undefined) deadLetters.addUndecodable(offset, undecodable, settle);
        else this.dispatch(partition, deadLetters, message, offset, settle);
      },
      close: () => {
        partition.isOpen = false;
        partition.shortcut?.close();
        this.actors.release(partition);
        this.states.release(partition);
      },
    };
  }

  private dispatch(
    partition: CorePartition,
    deadLetters: DeadLetterWriter,
    message: CoreMessage,
    offset: number,
    settle: () => void,
  ): void {
    const {
      tenantId,
      entityId: { id: deviceId },
      task,
    } = message;
    const failed = (what: string) => (error: unknown) => {
      const cause = new Error(`${what} failed: ${toError(error).message}`);
      deadLetters.addRecord(offset, coreMessageCodec.encode(message), cause, settle);
    };
    switch (task.kind) {
      case 'change':
        return void this.feed
          .deliver(task.change, partition)
          .then(settle, failed('A listener of the change feed'));
      case 'fieldTask':
        return void this.database
          .retrying(() => this.fields.onTask(message, task, partition))
          .then(settle, failed('A calculated field'));
      case 'feedMarker':
        partition.shortcut?.onMarker(task.id);
        return settle();
      case 'activityReport':
        return this.states.heard(partition, task, settle);
      case 'stateReport':
        return this.states.reported({ deviceId, partition }, tenantId, task, settle);
      case 'timeoutChanged':
        return this.states.reload(deviceId, settle);
      case 'deviceError':
        this.recorder.error(tenantId, deviceId, task.method, task.error);
        if (task.limitLevel) {
          const tenant = { entityType: 'TENANT', id: tenantId } as const;
          const level = task.limitLevel === 'TENANT' ? tenant : message.entityId;
          this.limits.rateLimited(tenantId, `TRANSPORT_MESSAGES_PER_${task.limitLevel}`, level);
        }
        return settle();
      case 'refusedPayload':
        return deadLetters.addRefused(refusedLetter(message, task), settle);
      case 'purgeEntity':
        return this.actors.tell({
          kind: 'task',
          tenantId,
          deviceId,
          partition,
          task,
          settle: () => this.enqueuePurge(partition, message, settle),
        });
      default:
        return this.actors.tell({ kind: 'task', tenantId, deviceId, partition, task, settle });
    }
  }

  private enqueuePurge(partition: CorePartition, message: CoreMessage, settle: () => void): void {
    const goesOn = (err: unknown): boolean => {
      if (partition.isOpen)
        this.warn({ err, topic: partition.name }, 'A purge failed, and is tried again');
      return partition.isOpen;
    };
    this.purges
      .run(async () => {
        if (!partition.isOpen) return;
        // Not `retryDuringOutage`, for which a job as long as this is an outage that stops every deadline.
        await retry(() => this.purge(message), goesOn);
        settle();
      })
      // The partition was given up, and the purge is its next owner's.
      .catch(() => undefined);
  }

  private async purge({ tenantId, entityId }: CoreMessage): Promise<void> {
    await this.states.whenSaved();
    await this.nodeStates.purge(entityId.id);
    for (const store of [this.series, this.attributes, this.tables]) {
      await store.purge({ tenantId, entityId: entityId.id });
      if (entityId.entityType === 'TENANT') await store.purgeTenant(tenantId);
    }
  }
}
