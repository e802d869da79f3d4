import type { Point } from '../series/time-series-store.js';
import type { TimeRange } from './ranges.js';

export interface StoredPoint extends Point {
  readonly receivedUs: number;
  /** Counted from `ts`. 0 is for ever. */
  readonly ttlSeconds: number;
}

export function expiryOf({ ts, ttlSeconds }: StoredPoint): number {
  return ttlSeconds === 0 ? Infinity : ts + ttlSeconds * 1000;
}

export function isWithin({ ts }: Point, { startTs, endTs }: TimeRange): boolean {
  return ts >= startTs && ts < endTs;
}

/** Both lists rise strictly in time. At one time the later received wins, and else the one written later. */
export function mergePoints(
  earlier: readonly StoredPoint[],
  later: readonly StoredPoint[],
): readonly StoredPoint[] {
  if (later.length === 0) return earlier;
  if (earlier.length === 0) return later;
  const merged: StoredPoint[] = [];
  let at = 0;
  for (const point of later) {
    let held = earlier[at];
    for (; held !== undefined && held.ts < point.ts; held = earlier[++at]) merged.push(held);
    const rival = held?.ts === point.ts ? earlier[at++] : undefined;
    merged.push(rival !== undefined && rival.receivedUs > point.receivedUs ? rival : point);
  }
  return merged.concat(earlier.slice(at));
}
