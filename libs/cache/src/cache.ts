import type { Codec } from '@thornbill/messages';
import { LRUCache } from 'lru-cache';
import type { Lookup, SharedCache } from './shared-cache.js';

/** Changes invalidate entries at once. Expiry only bounds the harm of an invalidation gone missing. */
export const CACHE_TTL_MS = 10 * 60_000;

/** A read-through cache. `null`, for "there is none", is never kept: strangers choose those keys. */
export class Cache {
  private readonly entries: LRUCache<string, object>;
  private readonly loads = new Map<string, Promise<object | null>>();

  constructor(
    maxEntries: number,
    private readonly shared?: SharedCache,
  ) {
    this.entries = new LRUCache({
      maxSize: maxEntries,
      sizeCalculation: () => 1,
      ttl: CACHE_TTL_MS,
    });
  }

  /**
   * Callers of one key share one load. A value goes to the shared cache only if it has a codec.
   * The answer is never older than the last invalidation that this process has seen.
   */
  async get<Value extends object>(
    key: string,
    load: () => Promise<Value | null>,
    codec?: Codec<Value | null>,
  ): Promise<Value | null> {
    // Each key is always read with the same type of value.
    return (this.entries.get(key) ??
      (await (this.loads.get(key) ?? this.startLoad(key, load, codec)))) as Value | null;
  }

  /** What this process holds, without loading or waiting. */
  peek(key: string): object | undefined {
    return this.entries.get(key);
  }

  invalidate(keys: readonly string[]): void {
    for (const key of keys) {
      this.entries.delete(key);
      this.loads.delete(key);
    }
    if (keys.length > 0) this.shared?.invalidate(keys);
  }

  /** For when invalidations may have been missed. */
  clear(): void {
    this.entries.clear();
    this.loads.clear();
    this.shared?.invalidateAll();
  }

  private startLoad<Value extends object>(
    key: string,
    load: () => Promise<Value | null>,
    codec: Codec<Value | null> | undefined,
  ): Promise<Value | null> {
    const isCurrent = (): boolean => this.loads.get(key) === loading;
    const loading: Promise<Value | null> = this.read(key, load, codec).then(
      ({ value, fill }) => {
        // Invalidated while it was on its way, so it may be the old value.
        if (!isCurrent()) return this.get(key, load, codec);
        this.loads.delete(key);
        if (value === null) return null;
        this.entries.set(key, value);
        if (codec !== undefined) fill?.(codec.encode(value));
        return value;
      },
      (error: unknown) => {
        if (isCurrent()) this.loads.delete(key);
        throw error;
      },
    );
    this.loads.set(key, loading);
    return loading;
  }

  private async read<Value>(
    key: string,
    load: () => Promise<Value | null>,
    codec: Codec<Value | null> | undefined,
  ): Promise<{ value: Value | null; fill?: Lookup['fill'] }> {
    const shared = codec && (await this.shared?.lookUp(key));
    try {
      if (codec && shared?.value) return { value: codec.decode(shared.value) };
    } catch {
      // Another version wrote it. The load replaces it.
    }
    return { value: await load(), fill: shared?.fill };
  }
}
