import { MAX_MESSAGE_BYTES } from '@thornbill/messages';
import { type Log, Signal } from '@thornbill/runtime';
import { type BacklogSize, reaches } from '../queue.js';
import { isUnknownTopic } from './errors.js';
import { offsetAfter, PACK_SIZE, recordOffsetOf, unpack } from './packs.js';
import type { PartitionLogs } from './partition-logs.js';

const TICK_MS = 250;
const SAMPLE_AGE_MS = 5000;
const SAMPLE_BYTES = 64 * 1024;
/** Places in a long backlog at which the size of its packs is looked at. */
const SAMPLE_POINTS = 4;
const LONGEST_REST_MS = 2000;

const NONE: BacklogSize = { messages: 0, bytes: 0 };
const ANY: BacklogSize = { messages: 1, bytes: 1 };

interface Watched {
  isFull: boolean;
  sampledAt: number;
  /** Large messages make a sample costly, so a full partition is not sampled again before this. */
  restUntil: number;
  readonly sentSince: { messages: number; bytes: number };
}

/** Measures what is uncommitted, and keeps watch on the partitions that this process writes to. */
export class Backlogs {
  private readonly watched = new Map<string, Watched>();
  private readonly sampled = new Signal();
  private timer: NodeJS.Timeout | undefined;
  private isClosed = false;

  constructor(
    private readonly logs: PartitionLogs,
    private readonly bound: BacklogSize,
    private readonly warn: Log,
  ) {}

  noteSend(topic: string, bytes: number): void {
    let watched = this.watched.get(topic);
    if (watched === undefined) {
      watched = { isFull: false, sampledAt: -Infinity, restUntil: 0, sentSince: { ...NONE } };
      this.watched.set(topic, watched);
    }
    watched.sentSince.messages++;
    watched.sentSince.bytes += bytes;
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
   * reach `ofInterest` counts as none.
   */
  async measure(topic: string, ofInterest = ANY): Promise<BacklogSize> {
    try {
      const committed = await this.logs.committed(topic);
      const end = await this.logs.edge(topic, 'end');
      const atMost = {
        messages: end * PACK_SIZE - committed,
        bytes: (end - recordOffsetOf(committed)) * MAX_MESSAGE_BYTES,
      };
      if (!reaches(atMost, ofInterest)) return NONE;
      const start = await this.logs.edge(topic, 'start');
      return await this.measureBetween(topic, Math.max(committed, start * PACK_SIZE), end);
    } catch (error) {
      if (isUnknownTopic(error)) return NONE;
      throw error;
    }
  }

  close(): void {
    this.isClosed = true;
    clearTimeout(this.timer);
  }

  private async measureBetween(topic: string, from: number, end: number): Promise<BacklogSize> {
    let [messages, bytes] = [0, 0];
    let offset = recordOffsetOf(from);
    for (let points = SAMPLE_POINTS; offset < end; points--) {
      const { fetched } = await this.logs.peek(topic, offset, SAMPLE_BYTES);
      if (fetched === undefined) break;
      const sample = fetched.records.flatMap((record) =>
        unpack(record).slice(from - offsetAfter(record)),
      );
      const seen = fetched.next - offset;
      const stretch = Math.max(seen, Math.ceil((end - offset) / points));
      messages += (sample.length * stretch) / seen;
      bytes += (sample.reduce((sum, { length }) => sum + length, 0) * stretch) / seen;
      offset += stretch;
    }
    return { messages: Math.round(messages), bytes: Math.round(bytes) };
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
    const tenth = { messages: this.bound.messages / 10, bytes: this.bound.bytes / 10 };
    for (const [topic, watched] of this.watched) {
      const startedAt = performance.now();
      const isDue = watched.isFull
        ? startedAt >= watched.restUntil
        : startedAt - watched.sampledAt > SAMPLE_AGE_MS || reaches(watched.sentSince, tenth);
      if (!isDue) continue;
      if (!watched.isFull && watched.sentSince.messages === 0) {
        this.watched.delete(topic);
        continue;
      }
      try {
        const sent = { ...watched.sentSince };
        watched.isFull = reaches(await this.measure(topic, this.bound), this.bound);
        watched.sentSince.messages -= sent.messages;
        watched.sentSince.bytes -= sent.bytes;
        watched.sampledAt = performance.now();
        watched.restUntil =
          watched.sampledAt + Math.min(LONGEST_REST_MS, 10 * (watched.sampledAt - startedAt));
        this.sampled.emit();
      } catch (err) {
        if (!this.isClosed) this.warn({ err, topic }, 'A backlog could not be measured');
      }
    }
  }
}
