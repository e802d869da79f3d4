import { toError } from '@thornbill/model';
import { type Done, GroupCommit, type Metrics, whenDone } from '@thornbill/runtime';
import {
  type BacklogSize,
  encodeMessage,
  type PartitionOffsets,
  type PartitionReader,
  Queue,
  rawCodec,
  reaches,
  type RecordSink,
  type Consumer,
  type Topic,
} from '../queue.js';
import type { Journal, JournalPosition } from './journal.js';
import { JournalledPartition, type MemoryBudget } from './journalled-partition.js';

export interface InMemoryQueueOptions {
  readonly maxBacklog: BacklogSize;
  /** Encoded bytes of backlog kept in memory. The rest is read back from the journal. */
  readonly memoryBytes: number;
  /** The journal can no longer be trusted. */
  readonly onFailure: (error: Error) => void;
}

interface Append {
  readonly topic: string;
  readonly message: unknown;
  readonly isRaw: boolean;
  readonly bytes: Uint8Array;
}

const MAX_BATCH_BYTES = 1024 * 1024;

/** The monolith's queue: a message is written to the journal, then handed over in memory. */
export class InMemoryQueue extends Queue {
  private readonly partitions = new Map<string, JournalledPartition>();
  private readonly listeners = new Map<string, ((message: never) => void)[]>();
  private readonly budget: MemoryBudget;
  private readonly appends = new GroupCommit<Append>({
    maxWeight: MAX_BATCH_BYTES,
    weigh: ({ bytes }) => bytes.length,
    // Devices wait for this write, so it gathers only briefly.
    gathering: { fromItems: 6, enoughItems: 128, quietMs: 1, longestMs: 3 },
    write: (batch) => this.append(batch),
  });
  private readonly commits = new GroupCommit<[topic: string, offset: number]>({
    maxWeight: Infinity,
    write: async (offsets) => {
      await this.journal.commit(new Map(offsets));
      for (const [name, offset] of offsets) this.partition(name).durablyCommitted = offset;
    },
  });

  constructor(
    private readonly journal: Journal,
    private readonly metrics: Metrics,
    private readonly options: InMemoryQueueOptions,
  ) {
    super();
    this.budget = { bytes: options.memoryBytes };
  }

  async open(): Promise<void> {
    for (const [name, position] of await this.journal.open()) this.addPartition(name, position);
  }

  async close(): Promise<void> {
    await Promise.all([this.appends.idle(), this.commits.idle()]);
  }

  send<Message>(topic: Topic<Message>, message: Message, done: Done): void {
    if (topic.kind !== 'partition') {
      queueMicrotask(() => {
        this.listeners.get(topic.name)?.[0]?.(message as never);
        done();
      });
      return;
    }
    const bytes = encodeMessage(topic, message);
    if (bytes instanceof Error) done(bytes);
    else
      this.appends.add(
        { topic: topic.name, message, isRaw: topic.codec === rawCodec, bytes },
        done,
      );
  }

  hasRoom(topicName: string): boolean {
    return !reaches(this.partition(topicName).backlog, this.options.maxBacklog);
  }

  whenRoom(topicName: string): Promise<void> {
    return this.partition(topicName).changed.until(() => this.hasRoom(topicName));
  }

  read<Message>(topic: Topic<Message>, sink: RecordSink<Message>): Promise<PartitionReader> {
    const closed = new AbortController();
    setImmediate(() => {
      if (closed.signal.aborted) return;
      this.partition(topic.name)
        .deliver(topic, sink, closed.signal)
        .catch((error: unknown) => {
          if (!closed.signal.aborted) this.options.onFailure(toError(error));
        });
    });
    return Promise.resolve({
      commit: (nextOffset) => this.commit(topic.name, nextOffset),
      close: () => {
        closed.abort();
        return Promise.resolve();
      },
    });
  }

  listen<Message>(
    { name }: Topic<Message>,
    listener: (message: Message) => void,
  ): Promise<Consumer> {
    this.listeners.set(name, [...(this.listeners.get(name) ?? []), listener]);
    const close = (): Promise<void> => {
      this.listeners.set(name, this.listeners.get(name)?.filter((each) => each !== listener) ?? []);
      return Promise.resolve();
    };
    return Promise.resolve({ close });
  }

  backlog(topicNames: readonly string[]): Promise<Map<string, number>> {
    return Promise.resolve(
      new Map(topicNames.map((name) => [name, this.partitions.get(name)?.backlog.messages ?? 0])),
    );
  }

  offsets(topicNames: readonly string[]): Promise<Map<string, PartitionOffsets>> {
    const offsetsOf = (name: string): PartitionOffsets => {
      const { durablyCommitted = 0, end = 0 } = this.partitions.get(name) ?? {};
      return { committed: durablyCommitted, end };
    };
    return Promise.resolve(new Map(topicNames.map((name) => [name, offsetsOf(name)])));
  }

  async remove(topicNames: readonly string[]): Promise<void> {
    await Promise.all(topicNames.map((name) => this.commit(name, this.partition(name).end)));
  }

  private async append(batch: Append[]): Promise<void> {
    this.metrics.recordBatch('journal', batch.length);
    const byTopic = new Map<string, Append[]>();
    for (const append of batch) {
      const appends = byTopic.get(append.topic);
      if (appends === undefined) byTopic.set(append.topic, [append]);
      else appends.push(append);
    }
    await this.journal
      .append(
        Array.from(byTopic, ([topic, appends]) => ({
          topic,
          firstOffset: this.partition(topic).end,
          records: appends.map(({ bytes }) => bytes),
        })),
      )
      .catch((error: unknown) => {
        this.options.onFailure(toError(error));
        throw error;
      });
    for (const [topic, appends] of byTopic) {
      const partition = this.partition(topic);
      partition.appended(
        appends.map(({ message, bytes }, index) => ({
          offset: partition.end + index,
          size: bytes.length,
          message,
        })),
        !appends.some(({ isRaw }) => isRaw),
      );
    }
  }

  private commit(topicName: string, nextOffset: number): Promise<void> {
    const partition = this.partition(topicName);
    // In memory first: a new reader must never ask for rows that this commit is about to free.
    partition.commit(nextOffset);
    return whenDone((done) => this.commits.add([topicName, partition.committed], done));
  }

  private partition(name: string): JournalledPartition {
    return this.partitions.get(name) ?? this.addPartition(name, { committed: 0, end: 0, bytes: 0 });
  }

  private addPartition(name: string, position: JournalPosition): JournalledPartition {
    const partition = new JournalledPartition(this.journal, this.budget, position);
    this.partitions.set(name, partition);
    return partition;
  }
}
