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
