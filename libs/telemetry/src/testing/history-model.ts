import { JsonText } from '@thornbill/model';
import { testRuntime } from '@thornbill/runtime/testing';
import { whenDone } from '@thornbill/runtime';
import fc from 'fast-check';
import { randomUUID } from 'node:crypto';
import { Compactor } from '../history/compactor.js';
import { readGenerations } from '../history/generations.js';
import { HistoryThread } from '../history/history-thread.js';
import { Aggregator } from '../series/aggregation.js';
import { PostgresTimeSeriesStore } from '../series/postgres-time-series-store.js';
import { AGGREGATIONS } from '../series/time-series-store.js';

export const BUILT_WORKER = './dist/thornbill/history-worker.js';
const thread = new HistoryThread(BUILT_WORKER);
globalThis.afterAll(() => thread.stop());

const KEYS = ['a', 'b', 'c'];
const SPAN = 3000;
export const FOR_EVER = { keptSince: () => Promise.resolve(new Map()), horizons: () => [] };
export const NO_WINDOWS = { of: () => Promise.resolve(new Map()) };

/** What a process holds in memory. Making it anew is a restart. */
export function openStore(database, retention = FOR_EVER, rollOvers = new Map()) {
  const { metrics, lifecycle } = testRuntime();
  const counters = { rollOvers: () => Promise.resolve(rollOvers) };
  const store = new PostgresTimeSeriesStore(
    database,
    retention,
    metrics,
    lifecycle,
    counters,
    NO_WINDOWS,
    thread,
  );
  const save = (write) => whenDone((done) => store.save(write, done));
  return { store, save, compactor: new Compactor(database, thread, metrics) };
}

// Quarters add up exactly in any order, so sums can be compared for equality.
const VALUES = {
  integers: (n) => BigInt(n % 97),
  decimals: (n) => (n % 5 ? (n % 89) / 4 : BigInt(n % 7)),
  booleans: (n) => n % 3 === 0,
  anything: (n) => [`${n % 50}`, `text ${n}`, new JsonText(`[${n}]`), true, n / 4][n % 5],
};

const range = fc
  .tuple(fc.nat(SPAN), fc.nat(SPAN))
  .map(([a, b]) => ({ startTs: Math.min(a, b), endTs: Math.max(a, b) + 1 }));
const keys = fc.subarray(KEYS, { minLength: 1 });
const entity = fc.constantFrom(0, 0, 0, 1);
const operation = (weight, kind, fields = {}) => ({
  weight,
  arbitrary: fc.record({ kind: fc.constant(kind), ...fields }, { noNullPrototype: true }),
});

const anyOperation = fc.noBias(
  fc.oneof(
    operation(6, 'write', {
      entity,
      keys,
      range,
      stride: fc.constantFrom(1, 1, 2, 7, 170, SPAN),
      values: fc.constantFrom(...Object.keys(VALUES)),
      receivedUs: fc.nat(40),
      // Counted from 1970, so the first has run out and the second has not.
      ttlSeconds: fc.constantFrom(0, 0, 0, 0, 0, 1, 2 ** 31 - 1),
    }),
    operation(2, 'delete', { entity, keys, range, receivedUs: fc.nat(20) }),
    operation(3, 'compact', { steps: fc.constantFrom(1, 2, 3, 100, 100) }),
    operation(1, 'crash', { statements: fc.nat(8) }),
    operation(1, 'expire'),
    operation(3, 'read', {
      entity,
      range,
      order: fc.constantFrom('ASC', 'DESC'),
      limit: fc.constantFrom(1, 30, 700, 1e6),
    }),
    operation(3, 'aggregate', {
      entity,
      range,
      interval: fc.constantFrom(97, 1100, SPAN),
      aggregation: fc.constantFrom(...AGGREGATIONS.filter((each) => each !== 'INCREASE')),
    }),
  ),
);

/** A database whose next transaction dies after a number of statements. */
function dying(database, statements) {
  const transaction = (work) =>
    database.transaction(async (sql) => {
      const query = (...call) =>
        statements-- > 0 ? sql.query(...call) : Promise.reject(new Error('Crashed'));
      return work({ ...sql, query });
    });
  return Object.assign(Object.create(database), { transaction });
}

