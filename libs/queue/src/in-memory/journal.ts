/** Consecutive records of one partition. */
export interface JournalBatch {
  readonly topic: string;
  readonly firstOffset: number;
  readonly records: readonly Uint8Array[];
}

export interface JournalPosition {
  /** Everything below it is settled. */
  readonly committed: number;
  /** The offset that the next record gets. */
  readonly end: number;
  /** Of the records between the two. */
  readonly bytes: number;
}

/** The durable side of the in-memory queue. Every call waits out an outage. */
export abstract class Journal {
  /** Makes this process the only writer, and tells where each partition stands. */
  abstract open(): Promise<Map<string, JournalPosition>>;

  /** All or nothing. */
  abstract append(batches: readonly JournalBatch[]): Promise<void>;

  /** The next few batches, starting with the one that holds `offset`. */
  abstract read(topic: string, offset: number): Promise<JournalBatch[]>;

  /** Records each partition's committed offset, and frees what lies below it. */
  abstract commit(offsets: ReadonlyMap<string, number>): Promise<void>;
}
