import { toError } from '@thornbill/model';
import { StartupError } from '@thornbill/runtime';
import { once } from 'node:events';
import { mkdir } from 'node:fs/promises';
import { resolve } from 'node:path';
import { Worker } from 'node:worker_threads';
import type pg from 'pg';
import { lockDirectory } from './directory-lock.js';
import { EmbeddedSocket } from './embedded-socket.js';

export interface EmbeddedServer {
  readonly poolConfig: pg.PoolConfig;
  close(): Promise<void>;
}

/** The build puts the worker beside the bundle. */
const BUNDLED_WORKER = new URL('embedded-worker.js', import.meta.url);

export async function startEmbeddedServer(
  dataDir: string,
  onCrash: (error: Error) => void,
  workerFile: URL | string = BUNDLED_WORKER,
): Promise<EmbeddedServer> {
  await mkdir(dataDir, { recursive: true, mode: 0o700 }).catch((error: unknown) => {
    throw new StartupError(`THORNBILL_DATA_DIR cannot be used: ${toError(error).message}`);
  });
  const unlock = await lockDirectory(dataDir);
  const worker = new Worker(workerFile, { workerData: resolve(dataDir, 'postgres') });
  const exited = new Promise((done) => worker.once('exit', done));
  let isClosing = false;
  await once(worker, 'message');
  worker.on('error', onCrash);
  void exited.then(() => {
    if (!isClosing) onCrash(new Error('The embedded database stopped'));
  });
  return {
    poolConfig: {
      user: 'postgres',
      database: 'postgres',
      ssl: false,
      max: 1,
      stream: () => new EmbeddedSocket(worker),
    },
    async close() {
      isClosing = true;
      worker.postMessage('close');
      await exited;
      await unlock();
    },
  };
}
