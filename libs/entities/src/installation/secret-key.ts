import type { Sql, Transaction } from '@thornbill/database';
import { type Settings, StartupError } from '@thornbill/runtime';
import { hkdfSync } from 'node:crypto';
import {
  generateKeyFile,
  pendingFileOf,
  promotePendingFile,
  readKeyFile,
  secretKeyFile,
} from './key-file.js';

const IS_CURRENT = 'SELECT FROM installation WHERE key_check = $1';

export const IF_LOST = 'If its key is lost for good, run `thornbill rotate-key --lost`.';

/** The installation's one secret. Each use gets a key of its own from it. */
export class SecretKey {
  /** What the database knows its key by. */
  readonly check: Buffer;
  readonly #secret: string;

  constructor(secret: string) {
    this.#secret = secret;
    this.check = this.derive('key check');
  }

  /** What was signed or encrypted depends on `purpose`, so it never changes. */
  derive(purpose: string, bytes = 32): Buffer {
    return Buffer.from(hkdfSync('sha512', this.#secret, 'thornbill', purpose, bytes));
  }

  async isOf(sql: Sql): Promise<boolean> {
    return (await sql.query(IS_CURRENT, [this.check])).length > 0;
  }

  /** Before storing a secret: a process that was cut off during a rotation still has the old key. */
  async requireCurrent(transaction: Transaction): Promise<void> {
    if ((await transaction.query(`${IS_CURRENT} FOR KEY SHARE`, [this.check])).length === 0)
      throw new Error(
        'The secret key was changed. This process must start again, with the new one.',
      );
  }
}

/** Reads or generates the key. The first key that a database sees is the only one that it accepts. */
export async function loadSecretKey(settings: Settings, sql: Sql): Promise<SecretKey> {
  const file = secretKeyFile(settings.THORNBILL_DATA_DIR);
  let key = await configuredKey(settings, sql);
  if (key === undefined && (await hasKey(sql))) {
    throw new StartupError(
      `This database has a secret key, but THORNBILL_SECRET_KEY is unset and ${file} is missing. ${IF_LOST}`,
    );
  }
  key ??= new SecretKey(await generateKeyFile(file));
  await sql.query('INSERT INTO installation (key_check) VALUES ($1) ON CONFLICT DO NOTHING', [
    key.check,
  ]);
  if (await key.isOf(sql)) return key;
  throw new StartupError(
    `The secret key in ${keySourceOf(settings)} is not the one of this database. ${IF_LOST}`,
  );
}

/** The key of the setting or the file, right or not. It ends a rotation that stopped after its commit. */
export async function configuredKey(settings: Settings, sql: Sql): Promise<SecretKey | undefined> {
  if (settings.THORNBILL_SECRET_KEY !== undefined)
    return new SecretKey(settings.THORNBILL_SECRET_KEY);
  const file = secretKeyFile(settings.THORNBILL_DATA_DIR);
  if (await (await keyIn(pendingFileOf(file)))?.isOf(sql)) await promotePendingFile(file);
  return keyIn(file);
}

/** For the operator: the name of the setting, or the path of the file. */
export function keySourceOf(settings: Settings): string {
  return settings.THORNBILL_SECRET_KEY === undefined
    ? secretKeyFile(settings.THORNBILL_DATA_DIR)
    : 'THORNBILL_SECRET_KEY';
}

export async function hasKey(sql: Sql): Promise<boolean> {
  return (await sql.query('SELECT FROM installation')).length > 0;
}

async function keyIn(file: string): Promise<SecretKey | undefined> {
  const secret = await readKeyFile(file);
  return secret === undefined ? undefined : new SecretKey(secret);
}
