import { jest } from '@jest/globals';
import { openTestDatabase } from '@thornbill/database/testing';
import { expiryClock, whenDone } from '@thornbill/runtime';
import { randomUUID } from 'node:crypto';
import { AttributeStore } from '../attributes/attribute-store.js';
import { ALL_TIME } from '../history/ranges.js';
import { telemetrySchema } from '../schema.js';
import { openStore } from '../testing/history-model.js';
import { moveSeries } from './move-series.js';
import { addTombstones } from './tombstones.js';

const HOUR_MS = 3_600_000;
const YEAR_MS = 365 * 24 * HOUR_MS;

let context, store, saveWrite, compactor, owner;
beforeAll(async () => {
  context = await openTestDatabase([telemetrySchema]);
  ({ store, save: saveWrite, compactor } = openStore(context.database));
}, 60_000);
afterAll(() => context.close());
beforeEach(() => void (owner = { tenantId: randomUUID(), entityId: randomUUID() }));
afterEach(() => jest.restoreAllMocks());

const save = (ts, receivedUs, values, more = {}) =>
  saveWrite({ ...owner, ts, receivedUs, values: new Map(Object.entries(values)), ...more });
const latest = async (key = 'a') => (await store.latest(owner)).get(key)?.value;
const history = async (key = 'a') =>
  (await store.range(owner, key, { ...ALL_TIME, limit: 1e6, order: 'ASC' })).map(
    ({ value }) => value,
  );
const remove = (startTs, endTs, receivedUs, latest = 'delete') =>
  store.delete(owner, ['a'], { startTs, endTs, receivedUs, latest });
const rowsIn = async (table) =>
  (await context.database.query(`SELECT FROM ${table} WHERE entity_id = $1`, [owner.entityId]))
    .length;
const setClock = (now) => jest.spyOn(Date, 'now').mockReturnValue(now);

describe('a reading from the future', () => {
  test.each(['first', 'last', 'in the same batch'])('hides no current one: %s', async (when) => {
    const future = () => save(Date.now() + 5 * YEAR_MS, 2, { a: 'future' });
    const current = () => save(Date.now() - HOUR_MS, 1, { a: 'current' });
    if (when === 'first') await future().then(current);
    else if (when === 'last') await current().then(future);
    else await Promise.all([current(), future()]);
    expect([await latest(), await history()]).toEqual(['current', ['current', 'future']]);
  });

  test('does not freeze the latest value of a device whose clock stays an hour ahead', async () => {
    const start = Date.now();
    await save(start, 1, { a: 0n });
    await save(start + 50 * YEAR_MS, 1, { a: -1n });
    for (const n of [1, 2, 3]) {
      const now = start + n * 1.5 * HOUR_MS;
      setClock(now);
      await Promise.all([
        save(now + HOUR_MS, n, { a: BigInt(n) }),
        save(now + HOUR_MS - 5000, n, { a: -1n }),
      ]);
      expect(await latest()).toBe(BigInt(n));
    }
  });

  test('that was current by a wrong clock gives way once the clock is right', async () => {
    const now = Date.now();
    setClock(now + 24 * HOUR_MS);
    await save(Date.now(), 1, { a: 'ahead' });
    setClock(now);
    await save(now, 2, { a: 'right' });
    expect(await latest()).toBe('right');
  });
});

