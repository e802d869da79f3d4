// Whether a library takes a file, and under which keys. Hold the library's lock while you ask.
import type { Transaction } from '@thornbill/database';
import { BadFieldsError, BadInputError, type Uuid } from '@thornbill/model';
import { extname } from 'node:path/posix';
import { advisoryLock } from '../common/locks.js';
import { randomAlphanumerics } from '../common/random-text.js';
import { readLimits } from '../tenant-profiles/read-limits.js';
import type { ResourceType } from './resource.js';

const PUBLIC_KEY = /^[A-Za-z\d]{32}$/;

/** Take it before the lock of any resource's row. */
export function lockLibrary(transaction: Transaction, tenantId: Uuid | null): Promise<void> {
  return advisoryLock(transaction, 'resources', tenantId ?? 'system');
}

export function checkFileName(property: string, name: string): void {
  const refuse = (message: string): never => {
    throw new BadFieldsError([{ path: [property], message }], message);
  };
  if (name.trim() === '') refuse('Resource file name should be specified!');
  if (/[/\\\p{Cc}]|^\.\.?$/u.test(name)) refuse('File name contains forbidden symbols');
}

/** A file that is no larger than the one that it replaces always has room. */
export async function checkRoom(
  transaction: Transaction,
  tenantId: Uuid | null,
  size: number,
  replacedSize: number,
): Promise<void> {
  const limits = tenantId && (await readLimits(transaction, tenantId));
  if (!limits) return;
  const { maxResourceSize, maxResourcesInBytes } = limits;
  if (maxResourceSize && size > maxResourceSize)
    throw new BadInputError(`Resource exceeds the maximum size of ${maxResourceSize} bytes`);
  if (!maxResourcesInBytes || size <= replacedSize) return;
  const [used] = await transaction.query<{ bytes: number | null }>(
    'SELECT sum(data_size)::bigint AS bytes FROM resource WHERE tenant_id = $1',
    [tenantId],
  );
  if ((used?.bytes ?? 0) - replacedSize + size > maxResourcesInBytes) {
    throw new BadInputError(
      `The tenant's images and resources would exceed the limit of ${maxResourcesInBytes} bytes`,
    );
  }
}

/** `plan.png`, or else `plan_(1).png`, and so on. */
export async function freeKey(
  transaction: Transaction,
  tenantId: Uuid | null,
  type: ResourceType,
  wanted: string,
): Promise<string> {
  const extension = extname(wanted);
  const stem = wanted.slice(0, wanted.length - extension.length);
  const rows = await transaction.query<{ key: string }>(
    `SELECT resource_key AS key FROM resource
     WHERE (tenant_id = $1 OR $1 IS NULL AND tenant_id IS NULL) AND resource_type = $2
       AND (resource_key = $3 OR starts_with(resource_key, $4))`,
    [tenantId, type, wanted, `${stem}_(`],
  );
  const taken = new Set(rows.map(({ key }) => key));
  let key = wanted;
  for (let copy = 1; taken.has(key); copy++) key = `${stem}_(${copy})${extension}`;
  return key;
}

/** An imported image keeps its own where it can, so that links to it go on working. */
export async function freePublicKey(
  transaction: Transaction,
  wanted: string | null | undefined,
): Promise<string> {
  if (!wanted || !PUBLIC_KEY.test(wanted)) return randomAlphanumerics(32);
  const taken = await transaction.query('SELECT FROM resource WHERE public_resource_key = $1', [
    wanted,
  ]);
  return taken.length > 0 ? randomAlphanumerics(32) : wanted;
}
