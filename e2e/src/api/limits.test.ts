import { eventually, newTenant, sysadmin, telemetryPath, unique } from '../harness/index.js';
import { deadLetters } from '../harness/rule-chains.js';
import { closeSockets, openSocket } from '../harness/sockets.js';
import { send, upload } from './calls.js';

afterEach(closeSockets);

const profileData = (limits) => ({ configuration: { type: 'DEFAULT', ...limits } });

async function limitedTenant(limits) {
  const profile = await sysadmin.post('/api/tenantProfile', {
    name: unique('profile'),
    profileData: profileData(limits),
  });
  const tenant = await newTenant({ tenantProfileId: profile.id });
  return {
    tenant,
    lift: () => sysadmin.post('/api/tenantProfile', { ...profile, profileData: profileData({}) }),
  };
}

async function expectUsage(tenant, expected) {
  const latestValues = Object.keys(expected).map((key) => ({ type: 'TIME_SERIES', key }));
  await eventually(async () => {
    const { data } = await tenant.post('/api/entitiesQuery/find', {
      entityFilter: { type: 'apiUsageState' },
      pageLink: { pageSize: 1 },
      latestValues,
    });
    expect(
      Object.fromEntries(
        Object.entries(data[0].latest.TIME_SERIES).map(([key, { value }]) => [key, value]),
      ),
    ).toEqual(expected);
  });
}

test('device messages are refused at their quota, until it is raised', async () => {
  const { tenant, lift } = await limitedTenant({ maxTransportMessages: 2, warnThreshold: 0.5 });
  const { token } = await tenant.newDevice();
  await upload(token, { a: 1 });
  await expectUsage(tenant, {
    transportApiState: 'WARNING',
    transportMsgCount: '1',
    transportMsgCountHourly: '1',
  });
  await eventually(async () => expect(await upload(token, { a: 1 })).toBe(429));
  await lift();
  await eventually(async () => expect(await upload(token, { a: 1 })).toBe(200));
});

test.each([
  ['maxREExecutions', 'rule node executions'],
  ['maxDPStorageDays', 'stored data points'],
])('past %s, messages are dead-lettered', async (limit, words) => {
  const { tenant } = await limitedTenant({ [limit]: 1 });
  const { id, token } = await tenant.newDevice();
  await eventually(async () => {
    await upload(token, { a: 1 });
    expect(JSON.stringify(await deadLetters(tenant))).toContain(words);
  });
  const { status } = await send(tenant, 'POST', `${telemetryPath(id)}/timeseries/ANY`, { a: 1 });
  expect(status).toBe(limit === 'maxDPStorageDays' ? 429 : 200);
});

test('REST calls past the rate are refused', async () => {
  const { tenant } = await limitedTenant({
    tenantServerRestLimitsConfiguration: '1:3600',
    maxDevices: 5,
  });
  expect(await tenant.get('/api/usage')).toMatchObject({ users: 1, devices: 0, maxDevices: 5 });
  expect((await send(tenant, 'GET', '/api/usage')).body).toMatchObject({
    status: 429,
    errorCode: 33,
  });
});

test('WebSocket sessions, subscriptions and updates are limited', async () => {
  const { tenant } = await limitedTenant({
    maxWsSessionsPerTenant: 1,
    maxWsSubscriptionsPerRegularUser: 2,
    wsUpdatesPerSessionRateLimit: '1:3600',
  });
  const count = {
    type: 'ENTITY_COUNT',
    query: { entityFilter: { type: 'entityType', entityType: 'USER' } },
  };
  const client = await openSocket(tenant);
  expect(await client.ask(count)).toMatchObject({ cmdUpdateType: 'COUNT_DATA', count: 1 });
  expect(await (await openSocket(tenant)).closed).toBe(1008);
  expect(await client.ask({ ...count, cmdId: 2 })).toMatchObject({ errorCode: 34 });
  client.send({ cmds: [{ ...count, cmdId: 3 }] });
  expect(await client.closed).toBe(1008);
});
