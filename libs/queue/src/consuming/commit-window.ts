import { Fifo } from '@thornbill/runtime';

export interface WindowLimits {
  readonly maxInFlight: number;
  readonly maxInFlightBytes: number;
  /** How far reading may run ahead of the oldest unsettled record. It bounds a replay. */
  readonly maxUncommitted: number;
}

/** Records settle in any order. Only an offset below which all have settled may be committed. */
export class CommitWindow {
  /** Undefined until something can be committed. */
  committable: number | undefined;
  inFlight = 0;
  private inFlightBytes = 0;
  private readonly slots = new Fifo<{ readonly offset: number; settled: boolean }>();

  constructor(
    private readonly limits: WindowLimits,
    private readonly onSettled: () => void,
  ) {}

  get hasRoom(): boolean {
    const { maxInFlight, maxInFlightBytes, maxUncommitted } = this.limits;
    return (
      this.inFlight < maxInFlight &&
      this.inFlightBytes < maxInFlightBytes &&
      this.slots.length < maxUncommitted
    );
  }

  /** Returns the function that settles the record. Only its first call counts. */
  admit(offset: number, size: number): () => void {
    const slot = { offset, settled: false };
    this.slots.push(slot);
    this.inFlight++;
    this.inFlightBytes += size;
    return () => {
      if (slot.settled) return;
      slot.settled = true;
      this.inFlight--;
      this.inFlightBytes -= size;
      for (let head = this.slots.peek(); head?.settled; head = this.slots.peek()) {
        this.committable = head.offset + 1;
        this.slots.shift();
      }
      this.onSettled();
    };
  }
}
