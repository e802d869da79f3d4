import { Fifo } from '@thornbill/runtime';

/** Runs a limited number of calls at once. The others wait, in order. */
export class Slots {
  private readonly waiting = new Fifo<() => void>();

  constructor(private free: number) {}

  async run<Result>(call: () => Promise<Result>): Promise<Result> {
    // Both ways take one turn of the microtask queue, so neither overtakes the other.
    await new Promise<void>((resolve) => {
      if (this.free-- > 0) resolve();
      else this.waiting.push(resolve);
    });
    try {
      return await call();
    } finally {
      this.free++;
      this.waiting.shift()?.();
    }
  }
}
