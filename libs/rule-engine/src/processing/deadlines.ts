import { LinkedList, type Outages } from '@thornbill/runtime';
import type { Branch, Delivery } from '../delivery.js';

const TICK_MS = 250;
/** A branch that this many ticks find at one node is slow. */
const SLOW_TICKS = 4;

/**
 * Times a partition's deliveries. Only a wait for something of the tenant's counts: not one for the
 * platform's own storage, nor an outage, nor a frozen process.
 */
export class Deadlines {
  private readonly inFlight = new LinkedList<Delivery>();
  private ticker: NodeJS.Timeout | undefined;

  constructor(
    private readonly outages: Pick<Outages, 'isOngoing'>,
    private readonly deadlineMs: () => number,
    /** Called at each tick, also with none. A branch that waits for batched writes is never slow. */
    private readonly onSlow: (branches: readonly Branch[]) => void,
  ) {}

  start(delivery: Delivery): void {
    this.inFlight.push(delivery);
    this.ticker ??= setInterval(() => this.tick(), TICK_MS);
  }

  end(delivery: Delivery): void {
    this.inFlight.remove(delivery);
  }

  /** Gives what was in flight, which is no longer timed. */
  stop(): Delivery[] {
    const deliveries = [...this.inFlight];
    for (const delivery of deliveries) this.end(delivery);
    clearInterval(this.ticker);
    this.ticker = undefined;
    return deliveries;
  }

  private tick(): void {
    if (this.inFlight.isEmpty) this.stop();
    else if (this.outages.isOngoing) return;
    const deadlineMs = this.deadlineMs();
    const slow: Branch[] = [];
    for (const delivery of [...this.inFlight]) {
      let counts = false;
      for (const branch of delivery.branches) {
        if (branch.isOver || branch.waitsFor === 'writes') continue;
        counts ||= branch.waitsFor === 'others';
        if (++branch.ticks >= SLOW_TICKS) slow.push(branch);
      }
      // The first tick may come at once, so it does not count.
      if (counts && delivery.ticks++ * TICK_MS >= deadlineMs)
        delivery.expire(new Error(`The message was not processed within ${deadlineMs} ms`));
    }
    this.onSlow(slow.filter(({ isOver }) => !isOver));
  }
}
