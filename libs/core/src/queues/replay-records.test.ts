import { claimFence, Outbox } from '@thornbill/database';
import {
  EntityStates,
  EntityStateTable,
  HeldMessageTable,
  ReplayRetention,
  toTimer,
} from '@thornbill/entity-state';
import { openTestDomain } from '@thornbill/rules/testing';
import { nextReceiveTimeUs } from '@thornbill/runtime';
import { randomUUID } from 'node:crypto';
import { ReplayRounds } from './replay-rounds.js';

let world;
beforeAll(async () => {
  world = await openTestDomain();
}, 60_000);
afterAll(() => world.close());

/** A counter, and messages that each add 1 to it. */
async function counter() {
  const key = { ownerId: randomUUID(), entityId: randomUUID() };
  const partition = { fence: await claimFence(world.database, randomUUID()) };
  const newMessage = () => ({
    stepId: key.ownerId,
    messageId: randomUUID(),
    receivedUs: nextReceiveTimeUs(),
    hops: 0,
  });
  const add = (record, states = world.get(EntityStates), write?) =>
    states.apply(key, {
      partition,
      record,
      apply: (count = 0) =>
        write ? { state: count + 1, write } : { state: count + 1, result: count + 1 },
    });
  const addJointly = (writer, item) =>
    world.get(EntityStates).apply(key, {
      partition,
      record: newMessage(),
      apply: (count = 0) => ({
        state: count + 1,
        result: count + 1,
        joint: { writer, items: [item], statements: 0 },
      }),
    });
  return { fence: partition.fence, newMessage, add, addJointly };
}

test('two processes that feed one state apply each message once', async () => {
  const { newMessage, add } = await counter();
  const other = new EntityStates(new EntityStateTable(world.database));
  const messages = Array.from({ length: 40 }, newMessage);
  const results = await Promise.all([
    ...messages.slice(0, 30).map((each) => add(each)),
    ...messages
      .slice(10)
      .reverse()
      .map((each) => add(each, other)),
  ]);
  expect([...new Set(results)].sort((a, b) => a - b)).toEqual(messages.map((_, n) => n + 1));
});

test('joint writes of one state share a transaction, and one that fails takes no other with it', async () => {
  const { addJointly } = await counter();
  const written = [];
  const writer = {
    async writeAll(_, items) {
      if (items.includes('!')) throw new Error('Refused');
      written.push(items.join(''));
    },
  };
  const addAll = async (items) =>
    (await Promise.allSettled([...items].map((item) => addJointly(writer, item)))).map(
      ({ value, reason }) => value ?? reason.message,
    );
  expect([await addAll('abc'), await addAll('d!e')]).toEqual([
    [1, 2, 3],
    [4, 'Refused', 5],
  ]);
  expect(written).toEqual(['abc', 'd', 'e']);
});

test('a step whose further writes fail changes nothing, and takes no other with it', async () => {
  const { newMessage, add } = await counter();
  const refuse = (transaction) => transaction.query('SELECT 1 / 0');
  const results = await Promise.allSettled([
    add(newMessage()),
    add(newMessage()),
    add(newMessage(), undefined, refuse),
    add(newMessage()),
  ]);
  expect(results.map(({ value, reason }) => value ?? reason.message)).toEqual([
    1,
    2,
    'division by zero',
    3,
  ]);
});

test('a partition that has a newer owner writes no state', async () => {
  const { fence, newMessage, add } = await counter();
  await claimFence(world.database, fence.name);
  await expect(add(newMessage())).rejects.toThrow('has a newer owner');
});

test('a replay record lasts while a queue is behind or a table has a copy, and then goes', async () => {
  const offsets = { committed: 0, end: 1 };
  const rounds = new ReplayRounds(
    world.get(ReplayRetention),
    { all: async () => [{ topic: 'main', partitions: 1 }] },
    { offsets: async () => new Map([['main.0', { ...offsets }]]) },
    world.get(Outbox),
    { onRoundEnded() {} },
    { add() {} },
  );
  const run = async (count) => {
    for (let n = 0; n < count; n++) await rounds.run();
  };
  const { fence, newMessage, add } = await counter();
  const [plain, held] = [newMessage(), newMessage()];
  const addBoth = () => Promise.all([add(plain), add(held)]);
  const originator = { entityType: 'DEVICE', id: randomUUID() };
  const message = {
    id: randomUUID(),
    tenantId: randomUUID(),
    originator,
    receivedUs: held.receivedUs,
    metadata: {},
    data: '',
  };
  const copy = toTimer(message, Date.now());
  await world.get(HeldMessageTable).change(fence, [copy], []);
  expect(await addBoth()).toEqual([1, 2]);

  await run(45);
  expect(await addBoth()).toEqual([1, 2]);
  offsets.committed = 1;
  await run(45);
  expect(await addBoth()).toEqual([3, 2]);
  await world.get(HeldMessageTable).change(fence, [], [copy]);
  await run(20);
  expect(await add(held)).toBe(2);
  await run(25);
  expect(await add(held)).toBe(4);
});
