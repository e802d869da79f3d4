import type { Uuid } from '@thornbill/model';
import type { Device } from './device.js';

export interface Waiter {
  /** It has closed, and need not be called. */
  readonly isOver: boolean;
  /** There may be room now. */
  retry(): void;
}

/** The rule engine renews a pause every second, so one ends by itself if the engine dies. */
const PAUSE_MS = 3000;

export interface Pause {
  readonly timer: NodeJS.Timeout;
  waiters: Waiter[];
}

/** The tenants and devices from which the rule engine can take no more for now. */
export class IntakePauses {
  private readonly pauses = new Map<Uuid, Pause>();

  of({ id, tenantId }: Pick<Device, 'id' | 'tenantId'>): Pause | undefined {
    const { pauses } = this;
    return pauses.size === 0 ? undefined : (pauses.get(tenantId) ?? pauses.get(id));
  }

  renew(id: Uuid): void {
    const pause = this.pauses.get(id);
    if (pause === undefined) {
      this.pauses.set(id, { timer: setTimeout(() => this.end(id), PAUSE_MS).unref(), waiters: [] });
      return;
    }
    pause.timer.refresh();
    // A pause can last for hours, while a device connects again and again.
    pause.waiters = pause.waiters.filter(({ isOver }) => !isOver);
  }

  private end(id: Uuid): void {
    const waiters = this.pauses.get(id)?.waiters ?? [];
    this.pauses.delete(id);
    for (const waiter of waiters) waiter.retry();
  }
}
