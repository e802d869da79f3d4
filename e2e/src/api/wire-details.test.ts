// Small things that programs written for ThingsBoard rely on.
import { closeClients, ME, mqttDevice, setCredentials } from '../harness/device-clients.js';
import {
  eventually,
  newCustomerUser,
  newTenant,
  newUser,
  platform,
  RestClient,
  sysadmin,
  telemetryPath,
  unique,
} from '../harness/index.js';
import { ALL, anonymous, send, upload } from './calls.js';

let tenant;
beforeAll(async () => (tenant = await newTenant()));
afterEach(closeClients);

const statusOf = async (client, method, path, body?) =>
  (await send(client, method, path, body)).status;

test('a scalar of the wrong type is converted, and a number keeps its spelling', async () => {
  const body = '{"name":89490200001234567891,"label":1.10,"type":true}';
  const device = (await send(tenant, 'POST', '/api/device', body)).body;
  expect(device).toMatchObject({ name: '89490200001234567891', label: '1.10', type: 'true' });
  expect((await tenant.post('/api/device', { ...device, version: '1' })).version).toBe(2);
  expect(await statusOf(tenant, 'POST', '/api/device', { ...device, version: '1' })).toBe(409);
  const alarm = { type: 'Hot', severity: 'MINOR', originator: device.id };
  expect(
    await tenant.post('/api/alarm', { ...alarm, propagate: 'true', acknowledged: 1, startTs: '5' }),
  ).toMatchObject({ propagate: true, acknowledged: true, startTs: 5 });
  for (const wrong of [{ startTs: 'soon' }, { propagate: 'maybe' }, { type: ['Hot'] }])
    expect(await statusOf(tenant, 'POST', '/api/alarm', { ...alarm, ...wrong })).toBe(400);
});

test('a flag in a URL may be 1 or 0, and a time zone an offset', async () => {
  const path = telemetryPath((await tenant.newDevice()).id);
  const lateInJanuary = Date.UTC(2024, 0, 31, 22);
  await tenant.post(`${path}/timeseries/ANY`, { ts: lateInJanuary, values: { t: 7 } });
  const read = async (query) => (await tenant.get(`${path}/values/timeseries?keys=t&${query}`)).t;
  expect((await read('useStrictDataTypes=1'))[0].value).toBe(7);
  expect((await read('useStrictDataTypes=0'))[0].value).toBe('7');
  const months = `startTs=${Date.UTC(2024, 0)}&endTs=${Date.UTC(2024, 2)}&intervalType=MONTH&agg=SUM`;
  const monthIn = async (zone) =>
    new Date((await read(`${months}&timeZone=${zone}`))[0].ts).getUTCMonth();
  expect([await monthIn('Z'), await monthIn('%2B03:00')]).toEqual([0, 1]);
});

test('pages sort by activity and by originator, and unset values come last', async () => {
  const own = await newTenant();
  const devices = [];
  for (const [name, label] of [
    ['b', 'x'],
    ['c', null],
    ['a', 'y'],
  ]) {
    const device = await own.newDevice({ name, label });
    await own.post('/api/alarm', { type: 'Hot', severity: 'MINOR', originator: device.entity.id });
    devices.push(device);
  }
  const sorted = async (list, sortProperty, sortOrder) =>
    (await own.get(`/api/${list}?${ALL}&sortProperty=${sortProperty}&sortOrder=${sortOrder}`)).data
      .map(({ originatorName, name }) => originatorName ?? name)
      .join('');
  expect(await sorted('tenant/devices', 'label', 'ASC')).toBe('bac');
  expect(await sorted('tenant/devices', 'label', 'DESC')).toBe('abc');
  expect(await sorted('v2/alarms', 'originatorName', 'DESC')).toBe('cba');
  await upload(devices[1].token, { t: 1 });
  await eventually(async () => {
    expect(await sorted('tenant/deviceInfos', 'active', 'DESC')).toMatch(/^c/);
    expect(await sorted('tenant/deviceInfos', 'active', 'ASC')).toMatch(/c$/);
  });
});

test('a missing endpoint is 404, a malformed id 400, and a wrong method of a device 405', async () => {
  for (const path of ['tenant/edgeInfos', 'tenant/edges'])
    expect((await send(tenant, 'GET', `/api/${path}`)).body).toMatchObject({ errorCode: 32 });
  expect(await statusOf(sysadmin, 'GET', '/api/admin/settings/general')).toBe(404);
  expect(await statusOf(tenant, 'GET', '/api/user/zz')).toBe(400);
  const path = `/api/v1/${(await tenant.newDevice()).token}/telemetry`;
  expect(await statusOf(new RestClient(platform.httpUrl), 'GET', path)).toBe(405);
});

test('the info of a relation names its far end', async () => {
  const [from, to] = [await tenant.newDevice(), await tenant.newDevice()];
  await tenant.post('/api/relation', { from: from.entity.id, to: to.entity.id, type: 'Feeds' });
  expect(await tenant.get(`/api/relations/info/from/DEVICE/${from.id}`)).toMatchObject([
    { fromName: null, toName: to.name },
  ]);
  expect(await tenant.get(`/api/relations/info/to/DEVICE/${to.id}`)).toMatchObject([
    { fromName: from.name, toName: null },
  ]);
});

