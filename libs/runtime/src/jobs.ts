import type { PartitionedQueue } from '@thornbill/model';
import type { Lifecycle } from './lifecycle.js';
import type { Logger } from './logger.js';
import type { Metrics } from './metrics.js';

/**
 * Where a job runs:
 * - `process`: in every process that declares it.
 * - `cluster`: in one tb-core, so tb-core must be among those that declare it.
 * - `{ partitionsOf }`: once for each partition of that queue, in the partition's owner.
 *
 * An owner that has lost its membership may not know it yet, so for a moment two may run a job.
 * Work that must never overlap also needs a lock or a fence in the database.
 */
export type JobScope = 'process' | 'cluster' | { readonly partitionsOf: PartitionedQueue };

export interface Job {
  /** Unique in a process. It labels the job's metric and its warnings. */
  readonly name: string;
  /** From the end of one run to the start of the next. The first run comes at once. */
  readonly periodMs: number;
  readonly scope: JobScope;
  /** Called before the first run each time that this process gains the job. */
  onAcquired?(partition: number): void;
  /**
   * `signal` fires at shutdown and when the job moves to another process: a long run checks it
   * between its steps. `partition` is 0 unless the scope is a queue's partitions.
   */
  run(signal: AbortSignal, partition: number): unknown;
}

/** What discovery knows, and this library cannot import. */
export interface JobOwnership {
  /** The owner of its partition 0 runs the jobs of the `cluster` scope. */
  readonly clusterQueue: PartitionedQueue;
  /** Tells which partitions this process owns, now and on each change, until the result is called. */
  watch(queue: PartitionedQueue, listener: (owned: ReadonlySet<number>) => void): () => void;
}

/** Periodic background work. */
export class Jobs {
  private readonly runnersByName = new Map<string, Map<number, JobRunner>>();
  private ownership: JobOwnership | undefined;

  constructor(
    private readonly lifecycle: Lifecycle,
    metrics: Metrics,
    private readonly logger: Logger,
  ) {
    const gauge = (name: string, help: string, read: (runner: JobRunner) => number): void =>
      metrics.gauge(name, help, ['name', 'partition'], () =>
        [...this.runnersByName.values()]
          .flatMap((runners) => [...runners.values()])
          .filter(({ isOwned }) => isOwned)
          .map((runner) => [runner.labels, read(runner)] as const),
      );
    gauge(
      'job_last_success_timestamp_seconds',
      'When each job that this process owns last ended without an error here, or 0.',
      ({ lastSuccessMs }) => lastSuccessMs / 1000,
    );
    gauge('job_failing', '1 for each job whose last run here failed.', ({ isFailing }) =>
      Number(isFailing),
    );
  }

  useOwnership(ownership: JobOwnership): void {
    this.ownership = ownership;
  }

  /** Call it before the process starts, as from a constructor. */
  add(job: Job): void {
    if (this.runnersByName.has(job.name)) throw new Error(`Two jobs are named "${job.name}"`);
    const runners = new Map<number, JobRunner>();
    this.runnersByName.set(job.name, runners);
    const own = (partitions: readonly number[]): void => {
      for (const partition of partitions)
        if (!runners.has(partition))
          runners.set(partition, new JobRunner(job, partition, this.logger));
      for (const [partition, runner] of runners)
        if (partitions.includes(partition)) runner.acquire();
        else runner.release();
    };
    let unwatch: (() => void) | undefined;
    this.lifecycle.add('consumers', {
      start: () => (unwatch = this.watch(job, own)),
      stop: () => {
        unwatch?.();
        own([]);
      },
    });
  }

  private watch(
    { name, scope }: Job,
    own: (partitions: readonly number[]) => void,
  ): (() => void) | undefined {
    if (scope === 'process') {
      own([0]);
      return undefined;
    }
    const { ownership } = this;
    if (ownership === undefined) throw new Error(`The job "${name}" needs the queue module`);
    return scope === 'cluster'
      ? ownership.watch(ownership.clusterQueue, (owned) => own(owned.has(0) ? [0] : []))
      : ownership.watch(scope.partitionsOf, (owned) => own([...owned]));
  }
}

/** Repeats one job, or one partition of it, while this process owns it. Its runs never overlap. */
class JobRunner {
  lastSuccessMs = 0;
  isFailing = false;
  readonly labels: Record<string, string>;
  private owned: AbortController | undefined;
  private timer: NodeJS.Timeout | undefined;
  private isRunning = false;

  constructor(
    private readonly job: Job,
    private readonly partition: number,
    private readonly logger: Logger,
  ) {
    const { name, scope } = job;
    this.labels = typeof scope === 'string' ? { name } : { name, partition: String(partition) };
  }

  get isOwned(): boolean {
    return this.owned !== undefined;
  }

  acquire(): void {
    if (this.owned !== undefined) return;
    this.owned = new AbortController();
    if (!this.isRunning) void this.run(this.owned.signal, true);
  }

  /** Does not wait for a run, which may itself be waiting out an outage. */
  release(): void {
    clearTimeout(this.timer);
    this.owned?.abort();
    this.owned = undefined;
  }

  private async run(signal: AbortSignal, isFirst: boolean): Promise<void> {
    const { job, partition } = this;
    this.isRunning = true;
    try {
      if (isFirst) job.onAcquired?.(partition);
      await job.run(signal, partition);
      if (!signal.aborted) this.lastSuccessMs = Date.now();
      this.isFailing = false;
    } catch (err) {
      this.isFailing = !signal.aborted;
      if (this.isFailing) this.logger.warn({ err, job: job.name }, 'Background job failed');
    }
    this.isRunning = false;
    if (!signal.aborted) this.timer = setTimeout(() => void this.run(signal, false), job.periodMs);
    // The job came back while this run was ending.
    else if (this.owned !== undefined) void this.run(this.owned.signal, true);
  }
}
