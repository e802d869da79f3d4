import { toError } from '@thornbill/model';
import type { Done } from './done.js';
import { Fifo } from './fifo.js';
import { Signal } from './signal.js';

/** A write costs as much as many items, so a steady stream can be gathered for longer than one write. */
export interface Gathering {
  /** How many must have arrived during the last write. Fewer are written at once. */
  readonly fromItems: number;
  readonly enoughItems: number;
  /** It ends once nothing has arrived for this long. */
  readonly quietMs: number;
  readonly longestMs: number;
}

export interface GroupCommitOptions<Item> {
  write(batch: Item[]): Promise<void>;
  /** A batch closes once its items weigh this much. */
  readonly maxWeight: number;
  /** 1 if absent. */
  weigh?(item: Item): number;
  /** Whether an error may be one item's fault. If so, the batch is halved until that item is alone. */
  isItemFault?(error: unknown): boolean;
  readonly gathering?: Gathering | undefined;
}

interface Batch<Item> {
  readonly items: Item[];
  readonly callbacks: Done[];
  weight: number;
}

/** Writes at once when idle, and gathers what arrives during a write into the next. Keeps order. */
export class GroupCommit<Item> {
  private readonly batches = new Fifo<Batch<Item>>();
  private open: Batch<Item> | undefined;
  private writing = false;
  private onEnough: (() => void) | undefined;
  private readonly ended = new Signal();

  constructor(private readonly options: GroupCommitOptions<Item>) {}

  add(item: Item, done: Done): void {
    if (this.open === undefined || this.open.weight >= this.options.maxWeight) {
      this.open = { items: [], callbacks: [], weight: 0 };
      this.batches.push(this.open);
    }
    this.open.items.push(item);
    this.open.callbacks.push(done);
    this.open.weight += this.options.weigh?.(item) ?? 1;
    if (this.onEnough !== undefined && this.hasEnough) this.onEnough();
    if (this.writing) return;
    this.writing = true;
    this.writeSoon();
  }

  idle(): Promise<void> {
    return this.ended.until(() => !this.writing);
  }

  private get waiting(): number {
    return this.open?.items.length ?? 0;
  }

  private get hasEnough(): boolean {
    return this.batches.length > 1 || this.waiting >= (this.options.gathering?.enoughItems ?? 0);
  }

  /** At the end of this turn of the event loop, so that every socket read in it shares the write. */
  private writeSoon(): void {
    setImmediate(() => void this.writeNext());
  }

  private async writeNext(): Promise<void> {
    const batch = this.batches.shift();
    if (batch === this.open) this.open = undefined;
    if (batch !== undefined) await this.write(batch.items, batch.callbacks);
    const { gathering } = this.options;
    if (gathering && this.waiting >= gathering.fromItems) await this.gather(gathering);
    this.writing = this.batches.length > 0;
    if (this.writing) this.writeSoon();
    else this.ended.emit();
  }

  private async gather({ quietMs, longestMs }: Gathering): Promise<void> {
    const until = performance.now() + longestMs;
    for (let seen = 0; seen < this.waiting && !this.hasEnough && performance.now() < until;) {
      seen = this.waiting;
      let quiet: NodeJS.Timeout | undefined;
      await new Promise<void>(
        (resolve) => (quiet = setTimeout((this.onEnough = resolve), quietMs)),
      );
      clearTimeout(quiet);
    }
    this.onEnough = undefined;
  }

  private async write(items: Item[], callbacks: Done[]): Promise<void> {
    let failure: Error | undefined;
    try {
      await this.options.write(items);
    } catch (error) {
      if (items.length > 1 && this.options.isItemFault?.(error)) {
        const half = items.length >> 1;
        await this.write(items.slice(0, half), callbacks.slice(0, half));
        return this.write(items.slice(half), callbacks.slice(half));
      }
      failure = toError(error);
    }
    for (const done of callbacks) done(failure);
  }
}
