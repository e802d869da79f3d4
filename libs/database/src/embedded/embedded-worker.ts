// Runs PGlite off the main thread, and speaks PostgreSQL's wire protocol over message ports.
import { MessagePort, parentPort, workerData } from 'node:worker_threads';
import { openPglite } from './open-pglite.js';

const STARTUP_PACKET = 0;

const database = await openPglite(workerData as string);
let greeting: Uint8Array | undefined;
let connection: MessagePort | undefined;

function execute(bytes: Uint8Array): Uint8Array {
  return database.execProtocolRawSync(bytes);
}

function executeText(sql: string): void {
  const packet = Buffer.from(`Q\0\0\0\0${sql}\0`);
  packet.writeUInt32BE(packet.length - 1, 1);
  execute(packet);
}

/** There is one backend for ever, so a new connection gets the old one's session, wiped. */
function greet(startup: Uint8Array): Uint8Array {
  // Copied, because PGlite writes its next answer over this one.
  if (greeting === undefined) return (greeting = execute(startup).slice());
  for (const sql of ['ROLLBACK', 'DISCARD ALL']) executeText(sql);
  return greeting;
}

parentPort?.on('message', (request: MessagePort | 'close') => {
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
