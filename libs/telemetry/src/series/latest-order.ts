/** A timestamp further ahead of the clock than this is in the future. `merge_latest` has the same figure. */
export const FUTURE_MARGIN_MS = 10_000;

/**
 * Where a reading stands among its key's candidates for the latest value. One from the future counts
 * as at least as old as it is ahead. So it hides no current reading, and yet a device whose clock
 * is always ahead has its latest values move. The lead is rounded up, so that the readings of one
 * upload mostly tie, and their timestamps decide.
 */
export function rankOf(ts: number, now: number): number {
  const leadMs = ts - now;
  if (leadMs <= FUTURE_MARGIN_MS) return ts;
  return Math.max(now - 2 ** Math.ceil(Math.log2(leadMs)), Number.MIN_SAFE_INTEGER);
}

/** Whether a value stamped `ts` must leave one stamped `heldTs` in place as the latest. */
export function isOutranked(ts: number, heldTs: number, now = Date.now()): boolean {
  return (rankOf(ts, now) - rankOf(heldTs, now) || ts - heldTs) < 0;
}
