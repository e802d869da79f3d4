import { jest } from '@jest/globals';
import { Database, Outbox } from '@thornbill/database';
import { MAX_MESSAGE_BYTES } from '@thornbill/messages';
import { deriveId } from '@thornbill/model';
import { expiryClock, nextReceiveTimeUs, whenDone } from '@thornbill/runtime';
import { AttributeStore, Compactor, TimeSeriesStore } from '@thornbill/telemetry';
import { AlarmExpiry } from './alarms/alarm-expiry.js';
import { moveOpenAlarms } from './alarms/migrations/move-open-alarms.js';
import {
  AlarmService,
  CustomerService,
  DeviceService,
  RpcRecords,
  RuleMessages,
  systemScope,
  TenantProfileService,
  tenantScope,
  TenantService,
} from './index.js';
import { NO_CONTACT } from './common/contact.js';
import { openTestEntities } from './testing/test-entities.js';

const SYSTEM = systemScope('test');
const DAY_MS = 86_400_000;
let entities, database, devices, alarms, tenants;

beforeAll(async () => {
  entities = await openTestEntities();
  [database, devices, alarms, tenants] = [Database, DeviceService, AlarmService, TenantService].map(
    entities.get,
  );
}, 60_000);
afterAll(() => entities.lifecycle.stop());

async function newScope(tenantProfileId = null) {
  const draft = { ...NO_CONTACT, title: 'A', tenantProfileId, additionalInfo: null };
  return tenantScope((await tenants.save(SYSTEM, draft)).id);
}

async function newAlarmDraft(scope) {
  const { id } = await devices.save(scope, { name: 'A' });
  return { originator: { entityType: 'DEVICE', id }, type: 'Hot', severity: 'MINOR' };
}

test('the database itself refuses a second active alarm of one originator and type', async () => {
  const scope = await newScope();
  const draft = await newAlarmDraft(scope);
  const saves = await Promise.all([alarms.save(scope, draft), alarms.save(scope, draft)]);
  expect(saves.filter(({ old }) => old === null)).toHaveLength(1);
  const { alarm } = await alarms.save(scope, { ...draft, type: 'Cold' });
  await expect(
    database.query("UPDATE alarm SET type = 'Hot' WHERE id = $1", [alarm.id]),
  ).rejects.toMatchObject({ constraint: 'alarm_active' });
});

describe('what an earlier release stored', () => {
  let scope, a, b;

  beforeAll(async () => {
    scope = await newScope();
    const customers = entities.get(CustomerService);
    a = (await customers.save(scope, { title: 'A' })).id;
    b = (await customers.save(scope, { title: 'B' })).id;
  });

  test('stays visible after a change of customer', async () => {
    const { id } = await devices.save(scope, { name: 'Old', customerId: a });
    await database.query('UPDATE device SET created_time = 1 WHERE id = $1', [id]);
    const [{ ts: upgradedAt }] = await database.query('TABLE ts_custody_start');
    await devices.assign(scope, id, b);
    const sight = (await entities.get(TimeSeriesStore).sights({ customerId: b }, [id]))(id);
    expect([sight.sees(upgradedAt - 1), sight.sees(upgradedAt)]).toEqual([true, false]);
  });

  test('has its open alarms moved to where their originator is', async () => {
    const draft = { ...(await newAlarmDraft(scope)), propagateToOwner: true };
    await devices.assign(scope, draft.originator.id, a);
    await alarms.save(scope, { ...draft, type: 'Cleared', cleared: true });
    const { alarm } = await alarms.save(scope, draft);
    await database.query('UPDATE device SET customer_id = $2 WHERE id = $1', [
      alarm.originatorId,
      b,
    ]);
    await database.query(moveOpenAlarms.sql);
    expect(await alarms.list(scope)).toMatchObject([{ customerId: a }, { customerId: b }]);
    const listed = await database.query('SELECT entity_id FROM entity_alarm WHERE alarm_id = $1', [
      alarm.id,
    ]);
    expect(listed.map((row) => row.entity_id).sort()).toEqual([alarm.originatorId, b].sort());
  });
});

