import type { RuleMessage, Uuid } from '@thornbill/model';
import { bytesOf } from './held-message.js';

const TENANT_BYTES = 8 * 1024 * 1024;
const TOTAL_BYTES = 4 * TENANT_BYTES;
/** What a message costs while it runs, beside its text. */
const OVERHEAD_BYTES = 4096;

/** Bounds the held messages that one partition has in memory, so that no tenant takes it all. */
export class MemoryBudget {
  private readonly byTenant = new Map<Uuid | undefined, number>();
  private total = 0;

  hasRoom(tenantId: Uuid | undefined): boolean {
    return this.total < TOTAL_BYTES && (this.byTenant.get(tenantId) ?? 0) < TENANT_BYTES;
  }

  /** Returns the function that gives it back. */
  take(message: RuleMessage): () => void {
    const { tenantId } = message;
    const bytes = bytesOf(message) + OVERHEAD_BYTES;
    this.add(tenantId, bytes);
    return () => this.add(tenantId, -bytes);
  }

  private add(tenantId: Uuid, bytes: number): void {
    const before = this.byTenant.get(tenantId) ?? 0;
    const used = before + bytes;
    // One message of many branches can take a tenant past its share. The others keep theirs.
    this.total += Math.min(used, TENANT_BYTES) - Math.min(before, TENANT_BYTES);
    if (used > 0) this.byTenant.set(tenantId, used);
    else this.byTenant.delete(tenantId);
  }
}
