const MAX_BYTES = 128 * 1024 * 1024;

export interface Receiver {
  /** Written for it, and not yet taken by the network. */
  unsentBytes(): number;
  /** Ends its connection at once, and frees those bytes. */
  drop(): void;
}

/** Bounds what a process holds for all its slow clients together. Past that, the largest backlogs go. */
export class SendBacklog {
  private readonly receivers = new Map<Receiver, number>();
  /** Never less than the truth. */
  private bytes = 0;

  constructor(private readonly maxBytes = MAX_BYTES) {}

  /** To be called after a write. */
  note(receiver: Receiver): void {
    this.update(receiver, receiver.unsentBytes());
    if (this.bytes <= this.maxBytes) return;
    for (const each of this.receivers.keys()) this.update(each, each.unsentBytes());
    for (const [largest] of [...this.receivers].sort(([, a], [, b]) => b - a)) {
      if (this.bytes <= this.maxBytes) break;
      this.forget(largest);
      largest.drop();
    }
  }

  forget(receiver: Receiver): void {
    this.update(receiver, 0);
  }

  private update(receiver: Receiver, bytes: number): void {
    this.bytes += bytes - (this.receivers.get(receiver) ?? 0);
    if (bytes > 0) this.receivers.set(receiver, bytes);
    else this.receivers.delete(receiver);
  }
}

/** Of this process's HTTP responses and WebSockets. */
export const sendBacklog = new SendBacklog();
