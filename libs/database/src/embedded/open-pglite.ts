import { PGlite } from '@electric-sql/pglite';
import { pg_trgm } from '@electric-sql/pglite/contrib/pg_trgm';
import { existsSync, fsyncSync, rmSync } from 'node:fs';
import { publishFolder, syncPath } from './sync-to-disk.js';

const SETTINGS = {
  fsync: 'on',
  // PGlite's fdatasync does nothing, and cannot be replaced.
  wal_sync_method: 'fsync',
  shared_buffers: '32MB',
  // Recovery replays all the log since the last checkpoint, so this bounds the time of a restart.
  max_wal_size: '64MB',
  min_wal_size: '32MB',
};

/** The parts of Emscripten's file system that PGlite's types leave out. */
interface HostFileSystem {
  realPath(node: unknown): string;
  stream_ops: { fsync?: (stream: { nfd?: number; node: unknown }) => number };
}

/** Opens PGlite so that a commit reaches the disk, which as shipped it does not. */
export async function openPglite(directory: string): Promise<PGlite> {
  if (!existsSync(directory)) await initialise(directory);
  return PGlite.create({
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
          Promise.resolve({ emscriptenOpts: { ...options, postRun: [addFsync] } }),
      },
    },
  });
}

function addFsync({ NODEFS }: { NODEFS: HostFileSystem }): void {
  NODEFS.stream_ops.fsync = ({ nfd, node }) => {
    try {
      // A directory has no descriptor of the host's.
      if (nfd === undefined) syncPath(NODEFS.realPath(node));
      else fsyncSync(nfd);
    } catch (error) {
      // After a failed sync nothing is known of the file, and PGlite would swallow an exception.
      console.error('The embedded database could not sync to disk', error);
      process.exit(1);
    }
    return 0;
  };
}

async function initialise(directory: string): Promise<void> {
  const draft = `${directory}.new`;
  rmSync(draft, { recursive: true, force: true });
  await (await PGlite.create({ dataDir: draft })).close();
  publishFolder(draft, directory);
}