test('a replayed save does not raise a cleared alarm again', async () => {
  const scope = await newScope();
  const [draft, id] = [await newAlarmDraft(scope), deriveId('message', 'node')];
  const save = () =>
    database.transaction((transaction) => alarms.saveIn(transaction, scope, draft, id));
  await save();
  await alarms.clear(scope, id);
  await save();
  expect(await alarms.list(scope)).toMatchObject([{ id, cleared: true }]);
});

const saveProfile = (name, limits, id?) =>
  entities.get(TenantProfileService).save(SYSTEM, {
    id,
    name,
    isDefault: false,
    isolatedTbRuleEngine: false,
    profileData: { configuration: { type: 'DEFAULT', ...limits }, queueConfiguration: null },
  });

test("finished RPCs go after their own tenant's TTL, and unfinished ones stay", async () => {
  const { id: profileId } = await saveProfile('RPCs', { rpcTtlDays: 2 });
  for (const [tenant, scope] of [
    ['limited', await newScope(profileId)],
    ['free', await newScope()],
  ]) {
    const { id } = await devices.save(scope, { name: 'A' });
    await database.query(
      `INSERT INTO rpc (id, created_time, tenant_id, device_id, expiration_time, method, params, is_oneway, status, is_final)
       SELECT gen_random_uuid(), $1::bigint - days * ${DAY_MS}, $2, $3, 0, $4 || ' ' || method, '{}', true, 'SENT', is_final
       FROM (VALUES ('old', 3, true), ('new', 1, true), ('open', 3, false)) AS call (method, days, is_final)`,
      [Date.now(), scope.tenantId, id, tenant],
    );
  }
  await entities.get(RpcRecords).removeExpired(SYSTEM);
  const left = await database.query('SELECT method FROM rpc ORDER BY 1');
  expect(left.map(({ method }) => method)).toEqual([
    'free new',
    'free old',
    'free open',
    'limited new',
    'limited open',
  ]);
});

describe('alarm expiry', () => {
  const expireIn = (days, signal?) =>
    entities.get(AlarmExpiry).run(Date.now() + days * DAY_MS, signal);
  const typesOf = async (scope) => (await alarms.list(scope)).map(({ type }) => type).sort();
  afterEach(() => jest.restoreAllMocks());

  test("deletes what was both created and last seen before the TTL, and no other tenant's", async () => {
    const [scope, other] = [
      await newScope((await saveProfile('Two days', { alarmsTtlDays: 2 })).id),
      await newScope(),
    ];
    const draft = await newAlarmDraft(scope);
    await alarms.save(other, await newAlarmDraft(other));
    await alarms.save(scope, { ...draft, type: 'backdated', startTs: 1, cleared: true });
    await alarms.save(scope, { ...draft, type: 'large', details: 'x'.repeat(MAX_MESSAGE_BYTES) });
    await alarms.save(scope, {
      ...draft,
      type: 'recurring',
      startTs: 1,
      endTs: Date.now() + 2 * DAY_MS,
    });
    const sent = jest.spyOn(entities.get(RuleMessages), 'sendIn');

    await expireIn(1);
    expect(await typesOf(scope)).toEqual(['backdated', 'large', 'recurring']);
    await expireIn(3);
    expect([await typesOf(scope), await typesOf(other)]).toEqual([['recurring'], ['Hot']]);
    const deletion = { type: 'ALARM_DELETE', originator: draft.originator };
    expect(
      sent.mock.calls.map(([, message]) => ({ ...message, data: JSON.parse(message.data) })),
    ).toMatchObject([
      { ...deletion, data: { type: 'backdated', cleared: true } },
      { ...deletion, data: { truncated: true } },
    ]);
    await expireIn(5);
    expect(await typesOf(scope)).toEqual([]);
  });

  test('goes on slice after slice, until it is aborted or the TTL is lifted', async () => {
    const { id } = await saveProfile('One day', { alarmsTtlDays: 1 });
    const scope = await newScope(id);
    const draft = await newAlarmDraft(scope);
    for (let n = 0; n < 61; n++) await alarms.save(scope, { ...draft, type: `${n}` });
    const afterASlice = jest.spyOn(entities.get(Outbox), 'whenPublished');
    const owned = new AbortController();
    const onceDeleted = (left, action) =>
      afterASlice.mockImplementation(
        async () => (await typesOf(scope)).length === left && action(),
      );

    onceDeleted(41, () => owned.abort());
    await expect(expireIn(2, owned.signal)).rejects.toMatchObject({ name: 'AbortError' });
    expect(await typesOf(scope)).toHaveLength(41);

    onceDeleted(21, () => saveProfile('One day', { alarmsTtlDays: 0 }, id));
    await expireIn(2);
    expect(await typesOf(scope)).toHaveLength(21);

    afterASlice.mockRestore();
    await saveProfile('One day', { alarmsTtlDays: 1 }, id);
    await expireIn(2);
    expect(await typesOf(scope)).toEqual([]);
  });
});

