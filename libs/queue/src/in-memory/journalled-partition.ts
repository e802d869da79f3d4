import { Fifo, Signal } from '@thornbill/runtime';
import {
  type BacklogSize,
  decodeRecord,
  type QueueRecord,
  type RecordSink,
  type Topic,
} from '../queue.js';
import { BacklogBytes } from './backlog-bytes.js';
import type { Journal, JournalPosition } from './journal.js';

/** Shared by all partitions: how many more encoded bytes may wait in memory. */
export interface MemoryBudget {
  bytes: number;
}

interface HeldBatch {
  readonly firstOffset: number;
  readonly records: readonly QueueRecord<unknown>[];
  readonly bytes: number;
}

/** One partition of the in-memory queue. It reads the journal only for what memory does not hold. */
export class JournalledPartition {
  committed: number;
  /** How much of `committed` the journal has recorded. */
  durablyCommitted: number;
  end: number;
  readonly changed = new Signal();
  private readonly held = new Fifo<HeldBatch>();
  private readonly bytes = new BacklogBytes();
  private hasReader = false;

  constructor(
    private readonly journal: Journal,
    private readonly budget: MemoryBudget,
    position: JournalPosition,
  ) {
    this.committed = position.committed;
    this.durablyCommitted = position.committed;
    this.end = position.end;
    this.bytes.add(position.end - position.committed, position.bytes);
  }

  get backlog(): BacklogSize {
    return { messages: this.end - this.committed, bytes: this.bytes.total };
  }

  commit(nextOffset: number): void {
    this.bytes.removeOldest(nextOffset - this.committed);
    this.committed = Math.max(this.committed, nextOffset);
    this.changed.emit();
  }

  /** The records are in the journal, and start at `end`. Unless they are decoded, they are read back. */
  appended(records: readonly QueueRecord<unknown>[], areDecoded: boolean): void {
    const bytes = records.reduce((sum, { size }) => sum + size, 0);
    if (areDecoded && this.hasReader && bytes <= this.budget.bytes) {
      this.budget.bytes -= bytes;
      this.held.push({ firstOffset: this.end, records, bytes });
    }
    this.bytes.add(records.length, bytes);
    this.end += records.length;
    this.changed.emit();
  }

  /** Feeds the sink from the last commit until `signal` aborts. */
  async deliver<Message>(
    topic: Topic<Message>,
    sink: RecordSink<Message>,
    signal: AbortSignal,
  ): Promise<void> {
    const isClosed = (): boolean => signal.aborted;
    this.hasReader = true;
    signal.addEventListener('abort', () => this.dropReader());
    for (let next = this.committed; ;) {
      await this.changed.until(() => next < this.end || isClosed());
      if (isClosed()) return;
      // A topic's name fixes the type of its messages.
      const records =
        (this.takeHeld(next) as QueueRecord<Message>[] | undefined) ??
        (await this.readBack(topic, next));
      const last = records.at(-1);
      if (isClosed()) return;
      if (last === undefined) throw new Error(`The journal of ${topic.name} lacks offset ${next}`);
      next = last.offset + 1;
      await sink(records);
    }
  }

  private takeHeld(offset: number): readonly QueueRecord<unknown>[] | undefined {
    for (
      let batch = this.held.peek();
      batch && batch.firstOffset <= offset;
      batch = this.held.peek()
    ) {
      this.held.shift();
      this.budget.bytes += batch.bytes;
      if (batch.firstOffset === offset) return batch.records;
    }
    return undefined;
  }

  private async readBack<Message>(
    topic: Topic<Message>,
    offset: number,
  ): Promise<QueueRecord<Message>[]> {
    const batches = await this.journal.read(topic.name, offset);
    return batches
      .flatMap(({ firstOffset, records }) =>
        records.map((bytes, index) => decodeRecord(topic, firstOffset + index, bytes)),
      )
      .filter((record) => record.offset >= offset);
  }

  private dropReader(): void {
    this.hasReader = false;
    this.takeHeld(Infinity);
    this.changed.emit();
  }
}
