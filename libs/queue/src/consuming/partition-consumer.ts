import { NewerRecordError } from '@thornbill/messages';
import { type Logger, Mutex, Signal, withTimeout } from '@thornbill/runtime';
import type { PartitionReader, Queue, QueueRecord, Topic } from '../queue.js';
import { CommitWindow, type WindowLimits } from './commit-window.js';

export interface PartitionHandler<Message> {
  /** Calls `settle` once everything that the record caused is durable. Must not throw. */
  handle(record: QueueRecord<Message>, settle: () => void): void;
  /** No more records come. It has a few seconds to finish, or to put aside, what it has. */
  drain?(): Promise<void>;
  /** The partition has been given up. What is still unsettled is the next owner's. */
  close?(): void;
}

const LIMITS: WindowLimits = {
  maxInFlight: 4000,
  maxInFlightBytes: 16 * 1024 * 1024,
  maxUncommitted: 500_000,
};
/** No message waits for a commit: this only sets how much a crash replays. Partitions keep one beat, to share a write. */
const COMMIT_PAUSE_MS = 500;
const DRAIN_TIMEOUT_MS = 5000;

/** Feeds one partition to a handler through a bounded window, and commits what has settled. */
export class PartitionConsumer<Message> {
  private readonly window = new CommitWindow(LIMITS, () => this.onSettled());
  private readonly progressed = new Signal();
  private readonly commits = new Mutex();
  private reader: PartitionReader | undefined;
  private committed: number | undefined;
  private commitTimer: NodeJS.Timeout | undefined;
  private stopping = false;

  constructor(
    private readonly topic: Topic<Message>,
    private readonly handler: PartitionHandler<Message>,
    private readonly logger: Logger,
  ) {}

  async start(queue: Queue): Promise<void> {
    this.reader = await queue.read(this.topic, (records) => this.feed(records));
  }

  /** Drains what is in flight, commits, and hands the partition over. */
  async stop(): Promise<void> {
    this.stopping = true;
    clearTimeout(this.commitTimer);
    const drained = Promise.all([
      this.handler.drain?.(),
      this.progressed.until(() => this.window.inFlight === 0),
    ]);
    await withTimeout(drained, DRAIN_TIMEOUT_MS, 'Draining').catch(this.warnOfReplay);
    this.handler.close?.();
    await withTimeout(this.commit(), DRAIN_TIMEOUT_MS, 'Committing').catch(this.warnOfReplay);
    const { reader } = this;
    this.reader = undefined;
    this.progressed.emit();
    await reader?.close();
  }

  private async feed(records: readonly QueueRecord<Message>[]): Promise<void> {
    const mayFeed = (): boolean => !this.stopping && this.window.hasRoom;
    for (const record of records) {
      if (!mayFeed()) await this.progressed.until(() => mayFeed() || this.reader === undefined);
      if (this.stopping) return;
      if (record.undecodable?.error instanceof NewerRecordError)
        return this.leaveForNewerService(record.undecodable.error);
      this.handler.handle(record, this.window.admit(record.offset, record.size));
    }
  }

  /** What follows the record waits too, to keep its order. */
  private leaveForNewerService({ message: reason }: Error): Promise<void> {
    this.logger.warn({ reason, topic: this.topic.name }, 'A partition waits for a newer service');
    return this.progressed.until(() => this.reader === undefined);
  }

  private onSettled(): void {
    this.progressed.emit();
    this.commitLater();
  }

  private commitLater(): void {
    if (this.stopping || this.commitTimer !== undefined) return;
    this.commitTimer = setTimeout(
      () => {
        void this.commit().then(() => {
          this.commitTimer = undefined;
          if (this.window.committable !== this.committed) this.commitLater();
        });
      },
      COMMIT_PAUSE_MS - (Date.now() % COMMIT_PAUSE_MS),
    );
  }

  private commit(): Promise<void> {
    return this.commits
      .run(async () => {
        const offset = this.window.committable;
        if (offset === undefined || offset === this.committed) return;
        await this.reader?.commit(offset);
        this.committed = offset;
      })
      .catch(this.warnOfReplay);
  }

  private readonly warnOfReplay = (err: unknown): void => {
    this.logger.warn(
      { err, topic: this.topic.name },
      'Not committed: some messages may be delivered again',
    );
  };
}
