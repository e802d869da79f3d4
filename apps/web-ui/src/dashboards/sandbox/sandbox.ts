import {
  type Job,
  MAX_INPUT_LENGTH,
  type Outcome,
  type Report,
  TIME_LIMIT_MS,
  TOO_LONG,
} from './protocol.js';

/** The interpreter's own limit misses a loop of costly built-ins. */
const WATCHDOG_MS = 3 * TIME_LIMIT_MS;
/** A function that has broken a limit rests so long. A busy computer may have been the cause. */
const REST_MS = 60_000;

export type Arguments = Readonly<Record<string, unknown>>;

let started: Promise<Worker> | undefined;
/** Jobs take turns, so that a limit is held against the function that broke it. */
let lastTurn: Promise<unknown> = Promise.resolve();
const resting = new Map<string, string>();

/** Only the arguments that the function mentions are sent. All calls have the same names. */
export function jobOf(body: string, calls: readonly Arguments[], shared: Arguments = {}): Job {
  const mentioned = (of: Arguments = {}): string[] =>
    Object.keys(of).filter((name) => body.includes(name));
  const [common, own] = [mentioned(shared), mentioned(calls[0])];
  const input = JSON.stringify([
    [...common, ...own],
    common.map((name) => shared[name]),
    calls.map((call) => own.map((name) => call[name])),
  ]);
  return { body, input };
}

/** In a worker, which is started on first use. It rejects if the job as a whole fails. */
export function runJob(job: Job): Promise<Outcome[]> {
  const turn = lastTurn.then(async () => {
    const refusal =
      job.input.length > MAX_INPUT_LENGTH ? 'It is given too much data.' : resting.get(job.body);
    if (refusal) throw new Error(refusal);
    const worker = await (started ??= start());
    const report = await ask(worker, job);
    if ('outcomes' in report) return report.outcomes;
    if (report.isSpent) {
      worker.terminate();
      started = undefined;
      resting.set(job.body, report.error);
      setTimeout(() => resting.delete(job.body), REST_MS);
    }
    throw new Error(report.error);
  });
  lastTurn = turn.catch(() => undefined);
  return turn;
}

export async function callFunction(body: string, args: Arguments): Promise<unknown> {
  const [outcome = {}] = await runJob(jobOf(body, [args]));
  if (outcome.error !== undefined) throw new Error(`A function failed: ${outcome.error}`);
  return outcome.value;
}

function start(): Promise<Worker> {
  const worker = new Worker(new URL('./worker.ts', import.meta.url), { type: 'module' });
  return new Promise((resolve, reject) => {
    worker.onmessage = () => resolve(worker);
    worker.onerror = (event) => {
      event.preventDefault();
      worker.terminate();
      started = undefined;
      reject(new Error('The sandbox could not be loaded.'));
    };
  });
}

function ask(worker: Worker, job: Job): Promise<Report> {
  return new Promise((resolve) => {
    const watchdog = setTimeout(() => resolve({ error: TOO_LONG, isSpent: true }), WATCHDOG_MS);
    worker.onmessage = ({ data }: MessageEvent<Report>) => {
      clearTimeout(watchdog);
      resolve(data);
    };
    worker.postMessage(job);
  });
}
