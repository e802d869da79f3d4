import {
  closeClients,
  coapRequest,
  field,
  httpRequest,
  ME,
  mqttDevice,
  newProfile,
  setCredentials,
} from '../harness/device-clients.js';
import { newTenant, newUser, platform, telemetryPath, unique } from '../harness/index.js';

const { mqttUrl, httpUrl, coapUrl } = platform;
let tenant;

beforeAll(async () => (tenant = await newTenant()));
afterEach(closeClients);

async function provisioning(type: string) {
  const keys = { provisionDeviceKey: unique('key'), provisionDeviceSecret: unique('secret') };
  const { provisionDeviceKey, provisionDeviceSecret } = keys;
  return {
    keys,
    profile: await newProfile(tenant, undefined, {
      provisionDeviceKey,
      provision: { type, provisionDeviceSecret },
    }),
  };
}

const overHttp = async (body) => JSON.parse((await httpRequest(httpUrl, 'provision', body)).text);

test.each([
  ['HTTP', overHttp],
  [
    'CoAP',
    async (body) =>
      JSON.parse(
        (await coapRequest(coapUrl, '/api/v1/provision', { body: JSON.stringify(body) })).text,
      ),
  ],
  [
    'MQTT',
    async (body) =>
      JSON.parse(
        (
          await (
            await mqttDevice(mqttUrl, 'provision', { protocolVersion: 4 })
          ).ask('/provision/request', body)
        ).text,
      ),
  ],
])('%s provisions a new device once', async (_name, provision) => {
  const { keys } = await provisioning('ALLOW_CREATE_NEW_DEVICES');
  const request = { ...keys, deviceName: unique('device'), token: null };
  const { credentialsValue, ...rest } = await provision(request);
  expect(rest).toEqual({ credentialsType: 'ACCESS_TOKEN', status: 'SUCCESS' });
  expect((await httpRequest(httpUrl, `${credentialsValue}/telemetry`, { n: 1 })).status).toBe(200);
  expect(await provision(request)).toEqual({
    errorMsg: 'Failed to provision device!',
    status: 'FAILURE',
  });
  expect((await provision({ ...request, provisionDeviceSecret: 'wrong' })).status).toBe(
    'NOT_FOUND',
  );
});

test('a device that was made beforehand gets its credentials once, however many ask', async () => {
  const { keys, profile } = await provisioning('CHECK_PRE_PROVISIONED_DEVICES');
  const device = await tenant.newDevice({ deviceProfileId: profile.id });
  const answers = await Promise.all(
    [1, 2, 3].map(() => overHttp({ ...keys, deviceName: device.name })),
  );
  expect(answers.flatMap(({ credentialsValue }) => credentialsValue ?? [])).toEqual([device.token]);
  expect(await tenant.attributes(device.id, 'SERVER_SCOPE')).toMatchObject({
    provisionState: 'provisioned',
  });
  for (const deviceName of ['unknown', (await tenant.newDevice()).name])
    expect((await overHttp({ ...keys, deviceName })).status).toBe('FAILURE');
});

test('a protobuf request is answered in protobuf', async () => {
  const { keys } = await provisioning('ALLOW_CREATE_NEW_DEVICES');
  const token = unique('token');
  const request = Buffer.concat([
    field(1, unique('device')),
    field(3, field(1, keys.provisionDeviceKey), field(2, keys.provisionDeviceSecret)),
    field(4, field(1, field(1, token))),
  ]);
  const client = await mqttDevice(mqttUrl, 'provision');
  const { bytes } = await client.ask('/provision/request', request);
  expect([[...bytes.subarray(0, 2)], bytes.includes(field(3, token))]).toEqual([[0x08, 1], true]);
  expect((await httpRequest(httpUrl, `${token}/telemetry`, { n: 1 })).status).toBe(200);
});

test('a provisioning connection can upload nothing', async () => {
  expect(await (await mqttDevice(mqttUrl, 'provision')).publish(`${ME}/telemetry`, {})).toBe(0x87);
});

test('MQTT basic credentials are matched field by field', async () => {
  const [clientId, userName, lone, loneId] = ['client', 'user', 'lone', 'id'].map(unique);
  const connects = (username, options) =>
    mqttDevice(mqttUrl, username, options).then(
      () => 0,
      ({ code }) => code,
    );
  for (const value of [
    { clientId, userName, password: 'p' },
    { userName: lone, password: 'p' },
    { clientId: loneId },
  ])
    await setCredentials(tenant, await tenant.newDevice(), 'MQTT_BASIC', value);
  expect([
    await connects(userName, { clientId, password: 'p' }),
    await connects(lone, { password: 'p' }),
    await connects(undefined, { clientId: loneId }),
    await connects(userName, { clientId, password: 'q' }),
    await connects(userName, { password: 'p' }),
    await connects(lone, {}),
    await connects(undefined, { clientId: `${clientId}|${userName}` }),
  ]).toEqual([0, 0, 0, 0x86, 0x86, 0x86, 0x85]);
  expect((await httpRequest(httpUrl, `${lone}/attributes`)).status).toBe(401);

  // Another tenant's token that spells the user name must not capture the device.
  await setCredentials(
    ...(await newTenant().then(async (other) => [other, await other.newDevice()])),
    'ACCESS_TOKEN',
    userName,
  );
  expect(await connects(userName, { clientId, password: 'q' })).toBe(0x86);
});

describe('claiming', () => {
  let user, customerId;

  beforeAll(async () => {
    ({ id: customerId } = await tenant.post('/api/customer', { title: unique('customer') }));
    user = await newUser(tenant, { customerId });
  });

  const claim = ({ name }, secretKey) =>
    user.request('POST', `/api/customer/device/${name}/claim`, { secretKey });

  test.each([
    ['HTTP', ({ token }, body) => httpRequest(httpUrl, `${token}/claim`, body)],
    [
      'CoAP',
      ({ token }, body) =>
        coapRequest(coapUrl, `/api/v1/${token}/claim`, { body: JSON.stringify(body) }),
    ],
    [
      'MQTT',
      async ({ token }, body) => (await mqttDevice(mqttUrl, token)).publish(`${ME}/claim`, body),
    ],
  ])('announced over %s, needs the key at the first attempt', async (_name, announce) => {
    const device = await tenant.newDevice();
    await announce(device, { secretKey: 's' });
    expect([(await claim(device, 'wrong')).text, (await claim(device, 's')).text]).toEqual([
      '"FAILURE"',
      '"FAILURE"',
    ]);
    await announce(device, { secretKey: 's', durationMs: 600_000 });
    expect(JSON.parse((await claim(device, 's')).text)).toMatchObject({
      response: 'SUCCESS',
      device: { customerId },
    });
    expect(await claim(device, 's')).toEqual({ status: 400, text: '"CLAIMED"' });
    await user.delete(`/api/customer/device/${device.name}/claim`);
    expect((await user.request('GET', `/api/device/${device.id}`)).status).toBe(403);
  });

  test('by the claimingData attribute, while it is in date', async () => {
    const device = await tenant.newDevice();
    for (const [expirationTime, status] of [
      [1, 400],
      [Date.now() + 600_000, 200],
    ]) {
      await tenant.post(`${telemetryPath(device.id)}/SERVER_SCOPE`, {
        claimingData: { secretKey: 's', expirationTime },
      });
      expect((await claim(device, 's')).status).toBe(status);
    }
    expect(await tenant.attributes(device.id, 'SERVER_SCOPE')).not.toHaveProperty('claimingData');
  });
});
