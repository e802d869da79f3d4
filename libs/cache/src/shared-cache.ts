/** A cache that all services share, behind each one's own. It never throws, and never waits long. */
export abstract class SharedCache {
  /** Undefined on a miss, and whenever the answer might be stale. */
  abstract get(key: string): Promise<Uint8Array | undefined>;

  /** Keeps a value that was just loaded, unless the key was invalidated around the time of the load. */
  abstract fill(key: string, value: Uint8Array): void;

  /** From this call on, `get` does not return what the keys held before. */
  abstract invalidate(keys: readonly string[]): void;
}
