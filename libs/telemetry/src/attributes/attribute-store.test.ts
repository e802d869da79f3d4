import { jest } from '@jest/globals';
import { openTestDatabase } from '@thornbill/database/testing';
import { nextReceiveTimeUs, whenDone } from '@thornbill/runtime';
import { randomUUID } from 'node:crypto';
import { telemetrySchema } from '../schema.js';
import { AttributeCache } from './attribute-cache.js';
import { ATTRIBUTE_LOG_LIFE_MS } from './attribute-log.js';
import { AttributeStore } from './attribute-store.js';

let context, store, owner;
beforeAll(async () => {
  context = await openTestDatabase([telemetrySchema]);
  store = new AttributeStore(context.database, context.metrics, context.lifecycle, {
    ZOOKEEPER_ENABLED: false,
  });
}, 60_000);
afterAll(() => context.close());
beforeEach(() => {
  owner = { tenantId: randomUUID(), entityId: randomUUID() };
});

const save = (ms, value, extra = {}) =>
  whenDone((done) =>
    store.save(
      {
        ...owner,
        scope: 'CLIENT_SCOPE',
        receivedUs: ms * 1000,
        receivedAt: ms,
        values: new Map([['a', value]]),
        ...extra,
      },
      done,
    ),
  );
const read = async (reader = owner) => (await store.find(reader, ['CLIENT_SCOPE']))[0];

test('the later receive time wins, whichever arrives last', async () => {
  await Promise.all([save(3, 'new'), save(2, 'old')]);
  await save(1, 'older');
  expect(await read()).toMatchObject({ value: 'new', lastUpdateTs: 3 });
});

test('an unchanged value keeps its time, and still outranks a replay', async () => {
  await save(1, 25n, { onlyOnChange: true });
  await save(3, 25n, { onlyOnChange: true });
  await save(2, 'replayed', { onlyOnChange: true });
  expect(await read()).toMatchObject({ value: 25n, lastUpdateTs: 1 });
  await save(4, 25.0, { onlyOnChange: true });
  expect(await read()).toMatchObject({ value: 25, lastUpdateTs: 4 });
});

test('a replay does not bring a deleted attribute back', async () => {
  await save(1, 'x');
  await save(2, null);
  await save(1, 'x');
  expect(await read()).toBeUndefined();
});

test('another tenant can neither read nor overwrite it', async () => {
  const tenantId = randomUUID();
  await save(1, 'mine');
  await save(2, 'theirs', { tenantId });
  expect(await read({ ...owner, tenantId })).toBeUndefined();
  expect(await read()).toMatchObject({ value: 'mine' });
});

describe('reads for rule nodes and devices', () => {
  const names = [{ scope: 'CLIENT_SCOPE', key: 'a' }];

  test('are cached, for their tenant alone, until the next write or purge', async () => {
    expect(await store.read(owner, names)).toEqual([undefined]);
    await save(1, 'one');
    expect(store.peek(owner, names)).toBeUndefined();
    await store.read(owner, names);
    expect(store.peek(owner, names)).toEqual(['one']);
    expect(await store.read({ ...owner, tenantId: randomUUID() }, names)).toEqual([undefined]);
    await store.read(owner, names);
    await store.purge(owner);
    expect(await store.read(owner, names)).toEqual([undefined]);
  });

  test('lose only what a purge, a move or a write in a transaction has touched', async () => {
    const neighbour = { ...owner, entityId: randomUUID() };
    const taker = { ...owner, tenantId: randomUUID() };
    const set = (value) =>
      context.database.transaction((sql) => store.setIn(sql, { ...owner, ...names[0], value }));
    await store.read(neighbour, names);
    await store.read(owner, names);
    expect([await set('one'), await set('one')]).toEqual([true, false]);
    expect(await store.read(owner, names)).toEqual(['one']);

    await context.database.transaction((sql) => store.moveToTenant(sql, owner, taker.tenantId));
    expect(await store.read(owner, names)).toEqual([undefined]);
    expect(await store.read(taker, names)).toEqual(['one']);
    await store.purgeTenant(taker.tenantId);
    expect(await store.read(taker, names)).toEqual([undefined]);
    await store.purge(owner);
    expect(store.peek(neighbour, names)).toEqual([undefined]);
  });

  test('share what is cached, with its time', async () => {
    const findCached = () => store.findCached(owner, ['CLIENT_SCOPE'], ['b', 'a', 'a']);
    await save(1, 'one');
    expect(await findCached()).toEqual([await read()]);
    expect(store.peek(owner, names)).toEqual(['one']);
    await save(2, 'two');
    await store.read(owner, names);
    expect(await findCached()).toEqual([{ ...names[0], value: 'two', lastUpdateTs: 2 }]);
  });

  test('keep nothing that a write overtook', () => {
    const cache = new AttributeCache();
    const fill = cache.reserve('a', 'tenant');
    cache.invalidate(['a']);
    fill('old');
    expect(cache.get('a', 'tenant')).toBeUndefined();
  });

  test("are cached in a cluster too, and see each of another process's writes at once", async () => {
    const { database, metrics } = context;
    const [reader, writer] = [1, 2].map(
      () => new AttributeStore(database, metrics, { add() {} }, { ZOOKEEPER_ENABLED: true }),
    );
    const write = (value, key = 'a', scope = 'CLIENT_SCOPE') =>
      whenDone((done) =>
        writer.save(
          { ...owner, scope, receivedUs: nextReceiveTimeUs(), values: new Map([[key, value]]) },
          done,
        ),
      );
    const behindItsBack = () =>
      database.query(`UPDATE attribute SET value = '"unlogged"' WHERE entity_id = $1`, [
        owner.entityId,
      ]);
    const seen = [];
    for (const change of [
      () => write('one'),
      behindItsBack,
      () => write('two'),
      () =>
        database.transaction((sql) => writer.setIn(sql, { ...owner, ...names[0], value: 'three' })),
      () => writer.purge(owner),
      () => write('four'),
      () => writer.purgeTenant(owner.tenantId),
    ]) {
      await change();
      seen.push(...(await reader.read(owner, names)));
    }
    expect(seen).toEqual(['one', 'one', 'two', 'three', undefined, 'four', undefined]);

    const active = [{ scope: 'SERVER_SCOPE', key: 'active' }];
    for (const value of [true, false]) {
      await write(value, 'active', 'SERVER_SCOPE');
      expect(await reader.read(owner, active)).toEqual([value]);
    }

    // The log is trimmed before the reader looks again, which it knows by how long it was away.
    await write('five');
    await writer.trimLog();
    const later = jest
      .spyOn(performance, 'now')
      .mockReturnValue(performance.now() + ATTRIBUTE_LOG_LIFE_MS);
    await writer.trimLog();
    expect(await database.query('SELECT FROM ts_attribute_log')).toEqual([]);
    expect(await reader.read(owner, names)).toEqual(['five']);
    later.mockRestore();
  });
});
