/** A body up to this size needs no reservation: a socket's own buffers hold as much. */
export const SMALL_BODY_BYTES = 64 * 1024;
const MEDIUM_BODY_BYTES = 1024 * 1024;

interface Claim {
  readonly owner: string;
  readonly bytes: number;
  readonly onGranted: () => void;
}

/** Bytes that are granted in the order asked for, of which one owner gets half at most. */
class Pool {
  private usedBytes = 0;
  private readonly usedBy = new Map<string, number>();
  private readonly waiting = new Set<Claim>();

  constructor(private readonly maxBytes: number) {}

  reserve(claim: Claim): () => void {
    this.waiting.add(claim);
    this.grant();
    let isReleased = false;
    return () => {
      if (isReleased) return;
      isReleased = true;
      if (!this.waiting.delete(claim)) this.count(claim.owner, -claim.bytes);
      this.grant();
    };
  }

  /** A claim that is larger than a limit is granted once it would be alone. */
  private grant(): void {
    const fits = (used: number, bytes: number, max: number): boolean =>
      used === 0 || used + bytes <= max;
    for (const claim of this.waiting) {
      const { owner, bytes } = claim;
      if (!fits(this.usedBy.get(owner) ?? 0, bytes, this.maxBytes / 2)) continue;
      if (!fits(this.usedBytes, bytes, this.maxBytes)) return;
      this.waiting.delete(claim);
      this.count(owner, bytes);
      queueMicrotask(claim.onGranted);
    }
  }

  private count(owner: string, bytes: number): void {
    this.usedBytes += bytes;
    const used = (this.usedBy.get(owner) ?? 0) + bytes;
    if (used === 0) this.usedBy.delete(owner);
    else this.usedBy.set(owner, used);
  }
}

/**
 * The memory for bodies that are being received. A body reserves its whole size before it is read, so
 * that none waits half-read for another. Those of up to 1 MiB have a quarter to themselves.
 */
export class BodyBudget {
  private readonly medium: Pool;
  private readonly large: Pool;

  constructor(maxBytes: number) {
    this.medium = new Pool(maxBytes / 4);
    this.large = new Pool((maxBytes * 3) / 4);
  }

  /** `onGranted` is called later, never at once. The result ends the wait or the reservation. */
  reserve(owner: string, bytes: number, onGranted: () => void): () => void {
    const pool = bytes <= MEDIUM_BODY_BYTES ? this.medium : this.large;
    return pool.reserve({ owner, bytes, onGranted });
  }
}
