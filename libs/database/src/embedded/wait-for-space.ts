// PostgreSQL cannot go on once a write to its log has failed, and recovery needs space as well. So
// the embedded one is never told of a full disk: its thread waits inside the write until it fits.
import { parentPort } from 'node:worker_threads';

/** What the database's thread tells the main one. */
export type WorkerReport = 'ready' | 'disk full' | 'disk has room';

/** The parts of Emscripten's file system that PGlite's types leave out. */
export interface HostFileSystem {
  realPath(node: unknown): string;
  tryFSOperation(operation: () => unknown): unknown;
  stream_ops: {
    write(stream: Stream, bytes: Int8Array, at: number, length: number, position: number): number;
    fsync?: (stream: Stream) => number;
  };
}

interface Stream {
  readonly nfd?: number;
  readonly node: { readonly name: string };
}

const OUT_OF_SPACE = ['ENOSPC', 'EDQUOT', 'EFBIG'];
const RETRY_PAUSE_MS = 250;
const sleeper = new Int32Array(new SharedArrayBuffer(4));

export function waitForSpace(files: HostFileSystem): void {
  const attempt = files.tryFSOperation.bind(files);
  const write = files.stream_ops.write.bind(files.stream_ops);
  let mayFail = false;

  // Every call that changes a host file passes through here.
  files.tryFSOperation = (operation) => attempt(mayFail ? operation : () => untilItFits(operation));

  files.stream_ops.write = (stream, bytes, at, length, position) => {
    // A query whose scratch file fills the disk should fail, which frees the space.
    mayFail = stream.node.name.startsWith('pgsql_tmp');
    try {
      // PostgreSQL would take a short write for a full disk.
      for (let done = 0; done < length;)
        done += write(stream, bytes, at + done, length - done, position + done);
      return length;
    } finally {
      mayFail = false;
    }
  };
}

function untilItFits(operation: () => unknown): unknown {
  for (let isWaiting = false; ; isWaiting = true) {
    try {
      const result = operation();
      if (isWaiting) parentPort?.postMessage('disk has room' satisfies WorkerReport);
      return result;
    } catch (error) {
      if (!OUT_OF_SPACE.includes((error as NodeJS.ErrnoException).code ?? '')) throw error;
    }
    if (!isWaiting) parentPort?.postMessage('disk full' satisfies WorkerReport);
    Atomics.wait(sleeper, 0, 0, RETRY_PAUSE_MS);
  }
}
