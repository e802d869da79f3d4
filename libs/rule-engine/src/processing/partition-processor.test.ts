import { claimFence } from '@thornbill/database';
import { openTestDatabase } from '@thornbill/database/testing';
import { entitiesSchema, HeldMessageTable } from '@thornbill/entities';
import { eventually } from '@thornbill/runtime/testing';
import { telemetrySchema } from '@thornbill/telemetry';
import fc from 'fast-check';
import { randomUUID } from 'node:crypto';
import { PartitionProcessor } from './partition-processor.js';
import { retryPauseMs } from './strategies.js';

let context, table;
const open = [];
beforeAll(async () => {
  context = await openTestDatabase([telemetrySchema, entitiesSchema]);
  table = new HeldMessageTable(context.database);
}, 60_000);
afterEach(() => open.splice(0).forEach((processor) => processor.close()));
afterAll(() => context.close());

const [TENANT, OTHER_TENANT, ...DEVICES] = Array.from({ length: 5 }, () => randomUUID());
const strategy = (type, retries = 0) => ({
  type,
  retries,
  pauseBetweenRetries: 0,
  maxPauseBetweenRetries: 0,
});

/** `chain` stands for the actors: it gets each delivery, and ends it now, later or never. */
async function start(
  chain,
  {
    submit = 'BURST',
    batchSize = 0,
    processing = strategy('SKIP_ALL_FAILURES'),
    topic = randomUUID(),
  } = {},
) {
  const fence = await claimFence(context.database, topic);
  const state = { topic, settled: 0, dead: [], restarts: 0 };
  const processor = new PartitionProcessor({
    origin: { queueName: 'Test', fence },
    app: { tell: ({ delivery, message }) => queueMicrotask(() => chain(delivery, message)) },
    deadLetters: {
      addFailures: (failures, settle) => (
        state.dead.push(...failures.map(({ message }) => message.data)),
        settle()
      ),
    },
    heldTable: table,
    storedLanes: await table.lanesOf(fence),
    outages: { isOngoing: false },
    countAttempt: () => undefined,
    policy: () => ({
      packProcessingTimeout: 60_000,
      submitStrategy: { type: submit, batchSize },
      processingStrategy: processing,
    }),
    restart: () => state.restarts++,
  });
  open.push(processor);
  return Object.assign(state, {
    processor,
    send(data, device = 0, tenantId = TENANT) {
      const originator = { entityType: 'DEVICE', id: DEVICES[device] };
      const message = {
        id: randomUUID(),
        tenantId,
        originator,
        type: 'T',
        ts: 0,
        receivedUs: 0,
        metadata: {},
        data: String(data),
      };
      processor.handle({ offset: 0, size: 1, message }, () => state.settled++);
    },
    whenSettled: (count) => eventually(() => expect(state.settled).toBe(count)),
    whenNoneHeld: () => eventually(async () => expect(await table.anyIn([topic])).toBe(false)),
  });
}

test.each([
  ['BURST', 6],
  ['BATCH', 4],
  ['SEQUENTIAL_BY_ORIGINATOR', 3],
  ['SEQUENTIAL_BY_TENANT', 2],
  ['SEQUENTIAL', 1],
])('%s runs %i of six messages at once', async (submit, width) => {
  const running = [];
  const partition = await start((delivery) => running.push(delivery), { submit, batchSize: 4 });
  for (const n of [0, 1, 2, 3, 4, 5]) partition.send(n, n % 3, n % 3 ? TENANT : OTHER_TENANT);
  await new Promise(setImmediate);
  expect(running).toHaveLength(width);
  await eventually(() => (running.shift()?.endBranch(), expect(partition.settled).toBe(6)));
});

test.each([
  ['SKIP_ALL_FAILURES', false, false],
  ['SKIP_ALL_FAILURES_AND_TIMED_OUT', false, false],
  ['RETRY_FAILED', true, false],
  ['RETRY_TIMED_OUT', false, true],
  ['RETRY_FAILED_AND_TIMED_OUT', true, true],
  ['RETRY_ALL', true, true],
])('%s retries a failure: %s, and a timeout: %s', (type, ...expected) => {
  expect(
    [false, true].map(
      (timedOut) => retryPauseMs({ processingStrategy: strategy(type) }, 1, timedOut) !== undefined,
    ),
  ).toEqual(expected);
});

