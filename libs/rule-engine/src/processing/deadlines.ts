import type { Uuid } from '@thornbill/model';
import type { Outages } from '@thornbill/runtime';
import type { Delivery } from '../delivery.js';

const TICK_MS = 250;
/** A message that runs this long and a tick more, and is not being stored, waits for something of its tenant's. */
const STALL_MS = 750;

/** Times a partition's deliveries, counting only time in which they could move: not an outage, nor a frozen process. */
export class Deadlines {
  /** In order of start, each with its start on `clockMs`. */
  private readonly inFlight = new Map<Delivery, number>();
  /** Those that looked stalled at the last tick. One look may catch a message just after its write. */
  private suspects = new Set<Delivery>();
  private clockMs = 0;
  private ticker: NodeJS.Timeout | undefined;

  constructor(
    private readonly outages: Pick<Outages, 'isOngoing'>,
    private readonly deadlineMs: () => number,
    private readonly onStalled: (tenantId: Uuid) => void,
  ) {}

  start(delivery: Delivery): void {
    this.inFlight.set(delivery, this.clockMs);
    this.ticker ??= setInterval(() => this.tick(), TICK_MS);
  }

  end(delivery: Delivery): void {
    this.inFlight.delete(delivery);
  }

  abandonAll(): void {
    for (const delivery of this.inFlight.keys()) delivery.abandon();
    this.inFlight.clear();
    this.stopTicking();
  }

  private tick(): void {
    if (this.inFlight.size === 0) return this.stopTicking();
    if (this.outages.isOngoing) return;
    this.clockMs += TICK_MS;
    const deadlineMs = this.deadlineMs();
    const suspects = new Set<Delivery>();
    for (const [delivery, startedAt] of this.inFlight) {
      // The first tick may come at once, so it does not count.
      const ageMs = this.clockMs - startedAt - TICK_MS;
      if (ageMs >= deadlineMs)
        delivery.expire(new Error(`The message was not processed within ${deadlineMs} ms`));
      else if (ageMs < STALL_MS) break;
      // Holding messages for a slow database would only give it more to write.
      else if (delivery.storing === 0) suspects.add(delivery);
    }
    const stalled = [...suspects].filter((delivery) => this.suspects.has(delivery));
    this.suspects = suspects;
    for (const tenantId of new Set(stalled.map(({ message }) => message.tenantId)))
      this.onStalled(tenantId);
  }

  private stopTicking(): void {
    clearInterval(this.ticker);
    this.ticker = undefined;
    this.suspects.clear();
  }
}
