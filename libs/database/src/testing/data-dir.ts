import { existsSync } from 'node:fs';
import { cp, mkdir, mkdtemp, rename, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';

export const WORKER_FILE = resolve('dist/thornbill/embedded-worker.js');
const TEMPLATE = resolve('node_modules/.cache/thornbill/empty-database');

/** A new data folder that holds an empty database. Copying one is much quicker than making it. */
export async function newDataDir(): Promise<string> {
  if (!existsSync(TEMPLATE)) {
    // Only now, as it brings much code that a test of a running server does not need.
    const { startEmbeddedServer } = await import('../embedded/embedded-server.js');
    await mkdir(join(TEMPLATE, '..'), { recursive: true });
    const draft = await mkdtemp(`${TEMPLATE}-`);
    await (await startEmbeddedServer(draft, {}, WORKER_FILE)).close();
    // Another test file may have been quicker.
    await rename(draft, TEMPLATE).catch(() => rm(draft, { recursive: true }));
  }
  const dataDir = await mkdtemp(join(tmpdir(), 'thornbill-'));
  await cp(TEMPLATE, dataDir, { recursive: true });
  return dataDir;
}
