import { Fifo } from '@thornbill/runtime';

/** So many of its calls a caller may always run, if there are slots. */
const ASSURED = 4;

interface Caller {
  running: number;
  readonly waiting: Fifo<() => void>;
}

/**
 * Runs a limited number of calls at once. Each caller's others wait in order. No caller gets more
 * slots than are left free, so one whose calls hang does not shut out the rest.
 */
export class Slots {
  private readonly callers = new Map<string, Caller>();
  /** Those with calls that wait, the one that has waited longest first. */
  private readonly line = new Set<Caller>();

  constructor(private free: number) {}

  async run<Result>(callerId: string, call: () => Promise<Result>): Promise<Result> {
    const caller = this.callers.get(callerId) ?? { running: 0, waiting: new Fifo() };
    this.callers.set(callerId, caller);
    await new Promise<void>((resolve) => {
      caller.waiting.push(resolve);
      this.line.add(caller);
      this.admit();
    });
    try {
      return await call();
    } finally {
      this.free++;
      if (--caller.running === 0 && caller.waiting.length === 0) this.callers.delete(callerId);
      this.admit();
    }
  }

  private admit(): void {
    for (const caller of this.line) {
      if (this.free === 0) return;
      if (caller.running >= Math.max(this.free, ASSURED)) continue;
      this.free--;
      caller.running++;
      caller.waiting.shift()?.();
      this.line.delete(caller);
      if (caller.waiting.length > 0) this.line.add(caller);
    }
  }
}
