import { openDatabase } from '@thornbill/database';
import { testRuntime } from '@thornbill/runtime/testing';
import { serverVariable } from '@thornbill/runtime/testing/servers';
import { telemetrySchema } from '@thornbill/telemetry';
import { checkAgainstModel, openStore } from '@thornbill/telemetry/testing';
import { createDatabase, withClient } from '@thornbill/tools';
import { randomUUID } from 'node:crypto';

let scratch, runtime, database;
beforeAll(async () => {
  scratch = await createDatabase(serverVariable('DATABASE_URL'));
  runtime = testRuntime({ DATABASE_URL: scratch.url });
  database = await openDatabase([telemetrySchema], runtime);
});
afterAll(async () => {
  await runtime.lifecycle.stop();
  await scratch.drop();
});

const newOwner = () => ({ tenantId: randomUUID(), entityId: randomUUID() });
const point = (owner, ts) => ({ ...owner, ts, receivedUs: ts, values: new Map([['x', 1n]]) });

test(
  'on a server too, the store answers as a sorted map does',
  () => checkAgainstModel(database, { seed: 2, operations: 300 }),
  120_000,
);

test('writers, a deleter and two compactors at once lose nothing, and bring nothing back', async () => {
  let isOver = false;
  const compactors = [1, 2].map(async () => {
    const { compactor } = openStore(database);
    while (!isOver) await compactor.compactAll();
  });
  const writers = [1, 2, 3].map(async () => {
    const { store, save } = openStore(database);
    const owner = newOwner();
    for (let round = 0; round < 100; round++) {
      const start = round * 20;
      await Promise.all(
        Array.from({ length: 20 }, (_, index) => save(point(owner, start + index))),
      );
      if (round % 4 === 3)
        await store.delete(owner, ['x'], { startTs: start - 4, endTs: start + 4, latest: 'keep' });
      const counts = await store.aggregate(owner, ['x'], [0, 1e6], 'COUNT');
      expect(Number(counts.get('x')[0].value)).toBe(20 * (round + 1) - 8 * ((round + 1) >> 2));
    }
  });
  await Promise.all(writers).finally(() => (isOver = true));
  await Promise.all(compactors);
}, 120_000);

test('a backup that began before a compaction still finds every point', async () => {
  const { compactor, save } = openStore(database);
  const owner = newOwner();
  await save(point(owner, 1));
  const [{ open }] = await database.query('SELECT open FROM ts_generation');
  await withClient(scratch.url, async (backup) => {
    await backup.query('BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT 1');
    let progress = 'working';
    while (progress === 'working') progress = await compactor.step(open);
    expect(progress).toBe('held up');
    const { rowCount } = await backup.query('SELECT FROM ts_head WHERE entity_id = $1', [
      owner.entityId,
    ]);
    expect(rowCount).toBe(1);
  });
  expect(await compactor.compactAll()).toBe(true);
  expect(await database.query('SELECT FROM ts_head')).toEqual([]);
});

test('a long backup keeps only the tables that it has locked, and the rest of the head goes on turning', async () => {
  const { compactor, store, save } = openStore(database);
  const owner = newOwner();
  const tables = async () =>
    (await database.query(`SELECT FROM pg_inherits WHERE inhparent = 'ts_head'::regclass`)).length;
  let saved = 0;
  const turn = async () => {
    const [{ open }] = await database.query('SELECT open FROM ts_generation');
    let isOver = false;
    const writing = (async () => {
      while (!isOver) await save(point(owner, ++saved));
    })();
    while ((await compactor.step(open)) === 'working');
    isOver = true;
    await writing;
  };
  await withClient(scratch.url, async (backup) => {
    await backup.query(
      'BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT 1; LOCK ts_head IN ACCESS SHARE MODE',
    );
    for (let round = 0; round < 12; round++) await turn();
    expect(await tables()).toBeLessThan(7);
  });
  await turn();
  expect(await compactor.compactAll()).toBe(true);
  expect(await tables()).toBeLessThan(6);
  expect(await database.query('SELECT FROM ts_head')).toEqual([]);
  expect((await store.aggregate(owner, ['x'], [0, 1e6], 'COUNT')).get('x')[0].value).toBe(
    BigInt(saved),
  );
});

test("a delete waits for no other shard's history", async () => {
  const { store, save } = openStore(database);
  const owner = { ...newOwner(), entityId: `ff${randomUUID().slice(2)}` };
  await save(point(owner, 1));
  await withClient(scratch.url, async (compactor) => {
    await compactor.query(
      `SELECT pg_advisory_lock(hashtext('ts_history'), generate_series(-1, 62))`,
    );
    await store.delete(owner, ['x'], { startTs: 0, endTs: 2, latest: 'delete' });
  });
  expect((await store.latest(owner)).size).toBe(0);
});
