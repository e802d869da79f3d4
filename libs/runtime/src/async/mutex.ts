const ignore = (): void => undefined;

/** Runs the work of each key one at a time, in the order of the calls. An idle key takes no memory. */
export class KeyedMutex<Key> {
  private readonly last = new Map<Key, Promise<void>>();

  /** `work` never starts before this returns. Its failure does not stop the work behind it. */
  run<Result>(key: Key, work: () => Result | Promise<Result>): Promise<Result> {
    const result = (this.last.get(key) ?? Promise.resolve()).then(work);
    const ended = result.then(ignore, ignore);
    this.last.set(key, ended);
    void ended.then(() => this.last.get(key) === ended && this.last.delete(key));
    return result;
  }

  /** Resolves once the key's work so far has ended, in any way. Undefined if there is none. */
  pending(key: Key): Promise<void> | undefined {
    return this.last.get(key);
  }
}

/** A `KeyedMutex` with one key. */
export class Mutex {
  private readonly mutex = new KeyedMutex<undefined>();

  run<Result>(work: () => Result | Promise<Result>): Promise<Result> {
    return this.mutex.run(undefined, work);
  }
}
