import { testRuntime } from '@thornbill/runtime/testing';
import { rm } from 'node:fs/promises';
import { openDatabase } from '../open-database.js';
import type { Schema } from '../schema.js';
import { newDataDir, WORKER_FILE } from './data-dir.js';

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
