import { randomBytes } from 'node:crypto';
import { existsSync } from 'node:fs';
import { mkdir, open, readFile, rename, writeFile } from 'node:fs/promises';
import { dirname, resolve } from 'node:path';

export function secretKeyFile(dataDir: string): string {
  return resolve(dataDir, 'secret-key');
}

/** Where a new key waits until the database has taken it. */
export function pendingFileOf(file: string): string {
  return `${file}.next`;
}

export async function readKeyFile(file: string): Promise<string | undefined> {
  return existsSync(file) ? (await readFile(file, 'utf8')).trim() : undefined;
}

/** Gives the new key. The file is whole and on disk before the database comes to depend on it. */
export async function generateKeyFile(file: string): Promise<string> {
  const secret = randomBytes(48).toString('base64url');
  await mkdir(dirname(file), { recursive: true, mode: 0o700 });
  await writeFile(`${file}.new`, `${secret}\n`, { mode: 0o600, flush: true });
  await renameDurably(`${file}.new`, file);
  return secret;
}

/** The old key stays beside it, since earlier backups open with no other. */
export async function promotePendingFile(file: string): Promise<void> {
  if (existsSync(file)) await renameDurably(file, `${file}.until-${Date.now()}`);
  await renameDurably(pendingFileOf(file), file);
}

async function renameDurably(from: string, to: string): Promise<void> {
  await rename(from, to);
  // Windows cannot sync a folder.
  if (process.platform === 'win32') return;
  const folder = await open(dirname(to));
  await folder.sync().finally(() => folder.close());
}