test('of many saves at once, each that is refused is named, and the rest are kept', async () => {
  const scope = await newScope();
  const old = await devices.save(scope, { name: 'old' }, { accessToken: 'taken' });
  const saves = Array.from({ length: 700 }, (_, n) => ({
    draft: { name: `d${n}`, type: `t${n % 3}` },
  }));
  saves[3].draft.name = 'd2';
  saves[300].draft.name = '';
  saves[301].options = { accessToken: 'taken' };
  saves[699].draft = { ...old, label: 'edited' };
  const results = await devices.saveMany(scope, saves);
  expect(
    results.flatMap((each, n) => (each instanceof Error ? `${n} ${each.message}` : [])),
  ).toEqual([
    '3 Device with such name already exists!',
    '300 Device name should be specified!',
    '301 Device credentials are already assigned to another device!',
  ]);
  expect(await devices.count(scope)).toBe(697);
  expect(await devices.get(scope, old.id)).toMatchObject({ label: 'edited', version: 2 });
});

describe('a TTL', () => {
  let store, scope, customerId, owner, now;

  beforeEach(async () => {
    [store, scope, now] = [entities.get(TimeSeriesStore), await newScope(), Date.now()];
    jest.spyOn(Date, 'now').mockImplementation(() => now);
    jest.spyOn(expiryClock, 'now').mockImplementation(() => now);
    customerId = (await entities.get(CustomerService).save(scope, { title: 'A' })).id;
    const { id } = await devices.save(scope, { name: 'A', customerId });
    owner = { tenantId: scope.tenantId, entityId: id };
    // A key each, and so a chunk each.
    for (const age of [50, 500]) {
      const write = { ts: now - age * DAY_MS, values: new Map([[`${age}`, true]]) };
      await whenDone((done) =>
        store.save({ ...owner, ...write, receivedUs: nextReceiveTimeUs() }, done),
      );
    }
    await entities.get(Compactor).compactAll();
  });
  afterEach(async () => {
    for (const id of [customerId, scope.tenantId]) await setTtl(null, id);
    jest.restoreAllMocks();
  });

  function setTtl(days, entityId = customerId) {
    const values = new Map([['TTL', days === null ? null : days * 86_400]]);
    const write = {
      ...owner,
      entityId,
      scope: 'SERVER_SCOPE',
      values,
      receivedUs: nextReceiveTimeUs(),
    };
    return whenDone((done) => entities.get(AttributeStore).save(write, done));
  }

  /** Expiry runs now and after that many days. Gives the number of points that are still on disk. */
  async function storedAfter(days) {
    await store.removeExpired();
    now += days * DAY_MS;
    await store.removeExpired();
    return (await database.query('SELECT FROM ts_chunk WHERE entity_id = $1', [owner.entityId]))
      .length;
  }

  test('deletes 7 days after it was set, and 7 days after it was shortened', async () => {
    await setTtl(100);
    expect([await storedAfter(6), await storedAfter(1)]).toEqual([2, 1]);
    await setTtl(1);
    expect([await storedAfter(6), await storedAfter(1)]).toEqual([1, 0]);
  });

  test.each([0, null, 1000])('that was undone by %s waits anew', async (undone) => {
    await setTtl(1);
    await storedAfter(6);
    await setTtl(undone);
    expect(await storedAfter(2)).toBe(2);
    await setTtl(1);
    expect([await storedAfter(6), await storedAfter(1)]).toEqual([2, 0]);
  });

  test('that comes with a change of customer waits too', async () => {
    await setTtl(1, scope.tenantId);
    await setTtl(1000);
    await storedAfter(30);
    await devices.unassign(scope, owner.entityId);
    expect([await storedAfter(6), await storedAfter(1)]).toEqual([2, 0]);
  });
});
