import { generate, parse } from 'coap-packet';
import { createSocket } from 'node:dgram';
import {
  closeClients,
  coapRequest,
  httpRequest,
  ME,
  mqttDevice,
  setCredentials,
  setShared,
} from '../harness/device-clients.js';
import { eventually, newTenant, platform, telemetryPath, unique } from '../harness/index.js';

const { mqttUrl, httpUrl, coapUrl } = platform;
let tenant;

beforeAll(async () => (tenant = await newTenant()));
afterEach(closeClients);

async function furnishedDevice() {
  const device = await tenant.newDevice();
  await setShared(tenant, device, '{"big":9007199254740993,"whole":1.0,"zip":"007"}');
  await tenant.post(`${telemetryPath(device.id)}/SERVER_SCOPE`, { secret: 1 });
  await httpRequest(httpUrl, `${device.token}/attributes`, { own: [1] });
  await eventually(async () => expect(await tenant.attributes(device.id)).toEqual({ own: [1] }));
  return device;
}

const ALL = '{"client":{"own":[1]},"shared":{"big":9007199254740993,"whole":1.0,"zip":"007"}}';

test.each([4, 5])(
  'MQTT %i answers attribute requests without a subscription',
  async (protocolVersion) => {
    const device = await mqttDevice(mqttUrl, (await furnishedDevice()).token, { protocolVersion });
    for (const [body, text] of [
      [{}, ALL],
      [{ sharedKeys: 'zip,own,secret,' }, '{"shared":{"zip":"007"}}'],
      [{ clientKeys: 'none' }, '{}'],
    ])
      expect(await device.ask(`${ME}/attributes/request/7`, body)).toMatchObject({
        topic: `${ME}/attributes/response/7`,
        text,
      });
    expect(await device.ask('v2/a/req/j/8', {})).toMatchObject({
      topic: 'v2/a/res/j/8',
      text: ALL,
    });
  },
);

test('HTTP and CoAP read attributes', async () => {
  const { token } = await furnishedDevice();
  expect((await httpRequest(httpUrl, `${token}/attributes`)).text).toBe(ALL);
  expect((await httpRequest(httpUrl, `${token}/attributes?clientKeys=own`)).text).toBe(
    '{"client":{"own":[1]}}',
  );
  expect(await coapRequest(coapUrl, `/api/v1/${token}/attributes`)).toMatchObject({
    code: '2.05',
    text: ALL,
  });
  expect((await coapRequest(coapUrl, `/api/v1/${token}/attributes?sharedKeys=none`)).code).toBe(
    '4.04',
  );
});

test.each([
  [4, `${ME}/attributes`],
  [5, 'v2/a'],
])('MQTT %i pushes updates and deletions on %s', async (protocolVersion, topic) => {
  const device = await tenant.newDevice();
  const client = await mqttDevice(mqttUrl, device.token, { protocolVersion });
  await client.subscribe(topic);
  await tenant.post(`${telemetryPath(device.id)}/SERVER_SCOPE`, { secret: 1 });
  await setShared(tenant, device, { a: 1 });
  await tenant.delete(`${telemetryPath(device.id)}/SHARED_SCOPE?keys=a`);
  expect([await client.next(), await client.next()]).toMatchObject([
    { topic, text: '{"a":1}' },
    { topic, text: '{"deleted":["a"]}' },
  ]);
});

test('a long poll gets the next update, or 408', async () => {
  const device = await tenant.newDevice();
  const poll = (ms) => httpRequest(httpUrl, `${device.token}/attributes/updates?timeout=${ms}`);
  expect([(await poll(20)).status, (await poll('soon')).status]).toEqual([408, 400]);
  let answer;
  void poll(20_000).then((reply) => (answer = reply));
  await eventually(async () => {
    await setShared(tenant, device, { a: 1 });
    expect(answer).toMatchObject({ status: 200, text: '{"a":1}' });
  });
});

test('a CoAP observation starts with all shared attributes, and goes on with each change', async () => {
  const device = await tenant.newDevice();
  await setShared(tenant, device, { a: 1 });
  const { notes } = await coapRequest(coapUrl, `/api/v1/${device.token}/attributes`, {
    observe: true,
  });
  for (const b of [1, 2]) await setShared(tenant, device, { b });
  await eventually(() => expect(notes).toEqual(['{"a":1}', '{"b":1}', '{"b":2}']));
});

test('a newer connection evicts the older, and takes over its pushes', async () => {
  const device = await tenant.newDevice();
  const older = await mqttDevice(mqttUrl, device.token);
  const newer = await mqttDevice(mqttUrl, device.token);
  expect(await older.closed).toBe(0x8e);
  await newer.subscribe(`${ME}/attributes`);
  await setShared(tenant, device, { a: 1 });
  expect((await newer.next()).text).toBe('{"a":1}');
});

describe.each([
  ['deleting the device', ({ id }) => tenant.delete(`/api/device/${id}`)],
  [
    'changing its token',
    (device) => setCredentials(tenant, device, 'ACCESS_TOKEN', unique('token')),
  ],
])('%s', (_name, revoke) => {
  test('closes MQTT', async () => {
    const device = await tenant.newDevice();
    const client = await mqttDevice(mqttUrl, device.token);
    await revoke(device);
    expect(await client.closed).toBe(0x98);
    await expect(mqttDevice(mqttUrl, device.token)).rejects.toMatchObject({ code: 0x86 });
  });

  test('ends a waiting HTTP request', async () => {
    const device = await tenant.newDevice();
    const poll = httpRequest(httpUrl, `${device.token}/rpc?timeout=25000`);
    await eventually(async () =>
      expect((await tenant.attributes(device.id, 'SERVER_SCOPE')).active).toBe(true),
    );
    await revoke(device);
    expect((await poll).status).toBe(403);
    expect((await httpRequest(httpUrl, `${device.token}/attributes`)).status).toBe(401);
  });

  test('ends a CoAP observation', async () => {
    const device = await tenant.newDevice();
    const path = `/api/v1/${device.token}/attributes`;
    const socket = createSocket('udp4');
    const codes = [];
    socket.on('message', (datagram) => codes.push(parse(datagram).code));
    const options = [
      { name: 'Observe', value: Buffer.alloc(0) },
      ...path
        .split('/')
        .slice(1)
        .map((part) => ({ name: 'Uri-Path', value: Buffer.from(part) })),
    ];
    socket.send(
      generate({ code: 'GET', token: Buffer.from('t'), options }),
      Number(new URL(coapUrl).port),
      '127.0.0.1',
    );
    try {
      await eventually(() => expect(codes).toEqual(['2.05']));
      await revoke(device);
      await eventually(() => expect(codes).toEqual(['2.05', '2.02']));
    } finally {
      socket.close();
    }
    expect((await coapRequest(coapUrl, path)).code).toBe('4.01');
  });
});
