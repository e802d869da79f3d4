import { openTestDatabase } from '@thornbill/database/testing';
import { TooLargeError } from '@thornbill/model';
import { whenDone } from '@thornbill/runtime';
import { randomBytes, randomUUID } from 'node:crypto';
import { AttributeStore } from './attributes/attribute-store.js';
import { ALL_TIME } from './history/ranges.js';
import { CurrentValues } from './querying/current-values.js';
import { ReadBudget } from './read-budget.js';
import { telemetrySchema } from './schema.js';
import { readRows } from './series/read-rows.js';
import { openStore } from './testing/history-model.js';

const MIB = 1024 * 1024;
const COUNT = 17;
// It takes 2 MiB, so 17 of them are too many.
const LARGE = '€'.repeat((2 * MIB) / 3);
const KEYS = Array.from({ length: COUNT }, (_, n) => `k${String(n).padStart(2, '0')}`);

let context, store, save, compactor, owner;
beforeAll(async () => {
  context = await openTestDatabase([telemetrySchema]);
  ({ store, save, compactor } = openStore(context.database));
}, 60_000);
afterAll(() => context.close());
beforeEach(() => void (owner = { tenantId: randomUUID(), entityId: randomUUID() }));

const write = (key, value, ts = 1) => ({
  ...owner,
  ts,
  receivedUs: 1,
  values: new Map([[key, value]]),
});
const refuses = (read) => expect(read.then(() => 'read')).rejects.toThrow(TooLargeError);

test('too long a range of large values is refused, and can be counted and exported', async () => {
  await Promise.all(KEYS.map((_, ts) => save({ ...write('a', LARGE, ts), only: 'history' })));
  await compactor.compactAll();
  const range = (limit) => store.range(owner, 'a', { ...ALL_TIME, limit, order: 'DESC' });
  await refuses(range(COUNT));
  expect((await range(3)).map(({ ts }) => ts)).toEqual([16, 15, 14]);
  const each = [...KEYS.keys(), COUNT];
  await refuses(store.aggregate(owner, ['a'], each, 'MAX'));
  expect((await store.aggregate(owner, ['a'], each, 'COUNT')).get('a')).toHaveLength(COUNT);
  const pages = [];
  for await (const rows of readRows(store, owner, ['a'], ALL_TIME))
    pages.push(rows.map(({ ts }) => ts));
  expect(pages.flat()).toEqual([...KEYS.keys()]);
  expect(pages.length).toBeGreaterThan(3);
});

test('too many large latest values or attributes are refused, but not their keys', async () => {
  const { database, metrics, lifecycle } = context;
  const attributes = new AttributeStore(database, metrics, lifecycle, { ZOOKEEPER_ENABLED: true });
  const current = new CurrentValues(database);
  const scope = 'CLIENT_SCOPE';
  for (const key of KEYS) {
    await save({ ...write(key, LARGE), only: 'latest' });
    await whenDone((done) => attributes.save({ ...write(key, LARGE), scope }, done));
  }
  const names = KEYS.map((key) => ({ scope, key, type: 'ATTRIBUTE' }));
  await refuses(store.latest(owner));
  await refuses(attributes.find(owner, [scope]));
  await refuses(current.read(undefined, [owner.entityId], names));
  const [, [beside]] = await Promise.all([
    refuses(attributes.read(owner, names)),
    attributes.read(owner, names.slice(0, 1)),
  ]);
  expect(beside === LARGE).toBe(true);
  expect((await store.latest(owner, KEYS.slice(0, 2))).size).toBe(2);
  expect([...(await store.latestTimes(owner)).keys()]).toEqual(KEYS);
  expect(await attributes.keys(owner, [scope])).toEqual(KEYS);
  const samples = await current.samples(undefined, [owner.entityId]);
  expect(samples.map(({ value }) => value.length)).toEqual(Array(2 * COUNT).fill(4096));
});

test('compaction opens large chunks a few at a time, and misses none', async () => {
  const keys = KEYS.slice(0, 8);
  for (const valueOf of [() => randomBytes(MIB * 0.75).toString('base64'), (key) => key]) {
    await Promise.all(keys.map((key) => save({ ...write(key, valueOf(key)), only: 'history' })));
    await compactor.compactAll();
  }
  for (const key of keys) {
    const points = await store.range(owner, key, { ...ALL_TIME, limit: 9, order: 'ASC' });
    expect(points).toEqual([{ ts: 1, value: key }]);
  }
});

test('large reads run two at a time, and a small one does not wait for them', async () => {
  let [running, most] = [0, 0];
  let release;
  const gate = new Promise((resolve) => (release = resolve));
  const large = Array.from({ length: 6 }, () =>
    ReadBudget.run(async (budget) => {
      budget.spend(3 * MIB);
      most = Math.max(most, ++running);
      await gate;
      running--;
    }),
  );
  await ReadBudget.run(async (budget) => budget.spend(1000));
  release();
  await Promise.all(large);
  expect(most).toBe(2);
});
