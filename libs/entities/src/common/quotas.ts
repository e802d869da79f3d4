import { Injectable } from '@nestjs/common';
import type { Transaction } from '@thornbill/database';
import type { Uuid } from '@thornbill/model';
import { readLimits } from '../tenant-profiles/read-limits.js';
import { limitsCacheKey } from '../tenants/tenant.js';
import type { EntityKind } from './entity-kind.js';
import { QuotaError } from './errors.js';
import { advisoryLock } from './locks.js';
import { Lookups } from './lookups.js';
import type { Entity } from './table.js';

/** The tenant profile's limits on how many entities of a type a tenant may have. */
@Injectable()
export class Quotas {
  constructor(private readonly lookups: Lookups) {}

  /** Call it before the insert. Those who add to a limited type then take turns until they commit. */
  async admit<Row extends Entity>(
    transaction: Transaction,
    { quota, table, type, label }: EntityKind<Row>,
    tenantId: Uuid | null,
    added: number,
  ): Promise<void> {
    if (quota === undefined || tenantId === null) return;
    const limits = await this.lookups.get(
      limitsCacheKey(tenantId),
      (sql) => readLimits(sql, tenantId),
      transaction,
    );
    const limit = limits?.[quota];
    if (!limit) return;
    await advisoryLock(transaction, 'quota', type, tenantId);
    const [stored] = await transaction.query<{ count: number }>(
      `SELECT count(*) FROM ${table.options.name} WHERE tenant_id = $1`,
      [tenantId],
    );
    if ((stored?.count ?? 0) + added > limit) throw new QuotaError(label, type, limit);
  }
}
