import { StartupError } from '@thornbill/runtime';
import { createHash, randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { mkdtemp, readdir, realpath, rm, symlink } from 'node:fs/promises';
import { connect, createServer, type Server, type Socket } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

/** The system cuts the path of a socket at about 100 bytes, without a word. */
const MAX_FOLDER_BYTES = 80;

/**
 * Keeps other processes out of a folder, until the returned function is called or this one dies.
 * The lock is a listening socket in the folder: unlike a file with a process id, it cannot outlive
 * its holder, and it is seen from another container.
 */
export async function lockDirectory(
  directory: string,
  onVisit = refuseConnection,
): Promise<() => Promise<void>> {
  const folder = await realpath(directory);
  const name = `lock-${randomBytes(4).toString('hex')}.sock`;
  const server = createServer((socket) => onVisit(socket.on('error', () => undefined))).unref();
  const release = async (): Promise<void> => {
    server.close();
    await rm(join(folder, name), { force: true });
  };
  const isAlone =
    process.platform === 'win32'
      ? await holdPipe(server, folder)
      : await throughShortPath(folder, (path) => holdSocket(server, path, name));
  if (isAlone) return release;
  await release();
  throw new StartupError(
    `Another Thornbill is using ${folder}. Stop it, or set THORNBILL_DATA_DIR.`,
  );
}

export function refuseConnection(visitor: Socket): void {
  visitor.destroy();
}

export function isLockFile(name: string): boolean {
  return /^lock-\w+\.sock$/.test(name);
}

/** A connection to the process that holds a folder, if one does. */
export async function visitHolder(directory: string): Promise<Socket | undefined> {
  const folder = await realpath(directory);
  if (process.platform === 'win32') return visit(pipeOf(folder));
  return throughShortPath(folder, async (path) => {
    for (const name of (await readdir(path)).filter(isLockFile)) {
      const holder = await visit(join(path, name));
      if (holder !== undefined) return holder;
    }
    return undefined;
  });
}

/** Listens first and looks second, so that of two that start together at most one stays. */
async function holdSocket(server: Server, folder: string, name: string): Promise<boolean> {
  await once(server.listen(join(folder, name)), 'listening');
  for (const other of await readdir(folder)) {
    if (other === name || !isLockFile(other)) continue;
    if (await answers(join(folder, other))) return false;
    await rm(join(folder, other), { force: true });
  }
  return true;
}

function pipeOf(folder: string): string {
  return `\\\\.\\pipe\\thornbill-${createHash('sha256').update(folder).digest('hex')}`;
}

function holdPipe(server: Server, folder: string): Promise<boolean> {
  return once(server.listen(pipeOf(folder)), 'listening').then(
    () => true,
    () => false,
  );
}

/** A lock that cannot be asked, such as another user's, may well be held. */
function answers(path: string): Promise<boolean> {
  return visit(path).then(
    (holder) => holder?.destroy() !== undefined,
    () => true,
  );
}

async function visit(path: string): Promise<Socket | undefined> {
  const socket = connect(path).on('error', () => undefined);
  try {
    await once(socket, 'connect');
    return socket;
  } catch (error) {
    if (['ECONNREFUSED', 'ENOENT'].includes((error as NodeJS.ErrnoException).code ?? ''))
      return undefined;
    throw error;
  }
}

async function throughShortPath<Result>(
  folder: string,
  use: (path: string) => Promise<Result>,
): Promise<Result> {
  if (Buffer.byteLength(folder) <= MAX_FOLDER_BYTES) return use(folder);
  const scratch = await mkdtemp(join(tmpdir(), 'tb-'));
  try {
    await symlink(folder, join(scratch, 'd'));
    return await use(join(scratch, 'd'));
  } finally {
    await rm(scratch, { recursive: true });
  }
}
