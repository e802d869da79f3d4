import { jest } from '@jest/globals';
import { testRuntime } from './testing/test-runtime.js';

const CORE = { role: 'tb-core', topic: 'core', partitions: 3 };
const OTHER = { role: 'tb-rule-engine', topic: 'other', partitions: 3 };

beforeEach(() => jest.useFakeTimers({ now: 5000 }));
afterEach(() => jest.useRealTimers());

async function started(job) {
  const { jobs, lifecycle, metrics, logger } = testRuntime();
  const listeners = new Map();
  jobs.useOwnership({
    clusterQueue: CORE,
    watch: (queue, listener) => (listeners.set(queue, listener), () => listeners.delete(queue)),
  });
  jobs.add({ name: 'sweep', periodMs: 1000, ...job });
  const warn = jest.spyOn(logger, 'warn');
  await lifecycle.start();
  const metric = metrics.registry.getSingleMetric('thornbill_job_last_success_timestamp_seconds');
  return {
    jobs,
    lifecycle,
    warn,
    own: (queue, ...partitions) => listeners.get(queue)?.(new Set(partitions)),
    isFailing: async () =>
      (await metrics.registry.getSingleMetric('thornbill_job_failing').get()).values[0].value,
    successes: async () => (await metric.get()).values.map(({ labels, value }) => [labels, value]),
  };
}

test('a job runs at once and after each period, past a failure, until shutdown aborts it', async () => {
  const run = jest.fn().mockRejectedValueOnce(new Error('no'));
  const { lifecycle, warn, successes, isFailing } = await started({ scope: 'process', run });
  await jest.advanceTimersByTimeAsync(999);
  expect([run.mock.calls.length, warn.mock.calls.length]).toEqual([1, 1]);
  expect(await successes()).toEqual([[{ name: 'sweep' }, 0]]);
  expect(await isFailing()).toBe(1);
  await jest.advanceTimersByTimeAsync(1);
  expect(await isFailing()).toBe(0);
  expect(await successes()).toEqual([[{ name: 'sweep' }, 6]]);

  const [signal] = run.mock.lastCall;
  expect(signal.aborted).toBe(false);
  await lifecycle.stop();
  await jest.advanceTimersByTimeAsync(5000);
  expect([signal.aborted, run.mock.calls.length]).toEqual([true, 2]);
});

test('a cluster job follows partition 0, and one that comes back waits for its aborted run', async () => {
  const runs = [];
  const onAcquired = jest.fn();
  const { own, warn, successes } = await started({
    scope: 'cluster',
    onAcquired,
    run: (signal) => new Promise((_, reject) => runs.push({ signal, reject })),
  });
  own(CORE, 1, 2);
  expect(runs).toEqual([]);
  own(CORE, 0, 1);
  own(CORE, 0);
  expect(runs.map(({ signal }) => signal.aborted)).toEqual([false]);

  own(CORE, 1);
  expect(await successes()).toEqual([]);
  own(CORE, 0);
  await jest.advanceTimersByTimeAsync(5000);
  expect(runs.map(({ signal }) => signal.aborted)).toEqual([true]);
  runs[0].reject(runs[0].signal.reason);
  await jest.advanceTimersByTimeAsync(0);
  expect(runs.map(({ signal }) => signal.aborted)).toEqual([true, false]);
  expect([onAcquired.mock.calls.length, warn.mock.calls.length]).toEqual([2, 0]);
});

test('a partition job runs for each partition that is owned, and reports each', async () => {
  const ran = [];
  const { own, successes } = await started({
    scope: { partitionsOf: OTHER },
    run: (_signal, partition) => ran.push(partition),
  });
  own(OTHER, 0, 1);
  await jest.advanceTimersByTimeAsync(500);
  own(OTHER, 1, 2);
  await jest.advanceTimersByTimeAsync(500);
  expect(ran).toEqual([0, 1, 2, 1]);
  expect(await successes()).toEqual([
    [{ name: 'sweep', partition: '1' }, 6],
    [{ name: 'sweep', partition: '2' }, 5.5],
  ]);
});

test('a second job of one name is refused', async () => {
  const job = { name: 'sweep', periodMs: 1000, scope: 'process', run() {} };
  const { jobs } = await started(job);
  expect(() => jobs.add(job)).toThrow('Two jobs are named "sweep"');
});