/** Random writes, deletes, compactions and crashes must leave the store answering as a sorted map does. */
export async function checkAgainstModel(database, { seed, operations }) {
  const tenantId = randomUUID();
  const owners = [0, 1].map(() => ({ tenantId, entityId: randomUUID() }));
  const model = owners.map(() => new Map(KEYS.map((key) => [key, new Map()])));
  const expected = (entity, key, { startTs, endTs }) =>
    [...model[entity].get(key)]
      .filter(([ts, { ttlSeconds }]) => ts >= startTs && ts < endTs && ttlSeconds !== 1)
      .sort(([a], [b]) => a - b)
      .map(([ts, { value }]) => ({ ts, value }));
  const deletions = [];
  const isDeleted = (entity, key, ts, received) =>
    deletions.some(
      (each) =>
        each.entity === entity &&
        each.keys.includes(key) &&
        received < each.receivedUs &&
        ts >= each.range.startTs &&
        ts < each.range.endTs,
    );
  let { store, save, compactor } = openStore(database);

  const run = {
    async write({ entity, keys, range, stride, values, receivedUs, ttlSeconds }, serial) {
      const writes = [];
      for (let ts = range.startTs; ts < range.endTs; ts += stride) {
        const value = VALUES[values](ts + serial);
        // An expired point may be gone at any moment, and then no longer keeps out an older write.
        const isUnclear = (key) => model[entity].get(key).get(ts)?.ttlSeconds === 1;
        const received = keys.some(isUnclear) ? 1000 + serial : receivedUs;
        for (const key of keys) {
          const series = model[entity].get(key);
          if (received >= (series.get(ts)?.received ?? 0) && !isDeleted(entity, key, ts, received))
            series.set(ts, { value, received, ttlSeconds });
        }
        const members = new Map(keys.map((key) => [key, value]));
        writes.push(
          save({ ...owners[entity], ts, receivedUs: received, ttlSeconds, values: members }),
        );
      }
      await Promise.all(writes);
    },
    async delete({ entity, keys, range, receivedUs }) {
      deletions.push({ entity, keys, range, receivedUs });
      for (const series of keys.map((key) => model[entity].get(key)))
        for (let ts = range.startTs; ts < range.endTs; ts++) series.delete(ts);
      await store.delete(owners[entity], keys, { ...range, receivedUs, latest: 'keep' });
    },
    async compact({ steps }) {
      const { open } = await readGenerations(database);
      while (steps-- > 0 && (await compactor.step(open)) === 'working');
    },
    async crash({ statements }) {
      await expect(openStore(dying(database, statements)).compactor.compactAll()).rejects.toThrow(
        'Crashed',
      );
      ({ store, save, compactor } = openStore(database));
    },
    expire: () => store.removeExpired(),
    async read({ entity, range, order, limit }) {
      for (const key of KEYS) {
        const points = expected(entity, key, range);
        expect(await store.range(owners[entity], key, { ...range, order, limit })).toEqual(
          (order === 'ASC' ? points : points.reverse()).slice(0, limit),
        );
      }
    },
    async aggregate({ entity, range, interval, aggregation }) {
      const bounds = [];
      for (let bound = range.startTs; bound < range.endTs; bound += interval) bounds.push(bound);
      bounds.push(range.endTs);
      const found = await store.aggregate(owners[entity], KEYS, bounds, aggregation);
      for (const key of KEYS) {
        const aggregator = new Aggregator(bounds, { spend: () => undefined });
        aggregator.addPoints(expected(entity, key, range));
        expect(found.get(key)).toEqual(aggregator.result(aggregation));
      }
    },
  };

  for (const [serial, each] of fc.sample(anyOperation, { seed, numRuns: operations }).entries())
    await run[each.kind](each, serial);
  expect(await compactor.compactAll()).toBe(true);
  const everything = { startTs: 0, endTs: SPAN + 1 };
  for (const entity of [0, 1])
    await run.read({ entity, range: everything, order: 'ASC', limit: 1e6 });
}
