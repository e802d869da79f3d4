import { openTestDatabase } from '@thornbill/database/testing';
import { newDataDir } from '@thornbill/database/testing/data-dir';
import { nextReceiveTimeUs, whenDone } from '@thornbill/runtime';
import { randomUUID } from 'node:crypto';
import { rm } from 'node:fs/promises';
import { AttributeStore } from './attributes/attribute-store.js';
import { telemetrySchema } from './schema.js';
import { StoredClocks } from './stored-clocks.js';
import { openStore } from './testing/history-model.js';

test('a new write wins over what version 0.1.0 stored with a clock that was a day ahead', async () => {
  const folder = await newDataDir();
  const owner = { tenantId: randomUUID(), entityId: randomUUID() };
  const ahead = Date.now() + 86_400_000;
  const released = { ...telemetrySchema, migrations: telemetrySchema.migrations.slice(0, 1) };
  const old = await openTestDatabase([released], folder);
  await old.database.query(
    `WITH key AS (INSERT INTO ts_key (tenant_id, name) VALUES ($2, 'a') RETURNING id), latest AS (
       INSERT INTO ts_latest SELECT $1, $2, $3, $3, 0, jsonb_build_object(id, ARRAY[$3, $3::bigint * 1000, 1]) FROM key
     ) INSERT INTO attribute VALUES ($1, $2, $3, $3 * 1000, 'CLIENT_SCOPE', 'a', '1')`,
    [owner.entityId, owner.tenantId, ahead],
  );
  await old.close();

  const { database, metrics, lifecycle, jobs, logger, close } = await openTestDatabase(
    [telemetrySchema],
    folder,
  );
  try {
    const alone = { askForClock: async () => false, announceClock: () => undefined };
    new StoredClocks(database, alone, logger, lifecycle, jobs);
    await lifecycle.start();
    const attributes = new AttributeStore(database, metrics, lifecycle, {
      ZOOKEEPER_ENABLED: false,
    });
    const { store, save } = openStore(database);
    const ts = Date.now();
    const write = { ...owner, receivedUs: nextReceiveTimeUs(), values: new Map([['a', 2n]]) };
    await save({ ...write, ts });
    await whenDone((done) =>
      attributes.save({ ...write, scope: 'CLIENT_SCOPE', receivedAt: ts }, done),
    );
    expect((await store.latest(owner)).get('a')).toEqual({ ts, value: 2n });
    expect(await attributes.find(owner, ['CLIENT_SCOPE'])).toMatchObject([
      { value: 2n, lastUpdateTs: ts },
    ]);
  } finally {
    await close();
    await rm(folder, { recursive: true });
  }
}, 60_000);

test.each(['compacting', 'gone'])(
  'the head of version 0.1.0 opens whole while its sealed generation is %s',
  async (state) => {
    const folder = await newDataDir();
    const owner = { tenantId: randomUUID(), entityId: randomUUID() };
    const released = { ...telemetrySchema, migrations: telemetrySchema.migrations.slice(0, 1) };
    const old = await openTestDatabase([released], folder);
    const generations = state === 'compacting' ? [4, 5] : [5];
    await old.database.query(
      `WITH key AS (INSERT INTO ts_key (tenant_id, name) VALUES ($2, 'a') RETURNING id),
         sealed AS (UPDATE ts_generation SET open = 5, sealed_is = $4)
       INSERT INTO ts_head SELECT $1, generation, 1, generation, 0, jsonb_build_object(id, 1) FROM key, unnest($3::int[]) AS generation`,
      [owner.entityId, owner.tenantId, generations, state],
    );
    await old.close();

    const { database, close } = await openTestDatabase([telemetrySchema], folder);
    try {
      const { store, save, compactor } = openStore(database);
      await save({ ...owner, ts: 6, receivedUs: 1, values: new Map([['a', 1n]]) });
      const times = async () =>
        (await store.range(owner, 'a', { startTs: 0, endTs: 9, limit: 9, order: 'ASC' })).map(
          ({ ts }) => ts,
        );
      expect(await times()).toEqual([...generations, 6]);
      expect(await compactor.compactAll()).toBe(true);
      expect([await times(), await database.query('SELECT FROM ts_head')]).toEqual([
        [...generations, 6],
        [],
      ]);
    } finally {
      await close();
      await rm(folder, { recursive: true });
    }
  },
  60_000,
);
