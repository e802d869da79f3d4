import type { Sql } from '@thornbill/database';
import { on } from 'node:events';
import { MessageChannel, Worker } from 'node:worker_threads';
import {
  asBuffer,
  type InputOf,
  type ResultOf,
  type Task,
  type TaskName,
  type TaskReport,
} from './history-tasks.js';

/** A provider under this token names another file than the bundle's. */
export const HISTORY_WORKER_FILE = Symbol('history worker file');

const BUNDLED_WORKER = new URL('./history-worker.js', import.meta.url);
const IDLE_MS = 15_000;

/** Decodes and encodes chunks away from the thread that answers devices and people. */
export class HistoryThread {
  private worker: Worker | undefined;
  private failure: unknown;
  private running = 0;
  private idleTimer: NodeJS.Timeout | undefined;

  constructor(private readonly workerFile: URL | string = BUNDLED_WORKER) {}

  /** The task's statements run on `sql`, and so in the caller's transaction. */
  async run<Name extends TaskName>(
    sql: Sql,
    name: Name,
    input: InputOf<Name>,
  ): Promise<ResultOf<Name>> {
    const { port1: ours, port2: port } = new MessageChannel();
    clearTimeout(this.idleTimer);
    this.running++;
    try {
      (this.worker ??= this.start()).postMessage({ name, input, port } satisfies Task, [port]);
      for await (const event of on(ours, 'message', { close: ['close'] })) {
        const [report] = event as [TaskReport];
        if ('result' in report) return report.result as ResultOf<Name>;
        if ('error' in report) throw report.error;
        ours.postMessage(await sql.query(report.statement, report.values.map(asBuffer)));
      }
      throw new Error('The thread that rewrites history has ended', { cause: this.failure });
    } finally {
      ours.close();
      if (--this.running === 0)
        this.idleTimer = setTimeout(() => void this.stop(), IDLE_MS).unref();
    }
  }

  /** Gives its memory back. The next task starts it again. */
  async stop(): Promise<void> {
    const { worker } = this;
    this.worker = undefined;
    clearTimeout(this.idleTimer);
    await worker?.terminate();
  }

  private start(): Worker {
    const worker = new Worker(this.workerFile, { env: {} });
    worker.unref();
    return worker.on('error', (error) => {
      this.failure = error;
      if (this.worker === worker) this.worker = undefined;
    });
  }
}
