import { Injectable } from '@nestjs/common';
import { Outbox } from '@thornbill/database';
import { ReplayRetention } from '@thornbill/entity-state';
import { partitionNames, type PartitionOffsets, Queue } from '@thornbill/queue';
import { Jobs } from '@thornbill/runtime';
import { ClusterQueues } from '../cluster/cluster-queues.js';
import { TombstoneRetention } from '../storage/tombstone-retention.js';

const PERIOD_MS = 30_000;

interface RoundStart {
  readonly round: number;
  readonly offsets: ReadonlyMap<string, PartitionOffsets>;
  readonly outboxId: number;
}

/** Ends a round of `ReplayRetention` once every queue, and the outbox, has passed on all that it held at its start. */
@Injectable()
export class ReplayRounds {
  private start: RoundStart | undefined;

  constructor(
    private readonly retention: ReplayRetention,
    private readonly queues: ClusterQueues,
    private readonly broker: Queue,
    private readonly outbox: Outbox,
    private readonly tombstones: TombstoneRetention,
    jobs: Jobs,
  ) {
    jobs.add({
      name: 'replay rounds',
      periodMs: PERIOD_MS,
      scope: 'cluster',
      run: () => this.run(),
    });
  }

  async run(): Promise<void> {
    const { start } = this;
    if (start !== undefined) {
      if (!(await this.hasPassed(start))) return;
      await this.retention.endRound(start.round, ['dead_letter']);
      await this.tombstones.onRoundEnded(start.round);
    }
    const round = await this.retention.currentRound();
    const { lastId: outboxId } = await this.outbox.span();
    const offsets = await this.broker.offsets((await this.queues.all()).flatMap(partitionNames));
    this.start = { round, outboxId, offsets };
  }

  private async hasPassed({ offsets, outboxId }: RoundStart): Promise<boolean> {
    const now = await this.broker.offsets([...offsets.keys()]);
    const isCommitted = [...now].every(
      // A topic that was made anew ends below its old end.
      ([name, { committed, end }]) => committed >= Math.min(end, offsets.get(name)?.end ?? 0),
    );
    return isCommitted && (await this.outbox.span()).firstId > outboxId;
  }
}
