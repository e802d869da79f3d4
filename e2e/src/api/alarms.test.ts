import { newCustomerUser, newTenant } from '../harness/index.js';
import { ALL, send } from './calls.js';

let tenant;
beforeAll(async () => {
  tenant = await newTenant();
});

const raise = (originator, fields = {}, client = tenant) =>
  client.post('/api/alarm', { originator, type: 'Hot', severity: 'MINOR', ...fields });
const listedUnder = async ({ entityType, id }, query = '') =>
  (await tenant.get(`/api/v2/alarm/${entityType}/${id}?${ALL}&${query}`)).data
    .map(({ type }) => type)
    .sort();
const newDeviceId = async (fields = {}) => (await tenant.newDevice(fields)).entity.id;

test('saves at the same moment make one active alarm, and after its clearing another', async () => {
  const device = await newDeviceId();
  const saved = await Promise.all(Array.from({ length: 12 }, () => raise(device)));
  expect(new Set(saved.map(({ id }) => id.id)).size).toBe(1);
  expect(await raise(device, { severity: 'CRITICAL' })).toMatchObject({
    id: saved[0].id,
    severity: 'CRITICAL',
    customerId: null,
  });
  await tenant.post(`/api/alarm/${saved[0].id.id}/clear`);
  expect((await raise(device)).id).not.toEqual(saved[0].id);
  expect(await listedUnder(device, 'statusList=ACTIVE,UNACK')).toEqual(['Hot']);
  expect(await listedUnder(device, 'statusList=ACTIVE,CLEARED')).toEqual(['Hot', 'Hot']);
});

test('each step leaves a note, is never undone, and cannot be repeated', async () => {
  const alarm = await raise(await newDeviceId({ label: 'Boiler' }));
  const path = `/api/alarm/${alarm.id.id}`;
  const me = await tenant.get('/api/auth/user');
  for (const [method, step, done] of [
    ['POST', 'ack', 'acknowledged'],
    ['POST', `assign/${me.id.id}`, 'assigned to this user'],
    ['DELETE', 'assign', 'unassigned'],
    ['POST', 'clear', 'cleared'],
  ]) {
    expect((await send(tenant, method, `${path}/${step}`)).body.originatorDisplayName).toBe(
      'Boiler',
    );
    expect((await send(tenant, method, `${path}/${step}`)).body.message).toBe(
      `Alarm was already ${done}!`,
    );
  }
  expect((await tenant.post('/api/alarm', alarm)).status).toBe('CLEARED_ACK');
  const notes = (await tenant.get(`${path}/comment?${ALL}`)).data.map(
    ({ comment }) => comment.subtype,
  );
  expect(notes.sort()).toEqual([
    'ACKED_BY_USER',
    'ASSIGNED_TO_USER',
    'CLEARED_BY_USER',
    'UNASSIGNED_BY_USER',
  ]);
});

test('an alarm is listed under the ancestors, the owner and the tenant that it propagates to', async () => {
  const { customer } = await newCustomerUser(tenant);
  const device = await newDeviceId({ customerId: customer.id });
  const [room, site] = await Promise.all(
    ['Room', 'Site'].map(async (name) => (await tenant.post('/api/asset', { name })).id),
  );
  await tenant.post('/api/relation', { from: room, to: device, type: 'Contains' });
  await tenant.post('/api/relation', { from: site, to: room, type: 'Manages' });
  await raise(device, { type: 'all', propagate: true });
  await raise(device, { type: 'managed', propagate: true, propagateRelationTypes: ['Manages'] });
  await raise(device, { type: 'owner', propagateToOwner: true, severity: 'MAJOR' });
  await raise(device, { type: 'tenant', propagateToTenant: true });
  expect(await listedUnder(room)).toEqual(['all']);
  expect(await listedUnder(site)).toEqual(['all', 'managed']);
  expect(await listedUnder(customer.id)).toEqual(['owner']);
  expect(await listedUnder({ entityType: 'TENANT', id: tenant.tenantId })).toEqual(['tenant']);
  expect(await tenant.get(`/api/alarm/highestSeverity/DEVICE/${device.id}`)).toBe('MAJOR');
  await raise(device, { type: 'all' });
  expect(await listedUnder(site)).toEqual(['managed']);

  await tenant.delete(`/api/device/${device.id}`);
  expect(await listedUnder(site)).toEqual([]);
  expect(await tenant.get(`/api/relations/from/ASSET/${room.id}`)).toEqual([]);
});

test('only its author edits a comment, and an administrator may delete it', async () => {
  const member = await newCustomerUser(tenant);
  const alarm = await raise(await newDeviceId({ customerId: member.customer.id }), {}, member);
  const path = `/api/alarm/${alarm.id.id}/comment`;
  const { id } = await member.post(path, { comment: { text: 'a' } });
  expect((await send(tenant, 'POST', path, { id, comment: { text: 'b' } })).status).toBe(403);
  expect((await member.post(path, { id, comment: { text: 'c' } })).comment).toMatchObject({
    text: 'c',
    edited: 'true',
  });
  await tenant.delete(`${path}/${id.id}`);
  expect((await member.get(`${path}?${ALL}`)).data).toMatchObject([{ id, type: 'SYSTEM' }]);
  expect((await send(tenant, 'DELETE', `${path}/${id.id}`)).status).toBe(400);
});

test('a comment is any text', async () => {
  const alarm = await raise(await newDeviceId());
  const path = `/api/alarm/${alarm.id.id}/comment`;
  const comment = { text: 'Ask <jo@example.com> why t<max in {{room}}' };
  await tenant.post(path, { comment });
  expect((await tenant.get(`${path}?${ALL}`)).data).toMatchObject([{ comment }]);
});

test('a type with a comma can be filtered', async () => {
  const device = await newDeviceId();
  for (const type of ['Hot,dry', 'Hot', 'dry']) await raise(device, { type });
  expect(await listedUnder(device, 'type=Hot,dry')).toEqual(['Hot,dry']);
  expect(await listedUnder(device, 'typeList=Hot,dry')).toEqual(['Hot', 'dry']);
});
