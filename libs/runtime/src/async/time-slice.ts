import { setImmediate as nextTurn } from 'node:timers/promises';

const SLICE_MS = 20;

/** For a long loop that must let other work run: `if (slice.isOver) await slice.renew()`. */
export class TimeSlice {
  private startedAt = performance.now();

  get isOver(): boolean {
    return performance.now() - this.startedAt > SLICE_MS;
  }

  async renew(): Promise<void> {
    await nextTurn();
    this.startedAt = performance.now();
  }
}
