import type { Uuid, Value } from '@thornbill/model';
import { LRUCache } from 'lru-cache';
import { weightOf } from '../batch-weight.js';

/** About 130,000 small values. */
const MAX_WEIGHT = 16 * 1024 * 1024;

export interface Held {
  readonly value: Value;
  readonly lastUpdateTs: number;
}

export interface CachedAttribute {
  readonly tenantId: Uuid;
  /** Undefined if there is no such attribute. */
  readonly held: Held | undefined;
}

/** Stands for a read under way. */
interface Reservation {
  readonly tenantId: Uuid;
}

/** Attributes that devices and rule nodes have read, by entity, scope and key. */
export class AttributeCache {
  private readonly entries = new LRUCache<string, CachedAttribute | Reservation>({
    maxSize: MAX_WEIGHT,
  });

  get(identity: string, tenantId: Uuid): CachedAttribute | undefined {
    const entry = this.entries.get(identity);
    return entry?.tenantId === tenantId && 'held' in entry ? entry : undefined;
  }

  /** To be called before a read. What it gives keeps the result, unless a write has ended meanwhile. */
  reserve(identity: string, tenantId: Uuid): (held: Held | undefined) => void {
    const reservation: Reservation = { tenantId };
    this.entries.set(identity, reservation, { size: sizeOf(identity) });
    return (held) => {
      if (this.entries.peek(identity) !== reservation) return;
      this.entries.set(identity, { tenantId, held }, { size: sizeOf(identity, held?.value) });
    };
  }

  /** To be called when a write has ended, and before anybody hears of it. */
  invalidate(identities: Iterable<string>): void {
    if (this.entries.size > 0) for (const identity of identities) this.entries.delete(identity);
  }

  clear(): void {
    if (this.entries.size > 0) this.entries.clear();
  }

  /** For a write whose rows are too many to list. */
  invalidateTenant(tenantId: Uuid): void {
    const stale = [...this.entries].filter(([, entry]) => entry.tenantId === tenantId);
    this.invalidate(stale.map(([identity]) => identity));
  }
}

/** The key counts too, since a pattern can take it from a message. */
function sizeOf(identity: string, value: Value | null = null): number {
  return identity.length + weightOf([value]);
}