describe('a deleted range', () => {
  test('keeps out what was received before, for its keys alone, even a key that is new', async () => {
    await remove(10, 20, 100);
    await Promise.all([save(15, 99, { a: 'late', b: 'other' }), save(5, 99, { a: 'outside' })]);
    expect([await history(), await latest(), await history('b')]).toEqual([
      ['outside'],
      'outside',
      ['other'],
    ]);
    await save(15, 101, { a: 'new' });
    expect([await history(), await latest()]).toEqual([['outside', 'new'], 'new']);
  });

  test('lets the latest value through if the deletion kept it', async () => {
    await remove(10, 20, 100, 'keep');
    await save(15, 99, { a: 'late' });
    expect([await history(), await latest()]).toEqual([[], 'late']);
  });

  test('that grows each minute is one row', async () => {
    for (let n = 1; n <= 5; n++) await remove(0, n * 60_000, n);
    expect(await rowsIn('ts_tombstone')).toBe(1);
  });

  test('that slides each minute tells late from new, however many deletions came between', async () => {
    const minute = (n) => n * 60_000;
    for (let n = 0; n < 300; n++) {
      const range = { startTs: minute(n), endTs: minute(n + 1), latest: 'delete' };
      await addTombstones(context.database, owner, ['a'], range, minute(n + 2) * 1000);
    }
    await save(minute(5.5), minute(6.9) * 1000, { a: 'late' });
    await save(minute(2.5), minute(4.25) * 1000, { a: 'sent again after its deletion' });
    expect(await history()).toEqual(['sent again after its deletion']);
  });
});

test("a deleted entity's queued messages leave no rows", async () => {
  const { database, metrics, lifecycle } = context;
  const attributes = new AttributeStore(database, metrics, lifecycle, { ZOOKEEPER_ENABLED: false });
  await store.purge(owner);
  const write = { ...owner, receivedUs: Date.now() * 1000, values: new Map([['a', 1n]]) };
  await saveWrite({ ...write, ts: 1 });
  await saveWrite({ ...write, ts: 2, only: 'history' });
  await whenDone((done) => attributes.save({ ...write, scope: 'CLIENT_SCOPE' }, done));
  expect(await Promise.all(['ts_head', 'ts_latest', 'attribute'].map(rowsIn))).toEqual([0, 0, 0]);
});

test("a device's queued readings follow it to each new tenant, and nobody else's do", async () => {
  const { database, metrics, lifecycle } = context;
  const attributes = new AttributeStore(database, metrics, lifecycle, { ZOOKEEPER_ENABLED: false });
  const [first, second, third, stranger] = [
    owner.tenantId,
    randomUUID(),
    randomUUID(),
    randomUUID(),
  ];
  const give = (tenantId) =>
    database.transaction(async (transaction) => {
      await moveSeries(transaction, owner, tenantId);
      await attributes.moveToTenant(transaction, owner, tenantId);
      owner = { ...owner, tenantId };
    });
  const saveAs = async (tenantId, ts, key, followsTransfer = true) => {
    const write = {
      ...owner,
      tenantId,
      ts,
      receivedUs: ts,
      values: new Map([[key, key]]),
      followsTransfer,
    };
    await saveWrite(write);
    await whenDone((done) => attributes.save({ ...write, scope: 'CLIENT_SCOPE' }, done));
  };
  await saveAs(first, 1, 'before');
  await remove(2, 3, 10);
  await give(second);
  await give(third);
  await saveAs(first, 2, 'a');
  await saveAs(first, 3, 'first');
  await saveAs(second, 4, 'second');
  await saveAs(first, 5, 'total', false);
  await saveAs(stranger, 6, 'stranger');
  expect([...(await store.latest(owner)).keys()]).toEqual(['before', 'first', 'second']);
  expect([await history('first'), await history('a')]).toEqual([['first'], []]);
  expect(await attributes.keys(owner, ['CLIENT_SCOPE'])).toEqual([
    'a',
    'before',
    'first',
    'second',
  ]);
  await give(first);
  await saveAs(third, 7, 'third');
  expect(await latest('third')).toBe('third');
});

test('a clock that jumps forward deletes no point, in compaction or in expiry', async () => {
  const now = Date.now();
  await save(now, 1, { a: 'compacted' }, { ttlSeconds: 3600 });
  await compactor.compactAll();
  await save(now + 1, 1, { a: 'in the head' }, { ttlSeconds: 3600 });
  const clock = setClock(now + 10 * YEAR_MS);
  await compactor.compactAll();
  await store.removeExpired();
  clock.mockRestore();
  expect(await history()).toEqual(['compacted', 'in the head']);

  setClock(now + 2 * HOUR_MS);
  expiryClock.set(Date.now());
  await store.removeExpired();
  expect(await rowsIn('ts_chunk')).toBe(0);
});
