import { Injectable } from '@nestjs/common';
import { Database } from '@thornbill/database';
import { Heartbeats } from '@thornbill/queue';
import { expiryClock, Jobs, Lifecycle, Logger, receiveClock } from '@thornbill/runtime';

const SAVE_PERIOD_MS = 3000;
/** Stored ahead of use, so that it is above every receive time given out before a crash. */
const RESERVED_US = 10_000_000;
const PEER_TIMEOUT_MS = 3000;
const DAY_MS = 86_400_000;

const SAVE = `
  UPDATE platform_clock SET reserved_us = greatest(reserved_us, $1), expiry_time = greatest(expiry_time, $2)
  RETURNING expiry_time`;

/** Carries the receive clock and the expiry clock across restarts. */
@Injectable()
export class StoredClocks {
  private hasWarned = false;

  constructor(
    private readonly database: Database,
    private readonly heartbeats: Heartbeats,
    private readonly logger: Logger,
    lifecycle: Lifecycle,
    jobs: Jobs,
  ) {
    lifecycle.add('membership', { start: () => this.restore() });
    jobs.add({
      name: 'clocks',
      periodMs: SAVE_PERIOD_MS,
      scope: 'process',
      run: () => this.save(),
    });
  }

  /** The operator's word that the system clock is right, so that expiry may catch up with it. */
  async trustSystemClock(): Promise<void> {
    expiryClock.set(Date.now());
    await this.database.query('UPDATE platform_clock SET expiry_time = $1', [Date.now()]);
  }

  private async restore(): Promise<void> {
    const [stored] = await this.database.retryDuringOutage(() =>
      this.database.query<{ reserved_us: number; expiry_time: number | null }>(
        'SELECT * FROM platform_clock',
      ),
    );
    const reservedUs = stored?.reserved_us ?? 0;
    expiryClock.set(stored?.expiry_time ?? Date.now());
    // Running processes have reserved that time, and are still short of it.
    if (reservedUs > receiveClock.next() && !(await this.heartbeats.askForClock(PEER_TIMEOUT_MS)))
      receiveClock.advanceTo(reservedUs);
    await this.database.retryDuringOutage(() => this.save());
    this.heartbeats.announceClock();
  }

  private async save(): Promise<void> {
    const [saved] = await this.database.query<{ expiry_time: number }>(SAVE, [
      receiveClock.next() + RESERVED_US,
      expiryClock.now(),
    ]);
    if (saved && saved.expiry_time > expiryClock.now()) expiryClock.set(saved.expiry_time);
    this.warnOfLag();
  }

  private warnOfLag(): void {
    const days = Math.floor((Date.now() - expiryClock.now()) / DAY_MS);
    if (days > 0 && !this.hasWarned) {
      this.logger.warn(
        { days },
        'The system clock has gone further than Thornbill has run, so expired data is deleted that much later. If the clock is right, call POST /api/storage/compact?trustClock=true',
      );
    }
    this.hasWarned = days > 0;
  }
}
