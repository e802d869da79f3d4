import { ActorsModule } from '@thornbill/actors';
import { CACHE_TTL_MS } from '@thornbill/cache';
import { FieldRouter } from '@thornbill/calculation';
import { claimFence, isFencedOut } from '@thornbill/database';
import {
  DeviceService,
  Installation,
  QueueRoutes,
  systemScope,
  TenantProfileService,
  tenantScope,
  TenantService,
  UsageService,
} from '@thornbill/entities';
import { deviceByToken, ruleMessageCodec, tenantById } from '@thornbill/messages';
import { ServiceBus, Queue, Topics } from '@thornbill/queue';
import { QueueService, RuleChainService } from '@thornbill/rules';
import { openTestDomain } from '@thornbill/rules/testing';
import { Outages, whenDone } from '@thornbill/runtime';
import { eventually } from '@thornbill/runtime/testing/waiting';
import { AttributeStore, TimeSeriesStore } from '@thornbill/telemetry';
import { jest } from '@jest/globals';
import { CoreConsumer } from './core-queue/core-consumer.js';
import { DeviceActors } from './device-actors/device-actors.js';
import { DevicePartitions } from './device-state/device-partitions.js';
import { DeviceStates } from './device-state/device-states.js';
import { Uptime } from './device-state/uptime.js';
import { StateStore } from './device-state/state-store.js';
import { QueueRetirement } from './queues/queue-retirement.js';
import { TransportApiController } from './transport-api/transport-api.controller.js';
import { UsageConsumer } from './usage/usage-consumer.js';
import { UsageWatch } from './usage/usage-watch.js';

const system = systemScope('test');
let context, get;
const heard = [];

beforeAll(async () => {
  context = await openTestDomain([
    ...Reflect.getMetadata('providers', ActorsModule),
    CoreConsumer,
    { provide: FieldRouter, useValue: { onPartitionGained: () => undefined } },
    DeviceActors,
    DevicePartitions,
    DeviceStates,
    Uptime,
    StateStore,
    QueueRetirement,
    TransportApiController,
    UsageConsumer,
    { provide: UsageWatch, useValue: { check: () => undefined } },
  ]);
  ({ get } = context);
  get(ServiceBus).on('entityChanged', (change) => heard.push(change));
}, 60_000);
afterAll(() => context.close());

async function newTenant(tenantProfileId = null) {
  const { id } = await get(TenantService).save(system, { title: 'Tenant', tenantProfileId });
  return { id, scope: tenantScope(id) };
}

const staleKeys = () => heard.splice(0).flatMap(({ staleCacheKeys }) => staleCacheKeys);

describe('purging', () => {
  async function deviceWithData({ id: tenantId, scope }, name) {
    const owner = { tenantId, entityId: (await get(DeviceService).save(scope, { name })).id };
    const write = { ...owner, receivedUs: 1, values: new Map([['a', 1n]]) };
    await whenDone((done) => get(TimeSeriesStore).save({ ...write, ts: 1 }, done));
    await whenDone((done) => get(AttributeStore).save({ ...write, scope: 'CLIENT_SCOPE' }, done));
    return owner.entityId;
  }

  async function rowsOf(entityId) {
    const tables = ['ts_head', 'ts_latest', `(SELECT * FROM attribute WHERE key <> 'active') own`];
    const sql = tables
      .map((table) => `SELECT FROM ${table} WHERE entity_id = $1`)
      .join(' UNION ALL ');
    return (await context.database.query(sql, [entityId])).length;
  }

  test("a deleted device's data goes, then a deleted tenant's, and no one else's", async () => {
    const [tenant, other] = [await newTenant(), await newTenant()];
    const [first, second] = [await deviceWithData(tenant, 'a'), await deviceWithData(tenant, 'b')];
    const bystander = await deviceWithData(other, 'a');

    await get(DeviceService).delete(tenant.scope, first);
    await eventually(async () => expect(await rowsOf(first)).toBe(0));
    expect(await rowsOf(second)).toBe(3);

    await get(TenantService).delete(system, tenant.id);
    await eventually(async () => expect(await rowsOf(second)).toBe(0));
    expect(await rowsOf(bystander)).toBe(3);
    expect(await get(RuleChainService).definitions(tenant.scope)).toBeNull();
  });

  test('a long purge is no outage, which would stop the deadlines of every tenant', async () => {
    const tenant = await newTenant();
    const id = await deviceWithData(tenant, 'a');
    const waits = jest.spyOn(get(Outages), 'waitOut');
    let unfinished;
    const purge = jest.spyOn(get(TimeSeriesStore), 'purge').mockImplementation(async () => {
      const all = Promise.all(waits.mock.results.map(({ value }) => value));
      unfinished = all.then(() => (unfinished = 'none'));
      await unfinished;
    });
    await get(DeviceService).delete(tenant.scope, id);
    await eventually(() => expect(unfinished).toBe('none'));
    for (const spy of [waits, purge]) spy.mockRestore();
  });
});

