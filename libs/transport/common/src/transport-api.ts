import { Injectable } from '@nestjs/common';
import { Cache } from '@thornbill/cache';
import type { Call, Lookup } from '@thornbill/messages';
import { Heartbeats, Queue, QueueClient, TRANSPORT_API } from '@thornbill/queue';
import { type Done, Fifo, Lifecycle, Self, whenDone } from '@thornbill/runtime';

const TIMEOUT_MS = 10_000;
const REPEAT_AFTER_MS = 1500;
const MAX_IN_FLIGHT = 256;
const MAX_WAITING = 100_000;

/**
 * Lookups and calls in tb-core. When a fleet reconnects they take turns, so that time spent in line
 * neither times them out nor has them repeated.
 */
@Injectable()
export class TransportApi {
  private readonly client: QueueClient;
  private readonly waiting = new Fifo<Done>();
  private inFlight = 0;
  private lastAnswerAt = 0;

  constructor(
    private readonly cache: Cache,
    private readonly heartbeats: Heartbeats,
    queue: Queue,
    { serviceId }: Self,
    lifecycle: Lifecycle,
  ) {
    this.client = new QueueClient(queue, {
      api: TRANSPORT_API,
      serviceId,
      timeoutMs: TIMEOUT_MS,
      repeatAfterMs: REPEAT_AFTER_MS,
      maxPending: MAX_WAITING,
    });
    lifecycle.add('services', {
      start: () => this.client.connect(),
      stop: () => this.client.close(),
    });
  }

  /** Null if there is no such thing. Rejects if tb-core cannot say. */
  find<Found extends object>(lookup: Lookup<Found>, key: string): Promise<Found | null> {
    // An answer from Redis would let a device upload before the receive clock is set.
    if (this.heartbeats.awaitsClock)
      return this.heartbeats.whenClockSet(TIMEOUT_MS).then(() => this.find(lookup, key));
    return this.cache.get(lookup.cacheKey(key), () => this.call(lookup, key), lookup.output);
  }

  /** Not cached. */
  async call<Input, Output>(call: Call<Input, Output>, input: Input): Promise<Output> {
    await this.awaitSlot();
    try {
      const found = await this.client.call(call, input);
      this.lastAnswerAt = Date.now();
      return found;
    } catch (error) {
      // Nobody answers, so those in line would each wait out the timeout in their turn.
      if (Date.now() - this.lastAnswerAt > TIMEOUT_MS / 2) this.failWaiting(error);
      throw error;
    } finally {
      const next = this.waiting.shift();
      if (next === undefined) this.inFlight--;
      else next();
    }
  }

  private async awaitSlot(): Promise<void> {
    if (this.waiting.length >= MAX_WAITING) throw new Error('Too many lookups are waiting');
    if (this.inFlight < MAX_IN_FLIGHT) this.inFlight++;
    else await whenDone((done) => this.waiting.push(done));
  }

  private failWaiting(cause: unknown): void {
    const error = new Error('tb-core answers no lookups', { cause });
    while (this.waiting.length > 0) this.waiting.shift()?.(error);
  }
}
