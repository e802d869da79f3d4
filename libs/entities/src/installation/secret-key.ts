import type { Database } from '@thornbill/database';
import { type Settings, StartupError } from '@thornbill/runtime';
import { hkdfSync, randomBytes } from 'node:crypto';
import { existsSync } from 'node:fs';
import { mkdir, open, readFile, rename, writeFile } from 'node:fs/promises';
import { dirname, resolve } from 'node:path';

export function secretKeyFile(dataDir: string): string {
  return resolve(dataDir, 'secret-key');
}

/** The installation's one secret. Each use gets a key of its own from it. */
export class SecretKey {
  readonly #secret: string;

  constructor(secret: string) {
    this.#secret = secret;
  }

  /** What was signed or encrypted depends on `purpose`, so it never changes. */
  derive(purpose: string, bytes = 32): Buffer {
    return Buffer.from(hkdfSync('sha512', this.#secret, 'thornbill', purpose, bytes));
  }
}

/** Reads or generates the key. The first key that a database sees is the only one that it accepts. */
export async function loadSecretKey(settings: Settings, database: Database): Promise<SecretKey> {
  const file = secretKeyFile(settings.THORNBILL_DATA_DIR);
  const given = settings.THORNBILL_SECRET_KEY;
  if (given === undefined && !existsSync(file)) {
    if ((await database.query('SELECT FROM installation')).length > 0) {
      throw new StartupError(
        `This database has a secret key, but THORNBILL_SECRET_KEY is unset and ${file} is missing.`,
      );
    }
    await writeDurably(file, `${randomBytes(48).toString('base64url')}\n`);
  }
  const key = new SecretKey(given ?? (await readFile(file, 'utf8')).trim());
  const check = key.derive('key check');
  const [stored] = await database.query<{ key_check: Buffer }>(
    `INSERT INTO installation (key_check) VALUES ($1)
     ON CONFLICT (is_only_row) DO UPDATE SET is_only_row = true RETURNING key_check`,
    [check],
  );
  if (!stored?.key_check.equals(check)) {
    const source = given === undefined ? file : 'THORNBILL_SECRET_KEY';
    throw new StartupError(`The secret key in ${source} is not the one of this database.`);
  }
  return key;
}

/** The file is whole and on disk before the database comes to depend on it. */
async function writeDurably(file: string, text: string): Promise<void> {
  await mkdir(dirname(file), { recursive: true, mode: 0o700 });
  await writeFile(`${file}.new`, text, { mode: 0o600, flush: true });
  await rename(`${file}.new`, file);
  // Windows cannot sync a folder.
  if (process.platform === 'win32') return;
  const folder = await open(dirname(file));
  await folder.sync().finally(() => folder.close());
}
