import type { Uuid } from '@thornbill/model';

const MAX_LEAD_MS = 1000;
/** An older time cannot come again, unless the clock is set back so far that all are forgotten. */
const FORGET_EVERY_MS = 2 * MAX_LEAD_MS;

/** Gives a device a new timestamp for each upload, so that one never overwrites the one before. */
export class DeviceClocks {
  private readonly clocks = new Map<Uuid, { last: number }>();
  private forgottenAt = 0;
  private latestNow = 0;

  next(deviceId: Uuid, now: number): number {
    this.advanceTo(now);
    const clock = this.clocks.get(deviceId);
    if (clock !== undefined) return (clock.last = Math.max(now, clock.last + 1));
    this.clocks.set(deviceId, { last: now });
    return now;
  }

  /** How long the answer to a device must wait, so that its timestamps stay near the truth. */
  delayMs(deviceId: Uuid, now: number): number {
    this.advanceTo(now);
    return Math.max(0, (this.clocks.get(deviceId)?.last ?? now) - now - MAX_LEAD_MS);
  }

  private advanceTo(now: number): void {
    // The system clock was set back. Devices must not wait for it to catch up.
    if (now < this.latestNow - MAX_LEAD_MS) this.clocks.clear();
    this.latestNow = now;
    if (Math.abs(now - this.forgottenAt) < FORGET_EVERY_MS) return;
    this.forgottenAt = now;
    for (const [id, { last }] of this.clocks) {
      if (last < now - FORGET_EVERY_MS) this.clocks.delete(id);
    }
  }
}
