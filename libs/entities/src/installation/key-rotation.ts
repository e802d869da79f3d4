import { type Database, excludeServices, type Transaction } from '@thornbill/database';
import { type Settings, StartupError } from '@thornbill/runtime';
import type { QueryRunner } from 'typeorm';
import { generateKeyFile, pendingFileOf, secretKeyFile } from './key-file.js';
import { configuredKey, hasKey, IF_LOST, keySourceOf, SecretKey } from './secret-key.js';

/** Encrypts a feature's secrets with the new key. Without the old one it drops them, and names each. */
export type SecretStore = (
  transaction: Transaction,
  oldKey: SecretKey | undefined,
  newKey: SecretKey,
) => Promise<string[]>;

export interface Rotation {
  readonly stores: readonly SecretStore[];
  readonly newSecret?: string | undefined;
  /** Go on without the old key. If it is there after all, it is used, and nothing is lost. */
  readonly isLost?: boolean | undefined;
  /** Called before the commit, so that no secret goes without being named. */
  readonly onLost: (secrets: readonly string[]) => void;
}

/** All in one transaction, so the database has one key or the other. False if it had the new one. */
export async function rotateKey(
  database: Database,
  settings: Settings,
  rotation: Rotation,
): Promise<boolean> {
  const isChanged = await database.transaction(async (transaction) => {
    if (!(await excludeServices(transaction.manager.queryRunner as QueryRunner))) {
      throw new StartupError(
        'Thornbill is still using this database. Stop the monolith, or every tb-core and rule engine.',
      );
    }
    if (!(await hasKey(transaction)))
      throw new StartupError('This database has no secret key yet. Its first start gives it one.');
    // Waits for whoever is storing a secret.
    await transaction.query('SELECT FROM installation FOR UPDATE');
    const keys = await chooseKeys(transaction, settings, rotation);
    if (keys === undefined) return false;
    for (const reseal of rotation.stores)
      rotation.onLost(await reseal(transaction, keys.oldKey, keys.newKey));
    await transaction.query('UPDATE installation SET key_check = $1', [keys.newKey.check]);
    return true;
  });
  // Puts a generated key's file in its place.
  await configuredKey(settings, database);
  return isChanged;
}

async function chooseKeys(
  transaction: Transaction,
  settings: Settings,
  { newSecret, isLost }: Rotation,
): Promise<{ oldKey: SecretKey | undefined; newKey: SecretKey } | undefined> {
  const configured = await configuredKey(settings, transaction);
  const oldKey = (await configured?.isOf(transaction)) ? configured : undefined;
  // A configured key is never replaced for being wrong: it may be another database's.
  const fallback = isLost ? configured : undefined;
  const wanted = newSecret === undefined ? fallback : new SecretKey(newSecret);
  if (await wanted?.isOf(transaction)) return undefined;
  if (oldKey === undefined && !isLost) {
    throw new StartupError(
      `The secret key of this database is not in ${keySourceOf(settings)}. ${IF_LOST}`,
    );
  }
  if (wanted !== undefined) return { oldKey, newKey: wanted };
  if (settings.THORNBILL_SECRET_KEY !== undefined)
    throw new StartupError('Put the new key in THORNBILL_NEW_SECRET_KEY, and keep a copy of it.');
  const pending = pendingFileOf(secretKeyFile(settings.THORNBILL_DATA_DIR));
  return { oldKey, newKey: new SecretKey(await generateKeyFile(pending)) };
}