describe('the transport API', () => {
  test('15,000 look-ups at once share a few queries, and a NUL in one fails no other', async () => {
    const { id, token } = await get(Installation).sampleDevice();
    const queries = jest.spyOn(get(DeviceService), 'byTokens');
    const tokens = [token, 'a\0b', ...Array.from({ length: 14_998 }, (_, at) => `unknown ${at}`)];
    const found = await Promise.all(tokens.map((each) => get(TransportApiController).device(each)));
    expect(found.filter(Boolean)).toEqual([expect.objectContaining({ id, name: 'Sample device' })]);
    expect(queries).toHaveBeenCalledTimes(8);
  });

  test('every change that alters the answer for a token announces it as stale', async () => {
    const devices = get(DeviceService);
    const { id: tenantId, scope } = await newTenant();
    const { id } = await devices.save(scope, { name: 'a' }, { accessToken: 'first' });
    await devices.save(scope, { name: 'b' }, { accessToken: 'third' });
    staleKeys();

    await devices.save(scope, { id, name: 'renamed' });
    expect(staleKeys()).toContain(deviceByToken.cacheKey('first'));
    await devices.updateCredentials(scope, {
      ...(await devices.credentials(scope, id)),
      credentialsId: 'second',
    });
    expect(staleKeys()).toContain(deviceByToken.cacheKey('first'));
    await devices.delete(scope, id);
    expect(staleKeys()).toContain(deviceByToken.cacheKey('second'));
    await get(TenantService).delete(system, tenantId);
    expect(staleKeys()).toEqual(
      expect.arrayContaining([deviceByToken.cacheKey('third'), tenantById.cacheKey(tenantId)]),
    );
  });
});

describe('usage', () => {
  const report = (tenantId, ts, count) => ({ tenantId, ts, counts: { transportMsgCount: count } });
  const counted = async ({ scope }) =>
    (await get(UsageService).thisMonth(scope)).get('transportMsgCount');

  test('reports add up by month, past one for a tenant that is gone', async () => {
    const [tenant, gone] = [await newTenant(), await newTenant()];
    await get(TenantService).delete(system, gone.id);
    const now = Date.now();
    for (const each of [
      report(gone.id, now, 1),
      report(tenant.id, 0, 100),
      report(tenant.id, now, 2),
      report(tenant.id, now, 3),
    ]) {
      await whenDone((done) => get(Queue).send(get(Topics).usage(each.tenantId), each, done));
    }
    await eventually(async () => expect(await counted(tenant)).toBe(5));
  });

  test('a replay is not counted twice, a topic made anew is counted, and an old owner is fenced', async () => {
    const tenant = await newTenant();
    const now = Date.now() - 10;
    const fence = await claimFence(context.database, 'usage under test');
    const add = (...entries) =>
      get(UsageService).add(
        system,
        fence,
        entries.map(([offset, ts]) => ({ offset, report: report(tenant.id, ts, 1) })),
      );
    await add([5, now], [6, now]);
    await add([6, now], [7, now]);
    expect(await counted(tenant)).toBe(3);
    await add([0, now + 1]);
    expect(await counted(tenant)).toBe(4);
    await claimFence(context.database, fence.name);
    expect(await add([9, now]).catch(isFencedOut)).toBe(true);
  });
});

describe('queue retirement', () => {
  const later = () => Date.now() + 2 * CACHE_TTL_MS;
  const profileWith = (partitions, name, id?) =>
    get(TenantProfileService).save(system, {
      id,
      name,
      isDefault: false,
      isolatedTbRuleEngine: partitions > 0,
      profileData: {
        configuration: { type: 'DEFAULT' },
        queueConfiguration: [
          {
            name: 'Main',
            topic: 'own',
            partitions,
            pollInterval: 25,
            consumerPerPartition: true,
            packProcessingTimeout: 1000,
            submitStrategy: { type: 'BURST' },
            processingStrategy: { type: 'SKIP_ALL_FAILURES' },
          },
        ],
      },
    });
  const consumedBy = async ({ id }) =>
    (await get(QueueService).consumed(system))
      .filter(({ tenantId }) => tenantId === id)
      .map(({ partitions }) => partitions);

  test('dropped partitions are read until they are quiet and empty', async () => {
    const profile = await profileWith(3, 'shrinking');
    const tenant = await newTenant(profile.id);
    const topic = `own.isolated.${tenant.id}`;
    const last = {
      name: `${topic}.2`,
      kind: 'partition',
      codec: { ...ruleMessageCodec, encode: () => new Uint8Array(1) },
    };
    staleKeys();
    await profileWith(1, 'shrinking', profile.id);
    expect(staleKeys()).toContain(tenantById.cacheKey(tenant.id));
    expect((await get(QueueRoutes).read(context.database, tenant.scope))[0]).toEqual({
      name: 'Main',
      topic,
      partitions: 1,
    });

    await get(QueueRetirement).run(Date.now());
    expect(await consumedBy(tenant)).toEqual([3]);

    await whenDone((done) => get(Queue).send(last, {}, done));
    await get(QueueRetirement).run(later());
    expect(await consumedBy(tenant)).toEqual([3]);

    await get(Queue).remove([last.name]);
    await get(QueueRetirement).run(later());
    expect(await consumedBy(tenant)).toEqual([1]);
    await expect(profileWith(3, 'shrinking', profile.id)).rejects.toThrow(/being removed/);

    const removals = jest.spyOn(get(Queue), 'remove');
    await get(QueueRetirement).run(later());
    expect(removals).toHaveBeenCalledWith([`${topic}.1`, `${topic}.2`]);
    await profileWith(3, 'shrinking', profile.id);
    expect(await consumedBy(tenant)).toEqual([3]);
  });

  test('a queue outlives the end of isolation, and its tenant, until it is drained', async () => {
    const profile = await profileWith(2, 'ending');
    const [staying, deleted] = [await newTenant(profile.id), await newTenant(profile.id)];
    await get(TenantService).delete(system, deleted.id);
    await profileWith(0, 'ending', profile.id);
    expect([await consumedBy(staying), await consumedBy(deleted)]).toEqual([[2], [2]]);
    expect(await get(QueueRoutes).read(context.database, staying.scope)).toHaveLength(3);

    await get(QueueRetirement).run(later());
    await get(QueueRetirement).run(later());
    expect([await consumedBy(staying), await consumedBy(deleted)]).toEqual([[], []]);
    expect(await get(QueueService).shrunk(system)).toEqual([]);
  });
});
