import { Injectable } from '@nestjs/common';
import { retry } from './async/waiting.js';
import { type Log, Logger, throttledWarning } from './logger.js';

/** A write that takes this long is not the fault of the messages that wait for it. */
const STALL_MS = 1000;

/** Waits out the absence of the database or the broker, and tells deadlines when to stand still. */
@Injectable()
export class Outages {
  /** In order of start. */
  private readonly waits = new Set<{ startedAt: number }>();
  private readonly warn: Log;

  constructor(logger: Logger) {
    this.warn = throttledWarning(logger);
  }

  get isOngoing(): boolean {
    const [oldest] = this.waits;
    return oldest !== undefined && performance.now() - oldest.startedAt > STALL_MS;
  }

  /** Repeats `work`, which must be safe to repeat, until it ends in anything but an outage. */
  async waitOut<Result>(
    server: string,
    isOutage: (error: unknown) => boolean,
    work: () => Promise<Result>,
  ): Promise<Result> {
    const wait = { startedAt: performance.now() };
    this.waits.add(wait);
    try {
      return await retry(work, (err) => {
        if (!isOutage(err)) return false;
        this.warn({ err }, `Waiting for ${server}`);
        return true;
      });
    } finally {
      this.waits.delete(wait);
    }
  }
}
