import { jest } from '@jest/globals';
import { claimFence } from '@thornbill/database';
import { openTestDatabase } from '@thornbill/database/testing';
import { schemasOf } from '@thornbill/entities';
import { HeldMessageTable } from '@thornbill/entity-state';
import { eventually } from '@thornbill/runtime/testing/waiting';
import fc from 'fast-check';
import { randomUUID } from 'node:crypto';
import { PartitionProcessor } from './partition-processor.js';
import { retryPauseMs } from './strategies.js';

let context, table;
const open = [];
beforeAll(async () => {
  context = await openTestDatabase(schemasOf([]));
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

/** `chain` stands for the actors: it gets each delivery's first branch, and ends it now, later or never. */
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
    queueName: 'Test',
    fence,
    app: { tell: (branch) => queueMicrotask(() => chain(branch, branch.message)) },
    deadLetters: {
      addFailures: (failures, settle) => (
        state.dead.push(...failures.map(({ message }) => message.data)),
        settle()
      ),
    },
    heldTable: table,
    storedLanes: await table.open(fence),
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
      const originator = { entityType: 'DEVICE', id: DEVICES[device] ?? device };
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
      let isSettled = false;
      processor.handle({ offset: 0, size: 1, message }, () => {
        if (!isSettled) state.settled++;
        isSettled = true;
      });
      return message;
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
  const partition = await start((branch) => running.push(branch), { submit, batchSize: 4 });
  for (const n of [0, 1, 2, 3, 4, 5]) partition.send(n, n % 3, n % 3 ? TENANT : OTHER_TENANT);
  await new Promise(setImmediate);
  expect(running).toHaveLength(width);
  await eventually(() => (running.shift()?.end(), expect(partition.settled).toBe(6)));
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
  const partition = await start((branch) => (runs++, branch.fail(new Error('no'))), {
    processing: strategy('RETRY_FAILED', 2),
  });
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
      const chain = (branch, each) => {
        if (failures[each.data]-- > 0) return branch.fail(new Error('no'));
        succeeded.push(Number(each.data));
        branch.end();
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

const [CHAIN, NODE] = [randomUUID(), randomUUID()];

/** A chain whose one node hangs on the messages that `hangs` picks, until `answer` is called. */
function hangingChain(hangs, waitsFor = 'others') {
  const state = { hanging: [], entered: [], isAnswering: false };
  const chain = (branch, message) => {
    if (!hangs(message)) return branch.end();
    branch.enter({ chainId: CHAIN, actsBeside: () => false }, NODE);
    branch.waitsFor = waitsFor;
    const lane = branch.isParked
      ? undefined
      : branch.delivery.host.laneBefore(branch.nodeId, message);
    if (lane) return branch.delivery.defer(branch, { message, lane });
    state.entered.push(Number.parseInt(message.data));
    if (state.isAnswering) branch.end();
    else state.hanging.push(branch);
  };
  const answer = () => {
    state.isAnswering = true;
    for (const branch of state.hanging.splice(0)) branch.end();
  };
  return Object.assign(state, { chain, answer });
}

test.each(['others', 'queries'])(
  'a device whose messages wait for %s stalls no other, fills no memory, and loses nothing',
  async (waitsFor) => {
    const node = hangingChain(({ originator }) => originator.id === DEVICES[0], waitsFor);
    const partition = await start(node.chain);
    for (let n = 0; n < 3000; n++) partition.send(n);
    partition.send('sibling', 1);
    partition.send('stranger', 2, OTHER_TENANT);
    await partition.whenSettled(3002);
    expect(node.hanging).toHaveLength(1000);
    expect(await partition.processor.held.backlog(Infinity)).toMatchObject([
      { tenantId: TENANT, count: 3000 },
    ]);
    node.answer();
    await partition.whenNoneHeld();
    expect(node.entered).toEqual([...Array(3000).keys()]);
  },
);

test('a tenant whose many devices wait for the database is held beyond its share, and stalls no other', async () => {
  const node = hangingChain(({ tenantId }) => tenantId === TENANT, 'queries');
  const partition = await start(node.chain);
  for (let n = 0; n < 2000; n++) partition.send(n, randomUUID());
  partition.send('other', 1, OTHER_TENANT);
  await partition.whenSettled(1001);
  partition.send(2000);
  await partition.whenSettled(1002);
  node.answer();
  await partition.whenNoneHeld();
  expect(node.entered).toEqual([...Array(2001).keys()]);
});

test.each(['BURST', 'SEQUENTIAL_BY_ORIGINATOR'])(
  'in a %s queue a slow call pins no commit, and the next owner repeats only that call',
  async (submit) => {
    const old = await start(hangingChain(({ data }) => data === '0').chain, { submit });
    for (let n = 0; n < 200; n++) old.send(n, n % 2);
    await old.whenSettled(200);
    old.processor.close();

    const repeated = [];
    const successor = await start(
      (branch, { data }) => (repeated.push(Number(data)), branch.end()),
      {
        submit,
        topic: old.topic,
      },
    );
    await successor.whenNoneHeld();
    const behind = Array.from({ length: submit === 'BURST' ? 0 : 99 }, (_, n) => 2 * n + 2);
    expect(repeated).toEqual([0, ...behind]);
  },
);

test('a stop holds what the database has not finished, and so can commit everything', async () => {
  const old = await start(hangingChain(({ data }) => data === '0', 'writes').chain);
  for (let n = 0; n < 10; n++) old.send(n);
  await old.processor.drain();
  expect(old.settled).toBe(10);
  old.processor.close();

  const node = hangingChain(() => true);
  node.answer();
  await (await start(node.chain, { topic: old.topic })).whenNoneHeld();
  expect(node.entered).toEqual([0]);
});

test('large messages that fall due together come out a few at a time', async () => {
  const old = await start((branch, message) =>
    branch.delivery.defer(branch, { message, dueAt: 1 }),
  );
  old.processor.held.stopReleasing();
  for (let n = 0; n < 30; n++) old.send(String(n).padEnd(1_000_000));
  await old.whenSettled(30);
  old.processor.close();

  const node = hangingChain(() => true, 'writes');
  const successor = await start(node.chain, { topic: old.topic });
  await successor.processor.held.whenWritten();
  expect(node.hanging).toHaveLength(9);
  node.answer();
  await successor.whenNoneHeld();
  expect(node.entered).toHaveLength(30);
});

test('a message that is held again while its like is being finished is not lost with it', async () => {
  const released = [];
  const partition = await start((branch, message) => {
    if (branch.delivery.job.rows.length > 0) released.push(branch);
    else branch.delivery.defer(branch, { message, dueAt: 1 });
  });
  const message = partition.send('x');
  await eventually(() => expect(released).toHaveLength(1));
  partition.processor.handle({ message }, () => undefined);
  await eventually(() => expect(released).toHaveLength(2));
});

test('a held message of a newer release stays, and holds up no other lane', async () => {
  const old = await start((branch, message) =>
    branch.delivery.defer(branch, { message, dueAt: 1 }),
  );
  old.processor.held.stopReleasing();
  old.send('newer');
  old.send('known', 0, OTHER_TENANT);
  await old.whenSettled(2);
  old.processor.close();
  const MIN_FORMAT_99 = Buffer.from([0xc0, 0x3e, 99]);
  await context.database.query(
    'UPDATE held_message SET record = record || $3 WHERE topic = $1 AND lane = $2',
    [old.topic, `timer:${TENANT}`, MIN_FORMAT_99],
  );

  const returned = [];
  const successor = await start((branch, { data }) => (returned.push(data), branch.end()), {
    topic: old.topic,
  });
  await successor.processor.held.whenWritten();
  expect([returned, successor.restarts, await table.anyIn([old.topic])]).toEqual([
    ['known'],
    0,
    true,
  ]);
});

test('a delay that began while the clock ran ahead does not wait for it to catch up', async () => {
  const now = Date.now;
  const clock = jest.spyOn(Date, 'now').mockImplementation(() => now() + 86_400_000);
  const old = await start((branch, message) =>
    branch.delivery.defer(branch, { message, dueAt: Date.now() + 200 }),
  );
  old.processor.held.stopReleasing();
  old.send('delayed');
  await old.whenSettled(1);
  old.processor.close();
  clock.mockRestore();

  const returned = [];
  await (
    await start((branch, { data }) => (returned.push(data), branch.end()), { topic: old.topic })
  ).whenNoneHeld();
  expect(returned).toEqual(['delayed']);
});

test('a deferred message comes back when due to the next owner, who has fenced out the old one', async () => {
  const dueAt = Date.now() + 1500;
  const defer = (branch, message) => branch.delivery.defer(branch, { message, dueAt });
  const old = await start(defer);
  old.send('later');
  await old.whenSettled(1);
  old.processor.close();

  const returns = [];
  const successor = await start(
    (branch, { data }) => (returns.push([data, Date.now() >= dueAt]), branch.end()),
    { topic: old.topic },
  );
  await successor.whenNoneHeld();
  expect(returns).toEqual([['later', true]]);

  const replaced = await start(defer);
  await claimFence(context.database, replaced.topic);
  replaced.send('refused');
  await eventually(() => expect(replaced.restarts).toBe(1));
  expect(replaced.settled).toBe(0);
});

test('a corrupt held message goes back to its partition, and one of a newer release stays', async () => {
  const { database } = context;
  const fence = await claimFence(database, randomUUID());
  const originator = { entityType: 'DEVICE', id: DEVICES[0] };
  const [corrupt, newer, behind] = ['a', 'b', 'b'].map((lane, position) => ({
    id: randomUUID(),
    lane,
    position,
    dueAt: 0,
    attempts: 0,
    message: {
      id: randomUUID(),
      tenantId: TENANT,
      originator,
      type: 'T',
      receivedUs: 0,
      metadata: {},
      data: '{}',
    },
  }));
  await table.change(fence, [corrupt, newer, behind], []);
  await database.query(`UPDATE held_message SET record = 'corrupt' WHERE id = $1`, [corrupt.id]);
  const minFormat99 = Buffer.from([0xc0, 0x3e, 99]);
  await database.query('UPDATE held_message SET record = record || $2 WHERE id = $1', [
    newer.id,
    minFormat99,
  ]);

  const lanes = await table.read(
    fence,
    ['a', 'b'].map((lane) => ({ lane, limit: 10 })),
    [],
  );
  expect([...lanes.values()].map(({ messages }) => messages)).toEqual([[], []]);
  expect(await table.open(fence)).toMatchObject([{ lane: 'b', count: 2 }]);
  expect(await database.query('SELECT topic, payload FROM outbox')).toEqual([
    { topic: fence.name, payload: Buffer.from('corrupt') },
  ]);
});
