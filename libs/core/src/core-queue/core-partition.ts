/** How long transports have to report their sessions to a partition's new owner. */
export const HANDOVER_MS = 30_000;

/** One spell of owning a `tb_core` partition. Its times are on the monotonic clock. */
export class CorePartition {
  readonly openedAt = performance.now();
  isOpen = true;
  /** Until then its backlog may still hold activity, so no device is declared inactive. */
  catchingUpUntil = 0;

  constructor(readonly name: string) {}

  /** Sessions may exist of which it has not yet heard. */
  get isNew(): boolean {
    return performance.now() < this.openedAt + HANDOVER_MS;
  }
}
