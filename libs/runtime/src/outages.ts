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
  /** By server, why it is known to be unusable. */
  private readonly reasons = new Map<string, string>();
  private readonly warn: Log;

  constructor(private readonly logger: Logger) {
    this.warn = throttledWarning(logger);
  }

  get isOngoing(): boolean {
    if (this.reasons.size > 0) return true;
    const [oldest] = this.waits;
    return oldest !== undefined && performance.now() - oldest.startedAt > STALL_MS;
  }

  /** Why the process is not ready, if a server is known to be unusable. Anyone may read it. */
  get reason(): string | undefined {
    const [first] = this.reasons.values();
    return first;
  }

  begin(server: string, reason: string, err?: unknown): void {
    if (this.reasons.get(server) !== reason)
      this.logger.warn({ err, reason }, `Waiting for ${server}`);
    this.reasons.set(server, reason);
  }

  end(server: string): void {
    if (this.reasons.delete(server)) this.logger.info({}, `No longer waiting for ${server}`);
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
