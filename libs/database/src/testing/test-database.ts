import { testRuntime } from '@thornbill/runtime/testing';
import { existsSync } from 'node:fs';
import { cp, mkdir, mkdtemp, rename, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { startEmbeddedServer } from '../embedded/embedded-server.js';
import { openDatabase } from '../open-database.js';
import type { Schema } from '../schema.js';

const WORKER_FILE = resolve('dist/thornbill/embedded-worker.js');
const TEMPLATE = resolve('node_modules/.cache/thornbill/empty-database');

/** A new data folder that holds an empty database. Copying one is much quicker than making it. */
export async function newDataDir(): Promise<string> {
  if (!existsSync(TEMPLATE)) {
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

/** The real embedded database. With a `dataDir` of the caller's, `close` leaves the data in place. */
export async function openTestDatabase(schemas: readonly Schema[] = [], dataDir?: string) {
  const folder = dataDir ?? (await newDataDir());
  const runtime = testRuntime({ THORNBILL_DATA_DIR: folder });
  const database = await openDatabase(schemas, { ...runtime, workerFile: WORKER_FILE });
  const close = async () => {
    await runtime.lifecycle.stop();
    if (dataDir === undefined) await rm(folder, { recursive: true });
  };
  return { ...runtime, database, close };
}
