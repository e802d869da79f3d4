import type { Socket } from 'node:net';
import type { Client } from 'node-zookeeper-client';
import { connectionManagerOf } from './connect-over-tls.js';

/** Checks are counted, not time, so that a pause of this process is not taken for the server's. */
const CHECKS_PER_SESSION_TIMEOUT = 20;
const SILENT_CHECKS = 6;

/**
 * Leaves a server that keeps calls waiting without a word, while there is still time to take the
 * session to the next. The library would wait for ever. Returns the function that stops it.
 */
export function watchForSilence(client: Client, isWaiting: () => boolean): () => void {
  const manager = connectionManagerOf(client);
  let last: { socket?: Socket | undefined; bytesRead?: number | undefined } = {};
  let silentChecks = 0;

  function check(): void {
    const { socket } = manager;
    if (socket !== last.socket || socket?.bytesRead !== last.bytesRead) silentChecks = 0;
    else if (isWaiting()) silentChecks++;
    last = { socket, bytesRead: socket?.bytesRead };
    if (silentChecks === SILENT_CHECKS) {
      // The library would put half an answer before the next server's first.
      manager.pendingBuffer = null;
      // Only an error stops its connect timer, which would close the next socket.
      socket?.destroy(new Error('The server is silent'));
    }
    timer = checkLater();
  }

  const checkLater = (): NodeJS.Timeout =>
    setTimeout(check, client.getSessionTimeout() / CHECKS_PER_SESSION_TIMEOUT);
  let timer = checkLater();
  return () => clearTimeout(timer);
}
