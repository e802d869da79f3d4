import { openTestDatabase } from '@thornbill/database/testing';
import { expiryClock } from '@thornbill/runtime';
import { randomUUID } from 'node:crypto';
import { telemetrySchema } from '../schema.js';
import { moveSeries } from '../series/move-series.js';
import { checkAgainstModel, openStore } from '../testing/history-model.js';
import { ALL_TIME } from './ranges.js';
import { shareOfShards } from './shards.js';

let context, store, save, compactor;
beforeAll(async () => {
  context = await openTestDatabase([telemetrySchema]);
  ({ store, save, compactor } = openStore(context.database));
}, 60_000);
afterAll(() => context.close());

const newOwner = () => ({ tenantId: randomUUID(), entityId: randomUUID() });
const times = (count, timeOf = (index) => index) =>
  Array.from({ length: count }, (_, index) => timeOf(index));
const fill = (owner, all, value = 1n, more = {}) =>
  Promise.all(
    all.map((ts) =>
      save({ ...owner, ts, receivedUs: 1, values: new Map([['x', value]]), ...more }),
    ),
  );
const read = (owner, from = store) =>
  from.range(owner, 'x', { ...ALL_TIME, limit: 1e6, order: 'ASC' });
const chunkSizes = async ({ entityId }) =>
  (
    await context.database.query(
      'SELECT count FROM ts_chunk WHERE entity_id = $1 ORDER BY first_ts',
      [entityId],
    )
  ).map(({ count }) => count);

test(
  'the store answers as a sorted map does',
  () => checkAgainstModel(context.database, { seed: 1, operations: 150 }),
  120_000,
);

test("a slow device's chunk grows with each compaction", async () => {
  const owner = newOwner();
  for (const ts of times(5)) {
    await fill(owner, [ts]);
    await compactor.compactAll();
  }
  expect(await chunkSizes(owner)).toEqual([5]);
  expect(await context.database.query('SELECT FROM ts_head')).toEqual([]);
});

test('compacted booleans still aggregate as numbers', async () => {
  const owner = newOwner();
  await fill(owner, [1, 2, 3], true);
  await fill(owner, [4], false);
  await compactor.compactAll();
  const share = await store.aggregate(owner, ['x'], [0, 10], 'AVG', undefined, { asNumbers: true });
  expect(share.get('x')).toEqual([{ ts: 5, value: 0.75 }]);
});

test('late points strewn over many chunks all find their places', async () => {
  const owner = newOwner();
  await fill(
    owner,
    times(12_000, (index) => 2 * index),
  );
  await compactor.compactAll();
  await fill(
    owner,
    times(60, (index) => 399 * index),
    2n,
  );
  await compactor.compactAll();
  const sum = await store.aggregate(owner, ['x'], [0, 24_000], 'SUM');
  expect(sum.get('x')).toEqual([{ ts: 12_000, value: 12_000n - 30n + 120n }]);
  expect(await read(owner)).toHaveLength(12_030);
});

test('the ends of time and large texts survive compaction', async () => {
  const [ends, texts] = [newOwner(), newOwner()];
  const extremes = [Number.MIN_SAFE_INTEGER, 0, Number.MAX_SAFE_INTEGER];
  await fill(ends, extremes);
  const text = times(3000, () => randomUUID()).join();
  await fill(texts, times(40), text);
  await compactor.compactAll();
  expect((await read(ends)).map(({ ts }) => ts)).toEqual(extremes);
  expect(await read(texts)).toEqual(times(40, (ts) => ({ ts, value: text })));
  expect(Math.max(...(await chunkSizes(texts)))).toBeLessThan(4);
});

test('a generation is compacted by itself once its series are long, and not before', async () => {
  const owner = newOwner();
  const upkeep = async () => {
    await compactor.rotate();
    for (const share of times(7)) await compactor.compact(shareOfShards(share, 7));
    await compactor.rotate();
  };
  await Promise.all(
    times(200, () => fill({ ...owner, entityId: randomUUID() }, times(12), 'x'.repeat(1000))),
  );
  await upkeep();
  expect(await context.database.query('SELECT FROM ts_head')).toHaveLength(2400);
  await compactor.compactAll();
  await fill(owner, times(2400), 'x'.repeat(1000));
  await upkeep();
  expect(await context.database.query('SELECT FROM ts_head')).toEqual([]);
});

