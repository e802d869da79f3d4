import { newProfile } from '../harness/device-clients.js';
import { KeyClient, newCustomerUser, newTenant, newUser, unique } from '../harness/index.js';

const ALL = 'pageSize=100&page=0';

let tenant;
beforeAll(async () => {
  tenant = await newTenant();
});

test('a list of users has the state of each account, which a save does not store', async () => {
  const { user } = await newUser(tenant);
  await tenant.post(`/api/user/${user.id.id}/userCredentialsEnabled?userCredentialsEnabled=false`);
  const draft = { email: `${unique('new')}@example.com`, authority: 'TENANT_ADMIN' };
  await tenant.post('/api/user?sendActivationMail=false', draft);
  const { data } = await tenant.get(`/api/users?${ALL}&sortProperty=createdTime`);
  expect(data.map(({ additionalInfo }) => additionalInfo)).toMatchObject([
    { userActivated: true, userCredentialsEnabled: true },
    { userActivated: true, userCredentialsEnabled: false },
    { userActivated: false, userCredentialsEnabled: false },
  ]);
  expect((await tenant.post('/api/user', data[1])).additionalInfo).toEqual({});
});

test("an administrator revokes another user's key, and nobody else does", async () => {
  const member = await newCustomerUser(tenant);
  const userId = member.user.id;
  const key = await member.post('/api/apiKey', { userId, description: 'Script', enabled: true });
  const statusOf = async (client, method, path) => (await client.request(method, path)).status;
  const use = () => statusOf(new KeyClient(tenant.url, key.value), 'GET', '/api/auth/user');
  const path = `/api/apiKey/${key.id.id}`;
  const others = [
    await newTenant(),
    await newUser(tenant, { customerId: member.customer.id }),
    await newUser(tenant, { readOnly: true }),
  ];
  for (const other of others) expect(await statusOf(other, 'DELETE', path)).toBe(403);
  expect((await tenant.get(`/api/apiKeys/${userId.id}?${ALL}`)).data).toMatchObject([
    { id: key.id },
  ]);
  expect([await use(), await statusOf(tenant, 'DELETE', path), await use()]).toEqual([
    200, 200, 401,
  ]);
});

test("the audit log is searched by the console's labels", async () => {
  const own = await newTenant();
  const { id } = await own.post('/api/asset', { name: 'a' });
  await own.request('POST', '/api/asset', { name: 'a' });
  await own.post(`/api/plugins/telemetry/ASSET/${id.id}/timeseries/ANY`, { t: 1 });
  const alarm = await own.post('/api/alarm', { originator: id, type: 'Hot', severity: 'MAJOR' });
  await own.post(`/api/alarm/${alarm.id.id}/ack`);
  await newProfile(own);
  const found = async (text) =>
    (await own.get(`/api/audit/logs?${ALL}&textSearch=${text}`)).data.map(
      ({ actionType, actionStatus }) => `${actionType} ${actionStatus}`,
    );
  const labels = ['Time series updated', 'alarm acknowledged', 'Device profile', 'Failed'];
  expect(await Promise.all(labels.map(found))).toEqual([
    ['TIMESERIES_UPDATED SUCCESS'],
    ['ALARM_ACK SUCCESS'],
    ['ADDED SUCCESS'],
    ['ADDED FAILURE'],
  ]);
});

test("an update's entry has what changed, and of a secret only that it did", async () => {
  const provision = { type: 'ALLOW_CREATE_NEW_DEVICES', provisionDeviceSecret: 'hunter2-old' };
  const profile = await newProfile(tenant, undefined, {
    provision,
    provisionDeviceKey: unique('hunter2'),
  });
  profile.profileData.provisionConfiguration.provisionDeviceSecret = 'hunter2-new';
  await tenant.post('/api/deviceProfile', { ...profile, description: 'Cold' });
  const { data } = await tenant.get(
    `/api/audit/logs/entity/DEVICE_PROFILE/${profile.id.id}?${ALL}&actionTypes=UPDATED`,
  );
  expect(new Set(data[0].actionData.changes)).toEqual(
    new Set([
      { path: ['description'], from: null, to: 'Cold' },
      { path: ['profileData', 'provisionConfiguration', 'provisionDeviceSecret'] },
    ]),
  );
  expect(JSON.stringify(data)).not.toContain('hunter2');
});
