import { cpSync, existsSync } from 'node:fs';
import { mkdir, mkdtemp, rename, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';

export const WORKER_FILE = resolve('dist/thornbill/embedded-worker.js');
const TEMPLATES = resolve('node_modules/.cache/thornbill');

/** A data folder that is filled once and kept. Copying one is much quicker than making it. */
export async function template(name: string, fill: (folder: string) => Promise<void>) {
  const folder = join(TEMPLATES, name);
  if (!existsSync(folder)) {
    await mkdir(TEMPLATES, { recursive: true });
    const draft = await mkdtemp(`${folder}-`);
    await fill(draft);
    // Another test file may have been quicker.
    await rename(draft, folder).catch(() => rm(draft, { recursive: true }));
  }
  return folder;
}

export async function copyOf(folder: string): Promise<string> {
  const dataDir = await mkdtemp(join(tmpdir(), 'thornbill-'));
  cpSync(folder, dataDir, { recursive: true });
  return dataDir;
}

export function emptyTemplate(): Promise<string> {
  return template('empty-database', async (folder) => {
    // Only now, as it brings much code that a test of a running server does not need.
    const { startEmbeddedServer } = await import('../embedded/embedded-server.js');
    await (await startEmbeddedServer(folder, {}, WORKER_FILE)).close();
  });
}

/** A new data folder that holds an empty database. */
export const newDataDir = async () => copyOf(await emptyTemplate());
