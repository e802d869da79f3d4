import { Duplex } from 'node:stream';
import { MessageChannel, type Worker } from 'node:worker_threads';

type Callback = (error?: Error | null) => void;

/** What `pg` takes for a TCP socket, leading to the worker. So one driver serves both databases. */
export class EmbeddedSocket extends Duplex {
  private readonly channel = new MessageChannel();

  constructor(private readonly worker: Worker) {
    super();
  }

  connect(): void {
    const { port1, port2 } = this.channel;
    port1.on('message', (bytes: Uint8Array) => this.push(bytes));
    port1.on('close', () => this.destroy());
    this.worker.postMessage(port2, [port2]);
    process.nextTick(() => this.emit('connect'));
  }

  setNoDelay(): void {
    // Nothing delays a message port.
  }

  ref(): void {
    this.channel.port1.ref();
  }

  unref(): void {
    this.channel.port1.unref();
  }

  override _read(): void {
    // Answers are pushed as they come.
  }

  /** `pg` corks the packets of a statement, so that they arrive here together and whole. */
  override _writev(chunks: { chunk: Buffer }[], callback: Callback): void {
    const bytes = new Uint8Array(chunks.reduce((sum, { chunk }) => sum + chunk.length, 0));
    let at = 0;
    for (const { chunk } of chunks) {
      bytes.set(chunk, at);
      at += chunk.length;
    }
    this.channel.port1.postMessage(bytes, [bytes.buffer]);
    callback();
  }

  override _final(callback: Callback): void {
    callback();
    this.destroy();
  }

  override _destroy(error: Error | null, callback: Callback): void {
    this.channel.port1.close();
    callback(error);
  }
}
