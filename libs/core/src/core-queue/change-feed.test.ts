import { jest } from '@jest/globals';
import { ActorsModule } from '@thornbill/actors';
import { FieldRouter } from '@thornbill/calculation';
import { ChangeFeed } from '@thornbill/change-feed';
import {
  AlarmCommentService,
  AlarmService,
  CustomerService,
  DashboardService,
  DeviceService,
  RelationService,
  systemScope,
  tenantScope,
  TenantService,
  UserService,
} from '@thornbill/entities';
import { coreMessageCodec, MAX_MESSAGE_BYTES } from '@thornbill/messages';
import { JsonText } from '@thornbill/model';
import { Queue, Topics } from '@thornbill/queue';
import { openTestDomain } from '@thornbill/rules/testing';
import { whenDone } from '@thornbill/runtime';
import { deferred, eventually } from '@thornbill/runtime/testing/waiting';
import { TelemetryWriter } from '@thornbill/telemetry';
import { randomUUID } from 'node:crypto';
import { DeviceActors } from '../device-actors/device-actors.js';
import { DevicePartitions } from '../device-state/device-partitions.js';
import { DeviceStates } from '../device-state/device-states.js';
import { StateStore } from '../device-state/state-store.js';
import { Uptime } from '../device-state/uptime.js';
import { CoreConsumer } from './core-consumer.js';

const system = systemScope('test');
let context, get;

beforeAll(async () => {
  const actors = Reflect.getMetadata('providers', ActorsModule);
  context = await openTestDomain([
    ...actors,
    CoreConsumer,
    { provide: FieldRouter, useValue: { onPartitionGained: () => undefined } },
    DeviceActors,
    DevicePartitions,
    DeviceStates,
    Uptime,
    StateStore,
  ]);
  ({ get } = context);
}, 60_000);
afterAll(() => context.close());

const KINDS = [
  'entity',
  'alarm',
  'alarmComment',
  'relation',
  'attributes',
  'series',
  'seriesDeleted',
];
const node = { entityType: 'RULE_NODE', id: randomUUID() };
let followedId, changes, listener;

beforeAll(() => {
  get(ChangeFeed)
    .select(
      KINDS,
      ({ tenantId, author }) => tenantId === followedId && author.job !== 'device state',
    )
    .listen((change, { fence }) => {
      expect(fence.name).toBe(get(Topics).core(change.entityId.id).name);
      // The in-memory queue passes on the object, where a broker passes on the bytes.
      const { tenantId, entityId } = change;
      const bytes = coreMessageCodec.encode({
        tenantId,
        entityId,
        task: { kind: 'change', change },
      });
      changes.push(coreMessageCodec.decode(bytes).task.change);
      return listener?.(change);
    });
});

async function followedDevice() {
  const { id: tenantId } = await get(TenantService).save(system, { title: 'Tenant' });
  const scope = tenantScope(tenantId, node);
  const { id } = await get(DeviceService).save(scope, { name: 'a' });
  [followedId, changes, listener] = [tenantId, [], undefined];
  const target = { tenantId, entityId: id, entityType: 'DEVICE', author: node };
  const save = (method, values, fields) =>
    whenDone((done) =>
      get(TelemetryWriter)[method](
        { ...target, receivedUs: 5, values: new Map(values), ...fields },
        done,
      ),
    );
  return { scope, device: { entityType: 'DEVICE', id }, target, save };
}

const delivered = (count) =>
  eventually(() => {
    expect(changes).toHaveLength(count);
    return changes.splice(0);
  });

test('tells what changed in an entity and its alarm, and who did it', async () => {
  const { scope, device } = await followedDevice();
  const user = { id: randomUUID(), email: 'a@example.com', firstName: null, lastName: null };
  await get(DeviceService).save({ ...scope, user }, { id: device.id, name: 'b' });
  const draft = { originator: device, type: 'Hot', severity: 'MINOR' };
  const { alarm } = await get(AlarmService).save(scope, draft);
  await get(AlarmService).clear(system, alarm.id);
  const about = { tenantId: scope.tenantId, entityId: device };
  expect(await delivered(3)).toMatchObject([
    {
      ...about,
      kind: 'entity',
      action: 'UPDATED',
      author: { entityType: 'USER', id: user.id },
      before: { name: 'a' },
      after: { name: 'b' },
    },
    {
      ...about,
      kind: 'alarm',
      action: 'ADDED',
      author: node,
      before: null,
      after: { type: 'Hot' },
    },
    {
      ...about,
      kind: 'alarm',
      action: 'ALARM_CLEAR',
      author: { job: 'test' },
      before: { cleared: false },
      after: { cleared: true },
    },
  ]);
});

