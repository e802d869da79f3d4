// Runs PGlite off the main thread, and speaks PostgreSQL's wire protocol over message ports.
// It imports none of our libraries, which would load Nest into this thread too.
import { MessagePort, parentPort, workerData } from 'node:worker_threads';
import { openPglite } from './open-pglite.js';
import type { PauseRequest } from './pause.js';

const STARTUP_PACKET = 0;

const database = await openPglite(workerData as string);
let greeting: Uint8Array | undefined;
let connection: MessagePort | undefined;

/** PGlite's other raw calls keep a parsed copy of every answer. This one has run by the time it returns. */
function execute(bytes: Uint8Array): Uint8Array {
  const chunks: Uint8Array[] = [];
  void database.execProtocolRawStream(bytes, {
    syncToFs: false,
    // Copied, because it is a view of PostgreSQL's own buffer.
    onRawData: (chunk) => chunks.push(chunk.slice()),
  });
  return Buffer.concat(chunks);
}

function executeText(sql: string): void {
  const packet = Buffer.from(`Q\0\0\0\0${sql}\0`);
  packet.writeUInt32BE(packet.length - 1, 1);
  execute(packet);
}

/** There is one backend for ever, so a new connection gets the old one's session, wiped. */
function greet(startup: Uint8Array): Uint8Array {
  if (greeting === undefined) return (greeting = execute(startup));
  for (const sql of ['ROLLBACK', 'DISCARD ALL']) executeText(sql);
  return greeting;
}

function pauseThread({ release, reply }: PauseRequest): void {
  reply.postMessage('still');
  Atomics.wait(release, 0, 0);
  reply.close();
}

parentPort?.on('message', (request: MessagePort | PauseRequest | 'close') => {
  if (request !== 'close' && 'release' in request) return pauseThread(request);
  connection?.close();
  if (request === 'close') {
    void database.close().then(() => process.exit(0));
    return;
  }
  connection = request.on('message', (bytes: Uint8Array) => {
    request.postMessage(bytes[0] === STARTUP_PACKET ? greet(bytes) : execute(bytes));
  });
});
parentPort?.postMessage('ready');
