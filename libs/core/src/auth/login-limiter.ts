import { Injectable } from '@nestjs/common';
import { foldedEmail } from '@thornbill/entities';
import { LRUCache } from 'lru-cache';
import { ApiError, ErrorCode } from '../rest/api-error.js';

const WINDOW_MS = 60_000;
const MAX_COUNTERS = 100_000;
const MAX_ATTEMPTS_UNDER_WAY = 50;
/** One address runs out long before the user does, so it cannot lock the user out elsewhere. */
const MAX_FAILURES = { addressAndUser: 10, address: 100, user: 100 };

/** Counts failed logins per minute, in this process. */
@Injectable()
export class LoginLimiter {
  private readonly failures = new LRUCache<string, number>({
    maxSize: MAX_COUNTERS,
    sizeCalculation: () => 1,
    ttl: WINDOW_MS,
    noUpdateTTL: true,
  });
  private readonly underWay = new Map<string, number>();

  /** `attempt` fails by giving null. */
  async limit<Result>(
    address: string,
    email: string,
    attempt: () => Promise<Result | null>,
  ): Promise<Result | null> {
    const user = foldedEmail(email);
    const limits = new Map([
      [`both ${address} ${user}`, MAX_FAILURES.addressAndUser],
      [`address ${address}`, MAX_FAILURES.address],
      [`user ${user}`, MAX_FAILURES.user],
    ]);
    this.check(limits);
    if ((this.underWay.get(address) ?? 0) >= MAX_ATTEMPTS_UNDER_WAY) throw tooMany();
    this.countUnderWay(address, 1);
    const result = await attempt().finally(() => this.countUnderWay(address, -1));
    // Again, or guesses sent all at once would each learn their outcome.
    this.check(limits);
    if (result !== null) return result;
    for (const key of limits.keys()) this.failures.set(key, (this.failures.get(key) ?? 0) + 1);
    return null;
  }

  private check(limits: ReadonlyMap<string, number>): void {
    for (const [key, limit] of limits) if ((this.failures.get(key) ?? 0) >= limit) throw tooMany();
  }

  private countUnderWay(address: string, change: number): void {
    const count = (this.underWay.get(address) ?? 0) + change;
    if (count === 0) this.underWay.delete(address);
    else this.underWay.set(address, count);
  }
}

function tooMany(): ApiError {
  const message = 'Too many login attempts. Try again in a minute';
  return new ApiError(429, ErrorCode.tooManyRequests, message);
}