test('the pause doubles up to its maximum, and the retries run out', () => {
  const processingStrategy = {
    type: 'RETRY_ALL',
    retries: 4,
    pauseBetweenRetries: 2,
    maxPauseBetweenRetries: 10,
  };
  expect(
    [1, 2, 3, 4, 5].map((attempts) => retryPauseMs({ processingStrategy }, attempts, false)),
  ).toEqual([2000, 4000, 8000, 10_000, undefined]);
});

test('a failing message is settled by holding it, and dead-lettered after its retries', async () => {
  let runs = 0;
  const partition = await start(
    (delivery, message) => (runs++, delivery.failBranch(message, new Error('no'))),
    { processing: strategy('RETRY_FAILED', 2) },
  );
  partition.send('x');
  await eventually(() => expect(partition.dead).toEqual(['x']));
  await partition.whenNoneHeld();
  expect([runs, partition.settled]).toEqual([3, 1]);
});

test("through any failures and pauses, each originator's messages succeed once and in order", async () => {
  const message = fc.record({
    device: fc.nat(2),
    failures: fc.constantFrom(0, 0, 0, 0, 1, 2),
    yields: fc.boolean(),
  });
  await fc.assert(
    fc.asyncProperty(fc.array(message, { minLength: 10, maxLength: 20 }), async (plan) => {
      const failures = plan.map((each) => each.failures);
      const succeeded = [];
      const chain = (delivery, each) => {
        if (failures[each.data]-- > 0) return delivery.failBranch(each, new Error('no'));
        succeeded.push(Number(each.data));
        delivery.endBranch();
      };
      const partition = await start(chain, {
        submit: 'SEQUENTIAL_BY_ORIGINATOR',
        processing: strategy('RETRY_FAILED'),
      });
      for (const [n, { device, yields }] of plan.entries()) {
        partition.send(n, device);
        if (yields) await context.database.query('SELECT 1');
      }
      await eventually(() => expect(succeeded).toHaveLength(plan.length));
      await partition.whenNoneHeld();
      const byDevice = (numbers) => numbers.toSorted((a, b) => plan[a].device - plan[b].device);
      expect(byDevice(succeeded)).toEqual(byDevice([...plan.keys()]));
    }),
    { seed: 5, numRuns: 6 },
  );
});

test('a tenant whose messages hang is held beyond its share, stalls no other, and loses nothing', async () => {
  const hanging = [];
  const entered = [];
  let hangs = true;
  const partition = await start((delivery, { tenantId, data }) => {
    if (tenantId === TENANT) entered.push(Number(data));
    if (tenantId === TENANT && hangs) hanging.push(delivery);
    else delivery.endBranch();
  });
  for (let n = 0; n < 2000; n++) partition.send(n);
  partition.send('other', 1, OTHER_TENANT);
  await partition.whenSettled(1001);
  partition.send(2000);
  await partition.whenSettled(1002);
  hangs = false;
  for (const delivery of hanging) delivery.endBranch();
  await partition.whenNoneHeld();
  expect(entered).toEqual([...Array(2001).keys()]);
});

test('a deferred message comes back when due to the next owner, who has fenced out the old one', async () => {
  const dueAt = Date.now() + 1500;
  const defer = (delivery, message) => delivery.deferBranch({ message, dueAt });
  const old = await start(defer);
  old.send('later');
  await old.whenSettled(1);
  old.processor.close();

  const returns = [];
  const heir = await start(
    (delivery, { data }) => (returns.push([data, Date.now() >= dueAt]), delivery.endBranch()),
    { topic: old.topic },
  );
  await heir.whenNoneHeld();
  expect(returns).toEqual([['later', true]]);

  const replaced = await start(defer);
  await claimFence(context.database, replaced.topic);
  replaced.send('refused');
  await eventually(() => expect(replaced.restarts).toBe(1));
  expect(replaced.settled).toBe(0);
});
