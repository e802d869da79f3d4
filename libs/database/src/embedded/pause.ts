// The embedded database has one thread, and nothing else writes its files. While that thread stands
// between two statements, the files are as a crash would leave them, with every commit in them.
// Another process asks for such a pause over the socket that locks the data folder.
import { StartupError } from '@thornbill/runtime';
import { once } from 'node:events';
import type { Socket } from 'node:net';
import { MessageChannel, type MessagePort, type Worker } from 'node:worker_threads';

const HEARTBEAT_MS = 1000;
/** An asker that was suspended must not hold the database for ever. */
const SILENCE_MS = 10_000;

export interface PauseRequest {
  /** Becomes 1 when the thread may go on. */
  readonly release: Int32Array;
  readonly reply: MessagePort;
}

/** In the process that asks. Fails unless the database stood still for the whole of `work`. */
export async function whilePaused(holder: Socket, work: () => Promise<void>): Promise<void> {
  const heartbeat = setInterval(() => holder.write('.'), HEARTBEAT_MS);
  const answers = holder[Symbol.asyncIterator]();
  const hear = async (): Promise<void> => {
    const { done } = await answers.next().catch(() => ({ done: true }));
    if (done) throw new StartupError('Thornbill stopped or went on during the copy. Try again.');
  };
  try {
    holder.write('.');
    await hear();
    await work();
    holder.write('?');
    await hear();
  } finally {
    clearInterval(heartbeat);
    holder.destroy();
  }
}

/** In the process that has the database. A visitor that says nothing only looks whether it is there. */
export function servePauseRequests(visitor: Socket, worker: Worker): void {
  visitor.setTimeout(SILENCE_MS, () => visitor.destroy());
  visitor.once('data', () => {
    const { port1, port2 } = new MessageChannel();
    const release = new Int32Array(new SharedArrayBuffer(4));
    visitor.once('close', () => {
      Atomics.store(release, 0, 1);
      Atomics.notify(release, 0);
    });
    visitor.on('data', (said) => said.includes('?') && visitor.write('!'));
    worker.postMessage({ release, reply: port2 } satisfies PauseRequest, [port2]);
    void once(port1, 'message').then(() => visitor.write('!'));
  });
}
