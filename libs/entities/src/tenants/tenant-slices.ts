import type { Transaction } from '@thornbill/database';
import type { Uuid } from '@thornbill/model';
import type { EntityKind } from '../common/entity-kind.js';
import { type SideTable, tableNameOf } from '../common/feature.js';
import type { Entity } from '../common/table.js';

const SLICE_ROWS = 2000;

/** Deletes some of a tenant's rows. Gives the cache keys that this makes stale, or null if none were left. */
export async function deleteSlice(
  transaction: Transaction,
  table: SideTable & Pick<EntityKind<Entity>, 'cacheKeys'>,
  tenantId: Uuid,
): Promise<string[] | null> {
  const name = tableNameOf(table);
  const rows = await transaction.query<{ ctid: string; id: Uuid }>(
    `SELECT ctid, ${table.cacheKeys ? 'id' : 'NULL'} FROM ${name}
     WHERE tenant_id = $1 LIMIT ${SLICE_ROWS} FOR UPDATE`,
    [tenantId],
  );
  if (rows.length === 0) return null;
  const ids = rows.map(({ id }) => id);
  const staleKeys = (await table.cacheKeys?.(transaction, ids)) ?? [];
  await transaction.query(`DELETE FROM ${name} WHERE ctid = ANY($1)`, [
    rows.map(({ ctid }) => ctid),
  ]);
  return staleKeys;
}
