import { toError } from '@thornbill/model';
import { Signal, StartupError } from '@thornbill/runtime';
import { existsSync, readFileSync } from 'node:fs';
import { mkdir } from 'node:fs/promises';
import { resolve } from 'node:path';
import { Worker } from 'node:worker_threads';
import type pg from 'pg';
import { DISK_FULL } from '../errors.js';
import { lockDirectory, refuseConnection } from './directory-lock.js';
import { EmbeddedSocket } from './embedded-socket.js';
import { refuseMoved } from './moved-mark.js';
import { servePauseRequests } from './pause.js';
import type { WorkerReport } from './wait-for-space.js';

export interface EmbeddedServer {
  readonly poolConfig: pg.PoolConfig;
  close(): Promise<void>;
}

export interface EmbeddedServerEvents {
  onCrash?(error: Error): void;
  /** While the disk is full, the database waits. Without this listener, a start fails instead. */
  onDiskFull?(isFull: boolean): void;
}

/** The major version inside PGlite. PostgreSQL opens no other version's files. */
export const POSTGRES_VERSION = '19';

/** An overflow is a crash, so this is far above what our inputs can nest. Only what is used costs memory. */
const STACK_MB = 256;

/** The build puts the worker beside the bundle. */
const BUNDLED_WORKER = new URL('embedded-worker.js', import.meta.url);

interface Boot {
  readonly worker: Worker;
  readonly state: { isReady: boolean; isDiskFull: boolean; failure?: Error };
  readonly changed: Signal;
  readonly exited: Promise<unknown>;
  readonly unlock: () => Promise<void>;
}

const earlyBoots = new Map<string, Boot>();

function databaseFolderOf(dataDir: string): string {
  return resolve(dataDir, 'postgres');
}

/** For a command that must not make a new database when it is given the wrong folder. */
export function requireEmbeddedDatabase(dataDir: string): void {
  refuseMoved(dataDir);
  if (existsSync(resolve(databaseFolderOf(dataDir), 'PG_VERSION'))) return;
  throw new StartupError(`There is no database in ${resolve(dataDir)}. See THORNBILL_DATA_DIR.`);
}

function refuseOtherVersion(dataDir: string): void {
  const file = resolve(databaseFolderOf(dataDir), 'PG_VERSION');
  const version = existsSync(file) ? readFileSync(file, 'utf8').trim() : POSTGRES_VERSION;
  if (version === POSTGRES_VERSION) return;
  throw new StartupError(
    `The database in ${resolve(dataDir)} is of PostgreSQL ${version}, and this Thornbill embeds ` +
      `PostgreSQL ${POSTGRES_VERSION}. Nothing was changed. Open it with the Thornbill that wrote ` +
      'it, whose `thornbill move-database` can copy it to a server.',
  );
}

/** Lets the database start in its thread while the process is still loading code. It saves a second. */
export async function bootEmbeddedServerEarly(dataDir: string): Promise<void> {
  earlyBoots.set(dataDir, await boot(dataDir, BUNDLED_WORKER));
}

async function boot(dataDir: string, workerFile: URL | string): Promise<Boot> {
  await mkdir(dataDir, { recursive: true, mode: 0o700 }).catch((error: unknown) => {
    throw new StartupError(`THORNBILL_DATA_DIR cannot be used: ${toError(error).message}`);
  });
  refuseMoved(dataDir);
  refuseOtherVersion(dataDir);
  let admit = refuseConnection;
  const unlock = await lockDirectory(dataDir, (visitor) => admit(visitor));
  const worker = new Worker(workerFile, {
    workerData: databaseFolderOf(dataDir),
    resourceLimits: { stackSizeMb: STACK_MB },
  });
  admit = (visitor) => servePauseRequests(visitor, worker);
  const state: Boot['state'] = { isReady: false, isDiskFull: false };
  const changed = new Signal();
  const fail = (error: Error): void => {
    state.failure ??= error;
    changed.emit();
  };
  worker.on('error', fail).on('message', (report: WorkerReport) => {
    if (report === 'ready') state.isReady = true;
    else state.isDiskFull = report === 'disk full';
    changed.emit();
  });
  const exited = new Promise((done) => worker.once('exit', done));
  void exited.then(() => fail(new Error('The embedded database stopped')));
  return { worker, state, changed, exited, unlock };
}

export async function startEmbeddedServer(
  dataDir: string,
  events: EmbeddedServerEvents = {},
  workerFile: URL | string = BUNDLED_WORKER,
): Promise<EmbeddedServer> {
  const { worker, state, changed, exited, unlock } =
    earlyBoots.get(dataDir) ?? (await boot(dataDir, workerFile));
  earlyBoots.delete(dataDir);
  const tellOfDisk = (): void => {
    if (events.onDiskFull) events.onDiskFull(state.isDiskFull);
    else if (state.isDiskFull) state.failure ??= new StartupError(DISK_FULL);
  };
  tellOfDisk();
  changed.on(tellOfDisk);
  await changed.until(() => state.isReady || state.failure !== undefined);
  if (state.failure) {
    await worker.terminate();
    await unlock();
    throw state.failure;
  }
  const stopWatching = changed.on(() => state.failure && events.onCrash?.(state.failure));
  return {
    poolConfig: {
      user: 'postgres',
      database: 'postgres',
      ssl: false,
      max: 1,
      stream: () => new EmbeddedSocket(worker),
    },
    async close() {
      stopWatching();
      worker.postMessage('close');
      // The files of a database that is cut off are as after a crash, with every commit in them.
      await changed.until(() => state.isDiskFull || state.failure !== undefined);
      await worker.terminate();
      await exited;
      await unlock();
    },
  };
}
