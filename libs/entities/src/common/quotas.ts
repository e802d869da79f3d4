import { Injectable } from '@nestjs/common';
import type { Sql, Transaction } from '@thornbill/database';
import type { Uuid } from '@thornbill/model';
import { configurationCacheKey } from '../tenants/tenant.js';
import type { EntityKind } from './entity-kind.js';
import { QuotaError } from './errors.js';
import { advisoryLock } from './locks.js';
import { Lookups } from './lookups.js';
import type { Document, Entity } from './table.js';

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
    const configuration = await this.lookups.get(
      configurationCacheKey(tenantId),
      (sql) => readConfiguration(sql, tenantId),
      transaction,
    );
    const limit = Number(configuration?.[quota]);
    if (!(limit > 0)) return;
    await advisoryLock(transaction, 'quota', type, tenantId);
    const [stored] = await transaction.query<{ count: number }>(
      `SELECT count(*) FROM ${table.options.name} WHERE tenant_id = $1`,
      [tenantId],
    );
    if ((stored?.count ?? 0) + added > limit) throw new QuotaError(label, type, limit);
  }
}

/** The `configuration` of the tenant's profile. Null if the tenant is gone. */
export async function readConfiguration(sql: Sql, tenantId: Uuid): Promise<Document | null> {
  const [row] = await sql.query<{ configuration: Document }>(
    `SELECT profile_data -> 'configuration' AS configuration
     FROM tenant JOIN tenant_profile ON tenant_profile.id = tenant_profile_id
     WHERE tenant.id = $1`,
    [tenantId],
  );
  return row?.configuration ?? null;
}
