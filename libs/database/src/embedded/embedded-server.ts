import { toError } from '@thornbill/model';
import { StartupError } from '@thornbill/runtime';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { mkdir } from 'node:fs/promises';
import { resolve } from 'node:path';
import { Worker } from 'node:worker_threads';
import type pg from 'pg';
import { lockDirectory, turnAway } from './directory-lock.js';
import { EmbeddedSocket } from './embedded-socket.js';
import { grantStandstill } from './standstill.js';

export interface EmbeddedServer {
  readonly poolConfig: pg.PoolConfig;
  close(): Promise<void>;
}

/** The build puts the worker beside the bundle. */
const BUNDLED_WORKER = new URL('embedded-worker.js', import.meta.url);

interface Boot {
  readonly worker: Worker;
  readonly ready: Promise<unknown>;
  readonly exited: Promise<unknown>;
  readonly unlock: () => Promise<void>;
}

const earlyBoots = new Map<string, Boot>();

function databaseFolderOf(dataDir: string): string {
  return resolve(dataDir, 'postgres');
}

/** For a command that must not make a new database when it is given the wrong folder. */
export function requireEmbeddedDatabase(dataDir: string): void {
  if (existsSync(resolve(databaseFolderOf(dataDir), 'PG_VERSION'))) return;
  throw new StartupError(`There is no database in ${resolve(dataDir)}. See THORNBILL_DATA_DIR.`);
}

/** Lets the database start in its thread while the process is still loading code. It saves a second. */
export async function bootEmbeddedServerEarly(dataDir: string): Promise<void> {
  earlyBoots.set(dataDir, await boot(dataDir, BUNDLED_WORKER));
}

async function boot(dataDir: string, workerFile: URL | string): Promise<Boot> {
  await mkdir(dataDir, { recursive: true, mode: 0o700 }).catch((error: unknown) => {
    throw new StartupError(`THORNBILL_DATA_DIR cannot be used: ${toError(error).message}`);
  });
  let admit = turnAway;
  const unlock = await lockDirectory(dataDir, (visitor) => admit(visitor));
  const worker = new Worker(workerFile, { workerData: databaseFolderOf(dataDir) });
  admit = (visitor) => grantStandstill(visitor, worker);
  const exited = new Promise((done) => worker.once('exit', done));
  const ready = once(worker, 'message');
  // Whoever takes the boot hears of its failure.
  ready.catch(() => undefined);
  return { worker, ready, exited, unlock };
}

export async function startEmbeddedServer(
  dataDir: string,
  onCrash: (error: Error) => void,
  workerFile: URL | string = BUNDLED_WORKER,
): Promise<EmbeddedServer> {
  const { worker, ready, exited, unlock } =
    earlyBoots.get(dataDir) ?? (await boot(dataDir, workerFile));
  earlyBoots.delete(dataDir);
  let isClosing = false;
  await ready;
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
