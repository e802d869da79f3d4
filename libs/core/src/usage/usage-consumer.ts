import { Injectable } from '@nestjs/common';
import { Database, isDataFault, isFencedOut } from '@thornbill/database';
import { type QueuedReport, systemScope, UsageService } from '@thornbill/entities';
import { type UsageReport, usageReportCodec } from '@thornbill/messages';
import {
  type OwnedPartition,
  OwnedPartitions,
  type PartitionHandler,
  Topics,
} from '@thornbill/queue';
import { DeadLetterService } from '@thornbill/rules';
import { GroupCommit, Lifecycle, Logger } from '@thornbill/runtime';
import { UsageWatch } from './usage-watch.js';

const USAGE = systemScope('usage counting');
const REPORTS_PER_WRITE = 500;

/** Adds up what services report of each tenant's usage. */
@Injectable()
export class UsageConsumer {
  constructor(
    private readonly database: Database,
    private readonly usage: UsageService,
    private readonly watch: UsageWatch,
    private readonly deadLetters: DeadLetterService,
    private readonly logger: Logger,
    partitions: OwnedPartitions,
    topics: Topics,
    lifecycle: Lifecycle,
  ) {
    lifecycle.add('consumers', {
      start: () =>
        partitions.follow(topics.usageQueue, usageReportCodec, (partition) => this.open(partition)),
    });
  }

  private async open(partition: OwnedPartition): Promise<PartitionHandler<UsageReport>> {
    const { name: topic, restart } = partition;
    const deadLetters = await this.deadLetters.writerFor(partition);
    const { fence } = deadLetters;
    // After a failure nothing more is written, or the stored offset would pass the failed reports.
    let failure: Error | undefined;
    const writes = new GroupCommit<QueuedReport>({
      maxWeight: REPORTS_PER_WRITE,
      isItemFault: isDataFault,
      write: (reports) =>
        failure
          ? Promise.reject(failure)
          : this.database.retryDuringOutage(() => this.usage.add(USAGE, fence, reports)),
    });
    return {
      handle: ({ message: report, undecodable, offset }, settle) => {
        const skip = (err: Error): void => {
          this.logger.error(
            { err, topic, offset },
            'Skipped a usage report that cannot be counted',
          );
          settle();
        };
        if (report === undefined) {
          deadLetters.addUndecodable(offset, undecodable, settle);
          return;
        }
        writes.add({ offset, report }, (err) => {
          if (err === undefined) {
            settle();
            this.watch.check(report.tenantId);
          } else if (isDataFault(err)) skip(err);
          else if (failure === undefined) {
            failure = err;
            if (!isFencedOut(err)) this.logger.error({ err, topic }, 'Counting usage failed');
            restart();
          }
        });
      },
    };
  }
}
