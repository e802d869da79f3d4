import type { Uuid } from '@thornbill/model';
import type { Device } from '../device.js';

/** Stands for a change that may touch any device. */
export const ANYTHING = '*';

/** Tells whether a device changed while it was being looked up. */
export class RecentChanges {
  private readonly changedAt = new Map<Uuid, number>();
  private clock = 0;
  private lookups = 0;

  add(id: Uuid): void {
    if (this.lookups > 0) this.changedAt.set(id, ++this.clock);
  }

  /** Returns the mark to pass to `end`. */
  begin(): number {
    this.lookups++;
    return this.clock;
  }

  /** Whether what was found is still current. */
  end(mark: number, found: Device | undefined): boolean {
    const ids = found
      ? [ANYTHING, found.id, found.profileId, found.tenantId, found.customerId, found.gatewayId]
      : [];
    const isCurrent = ids.every((id) => (this.changedAt.get(id ?? '') ?? 0) <= mark);
    if (--this.lookups === 0) this.changedAt.clear();
    return isCurrent;
  }
}
