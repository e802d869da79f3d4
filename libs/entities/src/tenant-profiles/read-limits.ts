import type { Sql } from '@thornbill/database';
import type { Uuid } from '@thornbill/model';
import type { Document } from '../common/table.js';
import { limitsIn, type TenantLimits } from './tenant-limits.js';

const DAY_MS = 86_400_000;

/** Those of the tenant's profile. Null if the tenant is gone. */
export async function readLimits(sql: Sql, tenantId: Uuid): Promise<TenantLimits | null> {
  const [row] = await sql.query<{ configuration: Document }>(
    `SELECT profile_data -> 'configuration' AS configuration
     FROM tenant JOIN tenant_profile ON tenant_profile.id = tenant_profile_id
     WHERE tenant.id = $1`,
    [tenantId],
  );
  return row ? limitsIn(row.configuration) : null;
}

/** Each profile's limits, with the tenants that are on it. */
export async function readAllLimits(
  sql: Sql,
): Promise<{ limits: TenantLimits; tenantIds: Uuid[] }[]> {
  const rows = await sql.query<{ configuration: Document; tenantIds: Uuid[] }>(
    `SELECT profile_data -> 'configuration' AS configuration, array_agg(tenant.id::text) AS "tenantIds"
     FROM tenant JOIN tenant_profile ON tenant_profile.id = tenant_profile_id GROUP BY tenant_profile.id`,
  );
  return rows.map(({ configuration, tenantIds }) => ({
    limits: limitsIn(configuration),
    tenantIds,
  }));
}

/** What is older than this time has outlived its TTL. Undefined if nothing has, as with a TTL of 0. */
export function expiredBefore(ttlDays: number, now: number): number | undefined {
  const time = Math.floor(now - ttlDays * DAY_MS);
  return ttlDays > 0 && time > 0 ? time : undefined;
}
