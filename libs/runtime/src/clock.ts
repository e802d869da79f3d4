// The system clock can be set, by years and in both directions. These two clocks do not follow it.

/** A system clock beyond the year 2200 is not believed: its microseconds would soon be inexact. */
const LAST_PLAUSIBLE_MS = Date.UTC(2200, 0);

/**
 * Orders writes, and tells no time. It is the system clock plus an offset, which takes up each step
 * of that clock and whatever lead another process has. The offset is in whole seconds, so that
 * processes arrive at the very same one although their messages take time.
 */
export class ReceiveClock {
  /** Counts the changes of the offset. */
  adjustments = 0;
  private offsetMs: number;
  private systemMs = Date.now();
  /** The system clock less the monotonic one, which changes only when the former is set. */
  private originMs = this.systemMs - performance.now();
  private lastUs = 0;

  constructor() {
    this.offsetMs = Math.min(0, wholeSeconds(LAST_PLAUSIBLE_MS - this.systemMs));
  }

  /** In microseconds, and higher on every call. */
  next(): number {
    return (this.lastUs = Math.max(this.lastUs + 1, this.nowMs() * 1000));
  }

  /** Makes every later call give more than `timeUs`. */
  advanceTo(timeUs: number): void {
    if (timeUs <= this.lastUs) return;
    this.lastUs = timeUs;
    this.adjust(Math.max(0, wholeSeconds(timeUs / 1000 - this.nowMs())));
  }

  private nowMs(): number {
    const systemMs = Date.now();
    if (systemMs !== this.systemMs) {
      this.systemMs = systemMs;
      const originMs = systemMs - performance.now();
      const stepMs = wholeSeconds(originMs - this.originMs);
      if (stepMs !== 0) this.originMs = originMs;
      this.adjust(-stepMs);
    }
    return systemMs + this.offsetMs;
  }

  private adjust(byMs: number): void {
    if (byMs === 0) return;
    this.offsetMs += byMs;
    this.adjustments++;
  }
}

/** The system clock, held back so that it advances no faster than time really passes. */
export class ExpiryClock {
  private timeMs = Date.now();
  private readAt = performance.now();

  now(): number {
    const [systemMs, readAt] = [Date.now(), performance.now()];
    // While the system clock is behind, this one waits for it.
    const advancedMs = Math.min(this.timeMs + (readAt - this.readAt), systemMs + 1);
    this.timeMs = Math.max(this.timeMs, advancedMs);
    this.readAt = readAt;
    return Math.min(Math.floor(this.timeMs), systemMs);
  }

  set(timeMs: number): void {
    this.timeMs = timeMs;
    this.readAt = performance.now();
  }
}

/** This process's clocks. `StoredClocks` carries them across restarts, and `Heartbeats` across a cluster. */
export const receiveClock = new ReceiveClock();
export const expiryClock = new ExpiryClock();

/** Decides between two writes: the higher wins. It never goes back, and is no time of day. */
export function nextReceiveTimeUs(): number {
  return receiveClock.next();
}

/** "Now" for whatever deletes by age, so that a system clock that jumps forward deletes nothing. */
export function expiryTime(): number {
  return expiryClock.now();
}

function wholeSeconds(ms: number): number {
  return Math.round(ms / 1000) * 1000;
}
