import { Fifo } from '@thornbill/runtime';

export interface Runnable {
  /** Handles up to `throughput` messages, and says whether more are waiting. */
  run(throughput: number): boolean;
}

export interface DispatcherOptions {
  /** Messages that an actor handles before the next gets its turn. */
  readonly throughput: number;
  /** How long actors run before sockets and other dispatchers get theirs. */
  readonly timeSliceMs: number;
}

const TURNS_PER_CLOCK_READING = 8;
const LONGEST_SLICE_MS = 100;

/** Runs actors round-robin in a plain loop: a hop costs no promise, timer or turn of the event loop. */
export class Dispatcher {
  /** Messages waiting in the mailboxes of its actors. */
  depth = 0;
  private readonly runnable = new Fifo<Runnable>();
  private isScheduled = false;
  private waitingSince = 0;

  constructor(private readonly options: DispatcherOptions) {}

  schedule(actor: Runnable): void {
    this.runnable.push(actor);
    if (this.isScheduled) return;
    this.isScheduled = true;
    this.awaitSlice();
  }

  private awaitSlice(): void {
    this.waitingSince = performance.now();
    setImmediate(this.runSlice);
  }

  private readonly runSlice = (): void => {
    const { throughput, timeSliceMs } = this.options;
    const now = performance.now();
    // As long as the sockets had, or busy ones would take messages in faster than actors finish them.
    const endsAt = now + Math.max(timeSliceMs, Math.min(now - this.waitingSince, LONGEST_SLICE_MS));
    for (
      let turn = 1, actor = this.runnable.shift();
      actor;
      turn++, actor = this.runnable.shift()
    ) {
      if (actor.run(throughput)) this.runnable.push(actor);
      if (turn % TURNS_PER_CLOCK_READING === 0 && performance.now() >= endsAt) break;
    }
    this.isScheduled = this.runnable.length > 0;
    if (this.isScheduled) this.awaitSlice();
  };
}