test("tells an alarm's originator of a comment", async () => {
  const { scope, device } = await followedDevice();
  const draft = {
    authority: 'TENANT_ADMIN',
    customerId: null,
    tenantId: scope.tenantId,
    email: 'c@example.com',
  };
  const user = await get(UserService).save(scope, { ...draft, firstName: null, lastName: null });
  const { alarm } = await get(AlarmService).save(scope, {
    originator: device,
    type: 'Hot',
    severity: 'MINOR',
  });
  await get(AlarmCommentService).save({ ...scope, user }, alarm.id, null, { text: 'Seen' });
  expect((await delivered(3)).find(({ kind }) => kind === 'alarmComment')).toMatchObject({
    entityId: device,
    action: 'ADDED_COMMENT',
    author: { id: user.id },
    after: { comment: { text: 'Seen' } },
  });
});

test('leaves out the long members of an entity that no message holds', async () => {
  const { scope, device } = await followedDevice();
  const additionalInfo = { note: 'x'.repeat(MAX_MESSAGE_BYTES / 2) };
  await get(DeviceService).save(scope, { id: device.id, name: 'a', additionalInfo });
  const [{ before, after }] = await delivered(1);
  expect([before.truncated, after.additionalInfo]).toEqual([undefined, undefined]);
  expect(after).toMatchObject({ id: device, name: 'a', truncated: true });
});

test('tells both ends of a relation, and what a deletion takes with it', async () => {
  const { scope, device } = await followedDevice();
  const { id } = await get(CustomerService).save(scope, { title: 'Customer' });
  await get(DeviceService).save(scope, { id: device.id, name: 'a', customerId: id });
  const to = { entityType: 'CUSTOMER', id };
  await get(RelationService).save(scope, { from: device, to, type: 'In', typeGroup: 'COMMON' });
  const dashboard = await get(DashboardService).save(scope, {
    title: 'D',
    customerIds: [id],
    mobileHide: false,
  });
  await get(CustomerService).delete(scope, id);
  const all = await delivered(10);
  const actionsOf = (end) =>
    all.filter(({ entityId }) => entityId.id === end.id).map(({ action }) => action);
  expect(actionsOf(to)).toEqual(['ADDED', 'RELATION_ADD_OR_UPDATE', 'DELETED', 'RELATION_DELETED']);
  expect(actionsOf(dashboard)).toEqual(['ADDED', 'UNASSIGNED_FROM_CUSTOMER']);
  expect(actionsOf(device)).toEqual([
    'UPDATED',
    'RELATION_ADD_OR_UPDATE',
    'UNASSIGNED_FROM_CUSTOMER',
    'RELATION_DELETED',
  ]);
  expect(all.find(({ action }) => action === 'RELATION_DELETED')).toMatchObject({
    before: { from: device, to, type: 'In' },
    after: null,
  });
});

test('tells of values with their types, and gives a replay the same id', async () => {
  const { target, save } = await followedDevice();
  const values = [
    ['int', 25n],
    ['double', 25],
    ['text', '007'],
    ['json', new JsonText('{"a":1.0}')],
  ];
  for (const ts of [1, 1, 2]) await save('saveSeries', values, { ts });
  await get(TelemetryWriter).deleteSeries(target, ['int'], {
    startTs: 0,
    endTs: 2,
    latest: 'keep',
  });
  const [first, replay, other, deleted] = await delivered(4);
  expect(first).toMatchObject({ kind: 'series', author: node, ts: 1, receivedUs: 5 });
  expect([...first.values]).toEqual(values);
  expect([replay.id === first.id, other.id === first.id]).toEqual([true, false]);
  expect(deleted).toMatchObject({ kind: 'seriesDeleted', keys: ['int'], startTs: 0, endTs: 2 });

  const both = [
    ['a', 1n],
    ['b', null],
  ];
  await save('saveAttributes', both, { scope: 'CLIENT_SCOPE' });
  await save('saveAttributes', [['a', 2n]], { scope: 'CLIENT_SCOPE', receivedUs: 6 });
  await save('saveAttributes', both, { scope: 'CLIENT_SCOPE' });
  const [saved, , partReplay] = await delivered(3);
  expect(saved).toMatchObject({
    kind: 'attributes',
    scope: 'CLIENT_SCOPE',
    values: new Map(both),
  });
  expect([partReplay.id, [...partReplay.values]]).toEqual([saved.id, [['b', null]]]);
});

