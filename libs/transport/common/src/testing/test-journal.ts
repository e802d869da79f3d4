import { Journal, type JournalBatch } from '@thornbill/queue';

/** Stands for the database. While it is stalled, no append returns. */
export class TestJournal extends Journal {
  private readonly batches: JournalBatch[] = [];
  private stalled: Promise<void> | undefined;
  /** Appends that have begun and not returned. */
  waiting = 0;
  isBroken = false;
  resume = () => {};

  stall() {
    this.stalled = new Promise((resolve) => (this.resume = resolve));
  }

  async open() {
    return new Map();
  }

  async append(batches: readonly JournalBatch[]) {
    this.waiting++;
    await this.stalled;
    this.waiting--;
    if (this.isBroken) throw new Error('The disk is gone');
    this.batches.push(...batches);
  }

  async read() {
    return [];
  }

  async commit() {}

  recordsOf(prefix: string) {
    return this.batches
      .filter(({ topic }) => topic.startsWith(prefix))
      .flatMap(({ topic, records }) => records.map((bytes) => ({ topic, bytes })));
  }
}
