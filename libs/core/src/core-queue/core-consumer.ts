import { Injectable } from '@nestjs/common';
import { Database } from '@thornbill/database';
import { DeadLetterService, EventService } from '@thornbill/entities';
import { type CoreMessage, coreMessageCodec } from '@thornbill/messages';
import {
  type OwnedPartition,
  OwnedPartitions,
  type PartitionHandler,
  Topics,
} from '@thornbill/queue';
import { Lifecycle, type Log, Logger, retry, throttledWarning } from '@thornbill/runtime';
import { AttributeStore, TimeSeriesStore } from '@thornbill/telemetry';

/** Does the work of the `tb_core` partitions that this process owns. */
@Injectable()
export class CoreConsumer {
  private readonly warn: Log;
  /** Purges take turns, so that deleting a large tenant holds one connection and not all. */
  private purging: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly database: Database,
    private readonly series: TimeSeriesStore,
    private readonly attributes: AttributeStore,
    private readonly events: EventService,
    private readonly deadLetters: DeadLetterService,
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

  private async handlerFor(partition: OwnedPartition): Promise<PartitionHandler<CoreMessage>> {
    const deadLetters = await this.deadLetters.writerFor(partition);
    let isOpen = true;
    const goesOn = (err: unknown): boolean => {
      if (isOpen) this.warn({ err, topic: partition.name }, 'A purge failed, and is tried again');
      return isOpen;
    };
    return {
      handle: ({ message, undecodable, offset }, settle) => {
        if (message === undefined) {
          deadLetters.addUndecodable(offset, undecodable, settle);
          return;
        }
        this.purging = this.purging
          .then(async () => {
            if (!isOpen) return;
            await retry(() => this.database.patiently(() => this.purge(message)), goesOn);
            settle();
          })
          // The partition was given up, and the purge is its next owner's.
          .catch(() => undefined);
      },
      close: () => {
        isOpen = false;
      },
    };
  }

  private async purge({ tenantId, entityId }: CoreMessage): Promise<void> {
    for (const store of [this.series, this.attributes, this.events]) {
      await store.purge({ tenantId, entityId: entityId.id });
      if (entityId.entityType === 'TENANT') await store.purgeTenant(tenantId);
    }
  }
}
