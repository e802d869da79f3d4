import type { Transaction } from '@thornbill/database';
import type { Uuid } from '@thornbill/model';
import { credentialsCacheKeys } from '../devices/device-credentials.js';

const SLICE_ROWS = 2000;

/** The tables in which a tenant may have very many rows, those that refer to others first. */
export const LARGE_TABLES = [
  'audit_log',
  'relation',
  'alarm',
  'device',
  'asset',
  'customer',
] as const;

/** Deletes some of a tenant's rows. Gives the cache keys that this makes stale, or null if none were left. */
export async function deleteSlice(
  transaction: Transaction,
  table: (typeof LARGE_TABLES)[number],
  tenantId: Uuid,
): Promise<string[] | null> {
  const rows = await transaction.query<{ ctid: string; id: Uuid }>(
    `SELECT ctid, ${table === 'device' ? 'id' : 'NULL'} FROM ${table}
     WHERE tenant_id = $1 LIMIT ${SLICE_ROWS} FOR UPDATE`,
    [tenantId],
  );
  if (rows.length === 0) return null;
  const ids = rows.map(({ id }) => id);
  const staleKeys = table === 'device' ? await credentialsCacheKeys(transaction, ids) : [];
  await transaction.query(`DELETE FROM ${table} WHERE ctid = ANY($1)`, [
    rows.map(({ ctid }) => ctid),
  ]);
  return staleKeys;
}
