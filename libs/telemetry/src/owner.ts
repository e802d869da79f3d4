import type { Uuid } from '@thornbill/model';

/**
 * Whose data a call touches. Whoever makes one has checked the access. The stores also keep
 * tenants apart by themselves: another tenant's entity id finds nothing.
 */
export interface Owner {
  readonly tenantId: Uuid;
  readonly entityId: Uuid;
}
