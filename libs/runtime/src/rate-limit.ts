import { LRUCache } from 'lru-cache';

const RULE = /^\s*([1-9]\d*)\s*:\s*([1-9]\d*)\s*$/;

interface Bucket {
  readonly capacity: number;
  readonly perMs: number;
  tokens: number;
}

/** Whether the text is `count:seconds`, or several with distinct periods. Empty means no limit. */
export function isRateString(text: string): boolean {
  if (text.trim() === '') return true;
  const periods = text.split(',').map((rule) => RULE.exec(rule)?.[2]);
  return !periods.includes(undefined) && new Set(periods).size === periods.length;
}

/** Token buckets from a rate string such as `100:1,2000:60`. They start full and refill evenly. */
export class RateLimit {
  private readonly buckets: Bucket[];
  private refilledAt: number | undefined;

  constructor(readonly rates: string) {
    this.buckets = rates.split(',').flatMap((rule) => {
      const match = RULE.exec(rule);
      if (match === null) return [];
      const capacity = Number(match[1]);
      return [{ capacity, perMs: capacity / (Number(match[2]) * 1000), tokens: capacity }];
    });
  }

  /** Takes from every bucket, or from none. */
  tryTake(count = 1, nowMs = performance.now()): boolean {
    const elapsedMs = nowMs - (this.refilledAt ?? nowMs);
    this.refilledAt = nowMs;
    for (const bucket of this.buckets)
      bucket.tokens = Math.min(bucket.capacity, bucket.tokens + elapsedMs * bucket.perMs);
    if (this.buckets.some(({ tokens }) => tokens < count)) return false;
    for (const bucket of this.buckets) bucket.tokens -= count;
    return true;
  }
}

/** A limit for each of many subjects. One whose rate string changes starts anew. */
export class RateLimits {
  private readonly limits: LRUCache<string, RateLimit>;

  constructor(maxSubjects = 100_000) {
    this.limits = new LRUCache({ maxSize: maxSubjects, sizeCalculation: () => 1 });
  }

  /** Without a rate string, always true. */
  tryTake(subject: string, rates: string | null | undefined, count = 1): boolean {
    if (!rates) return true;
    let limit = this.limits.get(subject);
    if (limit?.rates !== rates) this.limits.set(subject, (limit = new RateLimit(rates)));
    return limit.tryTake(count);
  }
}
