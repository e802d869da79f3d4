import { StartupError } from '@thornbill/runtime';
import { createHash, randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { mkdtemp, readdir, realpath, rm, symlink } from 'node:fs/promises';
import { connect, createServer, type Server } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

/** The system cuts the path of a socket at about 100 bytes, without a word. */
const MAX_FOLDER_BYTES = 80;

/**
 * Keeps other processes out of a folder, until the returned function is called or this one dies.
 * The lock is a listening socket in the folder: unlike a file with a process id, it cannot outlive
 * its holder, and it is seen from another container.
 */
export async function lockDirectory(directory: string): Promise<() => Promise<void>> {
  const folder = await realpath(directory);
  const name = `lock-${randomBytes(4).toString('hex')}.sock`;
  const server = createServer((socket) => socket.destroy()).unref();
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

/** Listens first and looks second, so that of two that start together at most one stays. */
async function holdSocket(server: Server, folder: string, name: string): Promise<boolean> {
  await once(server.listen(join(folder, name)), 'listening');
  for (const other of await readdir(folder)) {
    if (other === name || !/^lock-\w+\.sock$/.test(other)) continue;
    if (await answers(join(folder, other))) return false;
    await rm(join(folder, other), { force: true });
  }
  return true;
}

function holdPipe(server: Server, folder: string): Promise<boolean> {
  const pipe = `\\\\.\\pipe\\thornbill-${createHash('sha256').update(folder).digest('hex')}`;
  return once(server.listen(pipe), 'listening').then(
    () => true,
    () => false,
  );
}

async function answers(path: string): Promise<boolean> {
  const socket = connect(path);
  try {
    await once(socket, 'connect');
    return true;
  } catch (error) {
    return !['ECONNREFUSED', 'ENOENT'].includes((error as NodeJS.ErrnoException).code ?? '');
  } finally {
    socket.destroy();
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
