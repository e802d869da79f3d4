import { type Log, Signal } from '@thornbill/runtime';
import { isUnknownTopic } from './errors.js';
import { offsetAfter, PACK_SIZE, recordOffsetOf, unpack } from './packs.js';
import type { PartitionLogs } from './partition-logs.js';

const TICK_MS = 250;
const SAMPLE_AGE_MS = 5000;
const SAMPLE_BYTES = 64 * 1024;
/** Places in a long backlog at which the size of its packs is looked at. */
const SAMPLE_POINTS = 4;

interface Watched {
  isFull: boolean;
  sampledAt: number;
  sentSince: number;
}

/** Counts uncommitted messages, and keeps watch on the partitions that this process writes to. */
export class Backlogs {
  private readonly watched = new Map<string, Watched>();
  private readonly sampled = new Signal();
  private timer: NodeJS.Timeout | undefined;
  private isClosed = false;

  constructor(
    private readonly logs: PartitionLogs,
    private readonly maxBacklog: number,
    private readonly warn: Log,
  ) {}

  noteSend(topic: string): void {
    const watched = this.watched.get(topic);
    if (watched !== undefined) watched.sentSince++;
    else this.watched.set(topic, { isFull: false, sampledAt: -Infinity, sentSince: 1 });
    this.sampleSoon();
  }

  hasRoom(topic: string): boolean {
    return this.watched.get(topic)?.isFull !== true;
  }

  whenRoom(topic: string): Promise<void> {
    return this.sampled.until(() => this.hasRoom(topic));
  }

  /**
   * Exact for a short backlog, and estimated from samples of a long one. A backlog that cannot
   * reach `ofInterest` messages counts as none.
   */
  async count(topic: string, ofInterest = 1): Promise<number> {
    try {
      const committed = await this.logs.committed(topic);
      const end = await this.logs.edge(topic, 'end');
      if (end * PACK_SIZE - committed < ofInterest) return 0;
      const start = await this.logs.edge(topic, 'start');
      return await this.countBetween(topic, Math.max(committed, start * PACK_SIZE), end);
    } catch (error) {
      if (isUnknownTopic(error)) return 0;
      throw error;
    }
  }

  close(): void {
    this.isClosed = true;
    clearTimeout(this.timer);
  }

  private async countBetween(topic: string, from: number, end: number): Promise<number> {
    let total = 0;
    let offset = recordOffsetOf(from);
    for (let points = SAMPLE_POINTS; offset < end; points--) {
      const { fetched } = await this.logs.peek(topic, offset, SAMPLE_BYTES);
      if (fetched === undefined) break;
      const messages = fetched.records.reduce(
        (sum, record) => sum + Math.min(unpack(record).length, offsetAfter(record) - from),
        0,
      );
      const seen = fetched.next - offset;
      const stretch = Math.max(seen, Math.ceil((end - offset) / points));
      total += (messages * stretch) / seen;
      offset += stretch;
    }
    return Math.round(total);
  }

  private sampleSoon(): void {
    if (this.timer !== undefined || this.isClosed) return;
    this.timer = setTimeout(() => {
      void this.sampleDue().then(() => {
        this.timer = undefined;
        if (this.watched.size > 0) this.sampleSoon();
      });
    }, TICK_MS);
  }

  private async sampleDue(): Promise<void> {
    for (const [topic, watched] of this.watched) {
      const isOld = performance.now() - watched.sampledAt > SAMPLE_AGE_MS;
      if (!isOld && !watched.isFull && watched.sentSince < this.maxBacklog / 10) continue;
      if (!watched.isFull && watched.sentSince === 0) {
        this.watched.delete(topic);
        continue;
      }
      try {
        const sent = watched.sentSince;
        watched.isFull = (await this.count(topic, this.maxBacklog)) >= this.maxBacklog;
        watched.sentSince -= sent;
        watched.sampledAt = performance.now();
        this.sampled.emit();
      } catch (err) {
        if (!this.isClosed) this.warn({ err, topic }, 'A backlog could not be measured');
      }
    }
  }
}