test('a change of severity leaves a note, which names its user and is not theirs to edit', async () => {
  const alarm = { type: 'Hot', originator: (await tenant.newDevice()).entity.id };
  await tenant.post('/api/alarm', { ...alarm, severity: 'MINOR' });
  await tenant.post('/api/alarm', { ...alarm, severity: 'MINOR' });
  const { id } = await tenant.post('/api/alarm', { ...alarm, severity: 'MAJOR' });
  const path = `/api/alarm/${id.id}/comment`;
  const { data } = await tenant.get(`${path}?${ALL}`);
  const comment = { subtype: 'SEVERITY_CHANGED', oldSeverity: 'MINOR', newSeverity: 'MAJOR' };
  expect(data).toMatchObject([{ type: 'SYSTEM', email: tenant.email, comment }]);
  expect(await statusOf(tenant, 'POST', path, { id: data[0].id, comment: { text: 'x' } })).toBe(
    403,
  );
});

test('a device hears of deleted attributes in the order given', async () => {
  const device = await tenant.newDevice();
  const client = await mqttDevice(platform.mqttUrl, device.token);
  await client.subscribe(`${ME}/attributes`);
  await tenant.delete(`${telemetryPath(device.id)}/SHARED_SCOPE?keys=z,a`);
  expect((await client.next()).text).toBe('{"deleted":["z","a"]}');
});

test("a customer may release a device that has no customer, but not another's", async () => {
  const [member, other] = [await newCustomerUser(tenant), await newCustomerUser(tenant)];
  const release = async (fields) =>
    statusOf(
      member,
      'DELETE',
      `/api/customer/device/${(await tenant.newDevice(fields)).name}/claim`,
    );
  expect([await release({}), await release({ customerId: other.customer.id })]).toEqual([200, 403]);
});

test('members that were never set are there, as clients expect them', async () => {
  const profile = await sysadmin.post('/api/tenantProfile', {
    name: unique('profile'),
    profileData: { configuration: { type: 'DEFAULT', maxUsers: 3 } },
  });
  expect(profile.profileData.configuration).toMatchObject({
    maxUsers: 3,
    maxDevices: 0,
    transportTenantMsgRateLimit: null,
  });
  expect(await anonymous.get('/api/noauth/userPasswordPolicy')).toMatchObject({
    minimumDigits: null,
  });
  expect((await tenant.get(`/api/users/info?${ALL}`)).data[0].lastName).toBe('');

  const dashboard = await tenant.post('/api/dashboard', { title: 'Empty' });
  const assigned = await tenant.post(`/api/dashboard/${dashboard.id.id}/customers`, []);
  expect(assigned.assignedCustomers).toEqual([]);

  const [device, userName] = [await tenant.newDevice(), unique('user')];
  await setCredentials(tenant, device, 'MQTT_BASIC', { userName });
  const { credentialsValue } = await tenant.get(`/api/device/${device.id}/credentials`);
  expect(JSON.parse(credentialsValue)).toEqual({ clientId: null, userName, password: null });

  const userId = (await tenant.get('/api/auth/user')).id;
  const isExpired = async (expirationTime) =>
    (await tenant.post('/api/apiKey', { userId, description: 'Key', expirationTime })).expired;
  expect([await isExpired(0), await isExpired(1)]).toEqual([false, true]);
});

test("the system's parameters follow the caller and its tenant's profile", async () => {
  const { id: tenantProfileId } = await sysadmin.post('/api/tenantProfile', {
    name: unique('profile'),
    profileData: { configuration: { type: 'DEFAULT', maxDebugModeDurationMinutes: 40 } },
  });
  const own = await newTenant({ tenantProfileId });
  const [shown] = await Promise.all(
    ['Shown', 'Hidden'].map((title) => own.post('/api/dashboard', { title })),
  );
  const { id: customerId } = await own.post('/api/customer', { title: 'Kiosk' });
  await own.post(`/api/customer/${customerId.id}/dashboard/${shown.id.id}`);
  const additionalInfo = { defaultDashboardFullscreen: true };
  const kiosk = await newUser(own, { customerId, additionalInfo });
  const params = await Promise.all(
    [own, kiosk, sysadmin].map((user) => user.get('/api/system/params')),
  );
  expect(params).toMatchObject([
    {
      userTokenAccessEnabled: true,
      tbelEnabled: true,
      maxDebugModeDurationMinutes: 40,
      allowedDashboardIds: [],
    },
    { userTokenAccessEnabled: false, allowedDashboardIds: [shown.id.id] },
    { edgesSupportEnabled: false, maxDatapointsLimit: 50_000, maxDebugModeDurationMinutes: 0 },
  ]);
});

test("a device's commands and Compose file go only to those who may read its credentials", async () => {
  const [member, neighbour] = [await newCustomerUser(tenant), await newCustomerUser(tenant)];
  const gateway = await tenant.newDevice({
    customerId: member.customer.id,
    additionalInfo: { gateway: true },
  });
  const composeOf = ({ id }) =>
    `/api/device-connectivity/gateway-launch/${id}/docker-compose/download`;
  const paths = [`/api/device-connectivity/${gateway.id}`, composeOf(gateway)];
  const reader = await newUser(tenant, { readOnly: true });
  for (const path of paths) {
    expect((await send(member, 'GET', path)).text).toContain(gateway.token);
    for (const user of [neighbour, reader]) expect(await statusOf(user, 'GET', path)).toBe(403);
  }
  const { customerId } = await tenant.post(`/api/customer/public/device/${gateway.id}`);
  const { token } = await anonymous.post('/api/auth/login/public', { publicId: customerId.id });
  for (const path of paths)
    expect(await statusOf(new RestClient(tenant.url, token), 'GET', path)).toBe(403);
  expect(await statusOf(tenant, 'GET', composeOf(await tenant.newDevice()))).toBe(400);
  expect(
    await statusOf(anonymous, 'GET', '/api/device-connectivity/mqtts/certificate/download'),
  ).toBe(404);
});
