const MAX_BYTES = 128 * 1024 * 1024;

export interface Receiver {
  /** Written for it, and not yet taken by the network. */
  unsentBytes(): number;
  /** Ends its connection at once, and frees those bytes. */
  drop(): void;
}

/**
 * Bounds what a process holds for all its slow clients together. Past that, those go that have held
 * the most for the longest, which spares a client that has only just been answered.
 */
export class SendBacklog {
  private readonly backlogs = new Map<Receiver, { bytes: number; readonly since: number }>();
  /** Never less than the truth. */
  private bytes = 0;

  constructor(private readonly maxBytes = MAX_BYTES) {}

  /** To be called after a write. */
  note(receiver: Receiver): void {
    this.update(receiver, receiver.unsentBytes());
    if (this.bytes <= this.maxBytes) return;
    for (const each of this.backlogs.keys()) this.update(each, each.unsentBytes());
    const now = performance.now();
    const worstFirst = [...this.backlogs].sort(
      ([, a], [, b]) => b.bytes * (now - b.since) - a.bytes * (now - a.since),
    );
    for (const [worst] of worstFirst) {
      if (this.bytes <= this.maxBytes) break;
      this.forget(worst);
      worst.drop();
    }
  }

  forget(receiver: Receiver): void {
    this.update(receiver, 0);
  }

  private update(receiver: Receiver, bytes: number): void {
    const backlog = this.backlogs.get(receiver);
    this.bytes += bytes - (backlog?.bytes ?? 0);
    if (bytes === 0) this.backlogs.delete(receiver);
    else this.backlogs.set(receiver, { bytes, since: backlog?.since ?? performance.now() });
  }
}

/** Of this process's HTTP responses and WebSockets. */
export const sendBacklog = new SendBacklog();