test('points that outlive their TTL in a chunk are hidden at once, and then removed', async () => {
  const owner = newOwner();
  const now = Date.now();
  await fill(
    owner,
    times(1000, (index) => now + index),
    1n,
    { ttlSeconds: 3600 },
  );
  await fill(owner, [now + 1000], 2n);
  await compactor.compactAll();
  const realNow = Date.now;
  Date.now = () => now + 7200_000;
  try {
    expect(await read(owner)).toEqual([{ ts: now + 1000, value: 2n }]);
    const counted = await store.aggregate(owner, ['x'], [now, now + 2000], 'COUNT');
    expect(counted.get('x')[0].value).toBe(1n);
    expiryClock.set(Date.now());
    await store.removeExpired();
  } finally {
    Date.now = realNow;
  }
  expect(await chunkSizes(owner)).toEqual([1]);
});

test('a horizon hides what is before it, and frees the chunks that are wholly so', async () => {
  const [owner, other] = [newOwner(), newOwner()];
  await Promise.all([owner, other].map((each) => fill(each, times(1024))));
  await compactor.compactAll();
  const retained = openStore(context.database, {
    keptSince: () => Promise.resolve(new Map([[owner.entityId, 600]])),
    horizons: () => [[{ entityId: owner.entityId, keptSince: 600 }]],
  }).store;
  expect(await read(owner, retained)).toHaveLength(424);
  await retained.removeExpired();
  expect([await chunkSizes(owner), await chunkSizes(other)]).toEqual([[512], [512, 512]]);
});

test('chunks follow their entity to another tenant, and go with it', async () => {
  const owner = newOwner();
  const moved = { ...owner, tenantId: randomUUID() };
  await fill(owner, times(10), 1n, { only: 'history' });
  await compactor.compactAll();
  await context.database.transaction((sql) => moveSeries(sql, owner, moved.tenantId));
  expect([(await read(owner)).length, (await read(moved)).length]).toEqual([0, 10]);
  await store.purgeTenant(moved.tenantId);
  expect(await chunkSizes(owner)).toEqual([]);
});

test('a purge takes the history lock only for an entity that has history', async () => {
  const [bare, inHead, inChunks] = [newOwner(), newOwner(), newOwner()];
  await fill(inChunks, [1]);
  await compactor.compactAll();
  await fill(inHead, [1]);
  const statements = [];
  const watched = Object.create(context.database);
  watched.transaction = (work) =>
    context.database.transaction((sql) =>
      work({ ...sql, query: (text, values) => (statements.push(text), sql.query(text, values)) }),
    );
  const locksFor = async (owner) => {
    await openStore(watched).store.purge(owner);
    await fill(owner, [2]);
    expect(await read(owner)).toEqual([]);
    return statements.splice(0).some((text) => text.includes('ts_history'));
  };
  expect([await locksFor(bare), await locksFor(inHead), await locksFor(inChunks)]).toEqual([
    false,
    true,
    true,
  ]);
});

test('deleting the latest value brings back one from a chunk', async () => {
  const owner = newOwner();
  await fill(owner, [1, 2]);
  await compactor.compactAll();
  await store.delete(owner, ['x'], { startTs: 2, endTs: 3, latest: 'rewrite' });
  expect((await store.latest(owner)).get('x')).toEqual({ ts: 1, value: 1n });
});

test("entities at the shards' very edges are compacted, each by one share", async () => {
  const ids = [
    '00000000-0000-0000-0000-000000000001',
    '7fffffff-ffff-ffff-ffff-ffffffffffff',
    '80000000-0000-0000-0000-000000000000',
    'ffffffff-ffff-ffff-ffff-ffffffffffff',
  ];
  const owners = ids.map((entityId) => ({ ...newOwner(), entityId }));
  await compactor.compactAll();
  for (const owner of owners) await fill(owner, [ALL_TIME.startTs, 1, ALL_TIME.endTs - 1]);
  await compactor.step(Infinity);
  const compacted = async (share) => {
    await compactor.compact(shareOfShards(share, 2));
    return Promise.all(
      owners.map(async (owner) => (await chunkSizes(owner)).reduce((a, b) => a + b, 0)),
    );
  };
  expect([await compacted(1), await compacted(0)]).toEqual([
    [0, 0, 3, 3],
    [3, 3, 3, 3],
  ]);
});
