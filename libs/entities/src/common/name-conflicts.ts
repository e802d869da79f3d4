import type { Transaction } from '@thornbill/database';
import type { Uuid } from '@thornbill/model';
import type { EntityKind } from './entity-kind.js';
import { advisoryLock } from './locks.js';
import { randomAlphanumerics } from './random-text.js';
import type { TenantEntity } from './table.js';

export interface NameConflictPolicy {
  readonly nameConflictPolicy?: 'FAIL' | 'UNIQUIFY' | undefined;
  readonly uniquifySeparator?: string | undefined;
  readonly uniquifyStrategy?: 'RANDOM' | 'INCREMENTAL' | undefined;
}

const RANDOM_SUFFIX_LENGTH = 6;

/** The name to save under. With `FAIL` it is the wanted one, and the table's constraint decides. */
export async function resolveName<Row extends TenantEntity>(
  transaction: Transaction,
  { type, table, nameProperty }: EntityKind<Row>,
  { tenantId, id, name }: { tenantId: Uuid; id: Uuid | undefined; name: string },
  { nameConflictPolicy, uniquifySeparator = '_', uniquifyStrategy }: NameConflictPolicy,
): Promise<string> {
  if (nameConflictPolicy !== 'UNIQUIFY') return name;
  await advisoryLock(transaction, type, tenantId, name);
  const rows = await transaction.query<{ name: string }>(
    `SELECT ${nameProperty} AS name FROM ${table.options.name}
     WHERE tenant_id = $1 AND starts_with(${nameProperty}, $2) AND id IS DISTINCT FROM $3`,
    [tenantId, name, id],
  );
  const taken = new Set(rows.map((row) => row.name));
  let candidate = name;
  for (let attempt = 1; taken.has(candidate); attempt++) {
    const suffix =
      uniquifyStrategy === 'INCREMENTAL' ? attempt : randomAlphanumerics(RANDOM_SUFFIX_LENGTH);
    candidate = `${name}${uniquifySeparator}${suffix}`;
  }
  return candidate;
}
