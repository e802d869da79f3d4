import { PGlite } from '@electric-sql/pglite';
import { pg_trgm } from '@electric-sql/pglite/contrib/pg_trgm';
import { existsSync, fsyncSync, rmSync, writeSync } from 'node:fs';
import { inspect } from 'node:util';
import { publishFolder, syncPath } from './sync-to-disk.js';
import { type HostFileSystem, waitForSpace } from './wait-for-space.js';

const SETTINGS = {
  fsync: 'on',
  // PGlite's fdatasync does nothing, and cannot be replaced.
  wal_sync_method: 'fsync',
  shared_buffers: '32MB',
  // Recovery replays all the log since the last checkpoint, so this bounds the time of a restart.
  max_wal_size: '64MB',
  min_wal_size: '32MB',
};

/** The parts of PGlite's Emscripten module that are patched here. */
interface PostgresModule {
  NODEFS: HostFileSystem;
  _PostgresMainLoopOnce(): void;
}

/** The status with which PostgreSQL unwinds after an ordinary error. */
const STATEMENT_FAILED = 100;

/** Opens PGlite so that a commit reaches the disk, which as shipped it does not. */
export async function openPglite(directory: string): Promise<PGlite> {
  if (!existsSync(directory)) await initialise(directory);
  return open(directory);
}

async function open(directory: string): Promise<PGlite> {
  const database = await PGlite.create({
    dataDir: directory,
    startParams: [
      ...PGlite.defaultStartParams.filter((parameter) => parameter !== '-F'),
      ...Object.entries(SETTINGS).flatMap(([name, value]) => ['-c', `${name}=${value}`]),
    ],
    extensions: {
      pg_trgm,
      // This runs before PostgreSQL starts, so that crash recovery syncs what it repairs.
      sync: {
        name: 'sync',
        setup: (_database, options: object) =>
          Promise.resolve({ emscriptenOpts: { ...options, postRun: [patchFileSystem] } }),
      },
    },
  });
  stopOnCrash(database.Module);
  return database;
}

/** PGlite swallows a PANIC and any other crash, and then answers as if statements had worked. */
function stopOnCrash(postgres: PostgresModule): void {
  const runOnce = postgres._PostgresMainLoopOnce.bind(postgres);
  postgres._PostgresMainLoopOnce = () => {
    try {
      runOnce();
    } catch (error) {
      if ((error as { status?: number }).status === STATEMENT_FAILED) throw error;
      stopNow('The embedded database crashed', error);
    }
  };
}

/** Ends the thread. PGlite would swallow an exception. */
function stopNow(reason: string, error: unknown): never {
  // A worker's console goes through the main thread, which exits first.
  writeSync(2, `${reason}: ${inspect(error)}\n`);
  process.exit(1);
}

function patchFileSystem({ NODEFS }: PostgresModule): void {
  waitForSpace(NODEFS);
  NODEFS.stream_ops.fsync = ({ nfd, node }) => {
    try {
      // A directory has no descriptor of the host's.
      if (nfd === undefined) syncPath(NODEFS.realPath(node));
      else fsyncSync(nfd);
    } catch (error) {
      // After a failed sync nothing is known of the file.
      stopNow('The embedded database could not sync to disk', error);
    }
    return 0;
  };
}

async function initialise(directory: string): Promise<void> {
  const draft = `${directory}.new`;
  rmSync(draft, { recursive: true, force: true });
  await (await open(draft)).close();
  publishFolder(draft, directory);
}