test('pushes no shared attribute to a device after a newer value of it', async () => {
  const { scope, device } = await followedDevice();
  const tell = jest.spyOn(get(DeviceActors), 'tell');
  const header = {
    kind: 'attributes',
    tenantId: scope.tenantId,
    entityId: device,
    author: node,
    ts: 1,
  };
  for (const [receivedUs, keys] of [
    [2, ['a']],
    [1, ['a', 'b']],
  ]) {
    const values = new Map(keys.map((key) => [key, receivedUs]));
    const change = { ...header, scope: 'SHARED_SCOPE', notifyDevice: true, receivedUs, values };
    await whenDone((done) => get(ChangeFeed).publish(change, randomUUID, done));
  }
  await delivered(2);
  const pushed = tell.mock.calls.flatMap(([{ task }]) => task?.updated ?? []);
  tell.mockRestore();
  expect(pushed.map(({ key, json }) => [key, Number(json)])).toEqual([
    ['a', 2],
    ['b', 1],
  ]);
});

test('splits values that no message holds', async () => {
  const { scope, device } = await followedDevice();
  const half = 'x'.repeat(MAX_MESSAGE_BYTES / 2);
  const values = new Map([
    ['a', half],
    ['b', half],
    ['c', half + half],
  ]);
  const change = {
    kind: 'series',
    tenantId: scope.tenantId,
    entityId: device,
    author: node,
    receivedUs: 1,
    ts: 1,
    values,
  };
  await whenDone((done) => get(ChangeFeed).publish(change, randomUUID, done));
  const parts = await delivered(2);
  expect(parts.map((part) => [[...part.values.keys()], part.oversizeKeys])).toEqual([
    [['a'], undefined],
    [['b'], ['c']],
  ]);
  expect(parts[0].id).not.toBe(parts[1].id);
});

test('queues nothing that no filter selects, or that is rolled back', async () => {
  const { scope, save } = await followedDevice();
  const sends = jest.spyOn(get(Queue), 'send');
  const rolledBack = context.database.transaction(async (transaction) => {
    await get(DeviceService).saveIn(transaction, scope, { name: 'never' });
    throw new Error('undone');
  });
  await expect(rolledBack).rejects.toThrow('undone');
  followedId = undefined;
  await save('saveSeries', [['a', 1n]], { ts: 1 });
  await get(DeviceService).save(scope, { name: 'unheard' });
  expect(sends.mock.calls.filter(([, { task }]) => task?.kind === 'change')).toEqual([]);
  sends.mockRestore();
});

test('keeps a change queued until its listener has ended, and as a dead letter if that fails', async () => {
  const { device, save } = await followedDevice();
  const { name } = get(Topics).core(device.id);
  const backlog = async () => (await get(Queue).backlog([name])).get(name);
  const ended = deferred();
  listener = () => ended.promise;
  await save('saveSeries', [['a', 1n]], { ts: 1 });
  const [{ id }] = await delivered(1);
  await eventually(async () => expect(await backlog()).toBe(1));

  ended.reject(new Error('no good'));
  await eventually(async () => expect(await backlog()).toBe(0));
  const letters = await context.database.query('SELECT cause, record FROM dead_letter');
  expect(
    letters.map(({ cause, record }) => [cause, coreMessageCodec.decode(record).task.change.id]),
  ).toEqual([['A listener of the change feed failed: no good', id]]);
});
