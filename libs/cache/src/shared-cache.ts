export interface Lookup {
  /** Absent on a miss, and whenever the value might be stale. */
  readonly value?: Uint8Array | undefined;
  /** Keeps a value loaded after this lookup, unless the key has been invalidated meanwhile. */
  readonly fill?: (value: Uint8Array) => void;
}

/** A cache that all services share, behind each one's own. It never throws, and never waits long. */
export abstract class SharedCache {
  abstract lookUp(key: string): Promise<Lookup>;

  /** From this call on, `lookUp` does not return what the keys held before. */
  abstract invalidate(keys: readonly string[]): void;

  /** The same for every key. */
  abstract invalidateAll(): void;
}
