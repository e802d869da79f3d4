import type { ChangeFeed, ChangePartition } from '@thornbill/change-feed';
import type { Fence } from '@thornbill/database';

/** How long transports have to report their sessions to a partition's new owner. */
export const HANDOVER_MS = 30_000;

/** One spell of owning a `tb_core` partition. */
export class CorePartition implements ChangePartition {
  readonly openedAt = Date.now();
  isOpen = true;
  shortcut: ReturnType<ChangeFeed['adopt']> | undefined;
  /** Until then its backlog may still hold activity, so no device is declared inactive. Monotonic. */
  catchingUpUntil = 0;
  private readonly newUntil = performance.now() + HANDOVER_MS;

  constructor(
    readonly name: string,
    readonly fence: Fence,
    readonly index: number,
  ) {}

  /** Sessions may exist of which it has not yet heard. */
  get isNew(): boolean {
    return performance.now() < this.newUntil;
  }
}
