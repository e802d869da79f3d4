import protobuf from 'protobufjs';
import {
  callDevice,
  closeClients,
  coapRequest,
  field,
  httpRequest,
  ME,
  mqttDevice,
  newProfile,
  RPC,
  setShared,
} from '../harness/device-clients.js';
import { eventually, newTenant, platform, sysadmin, unique } from '../harness/index.js';

const { mqttUrl, httpUrl, coapUrl } = platform;
let tenant;

beforeAll(async () => (tenant = await newTenant()));
afterEach(closeClients);

async function deviceOf(configuration, fields = {}) {
  return tenant.newDevice({
    deviceProfileId: (await newProfile(tenant, configuration)).id,
    ...fields,
  });
}

test('custom topic filters replace the v1 topics', async () => {
  const device = await deviceOf({
    type: 'MQTT',
    deviceTelemetryTopic: 's.n/+/data',
    deviceAttributesTopic: 'meta/#',
    deviceAttributesSubscribeTopic: 'cfg/+',
  });
  const client = await mqttDevice(mqttUrl, device.token);
  const codes = ['s.n/1/data', 'meta', 'v2/t', 'sxn/1/data', 's.n//data', `${ME}/telemetry`].map(
    (topic, n) => client.publish(topic, { [`k${n}`]: n }),
  );
  expect(await Promise.all(codes)).toEqual([0, 0, 0, 0x90, 0x90, 0x90]);
  await eventually(async () =>
    expect([await tenant.latest(device.id), await tenant.attributes(device.id)]).toEqual([
      { k0: 0, k2: 2 },
      { k1: 1 },
    ]),
  );
  await client.subscribe('cfg/mine');
  await setShared(tenant, device, { a: 1 });
  expect((await client.next()).topic).toBe(`${ME}/attributes`);
});

describe('protobuf', () => {
  const SCHEMA = `syntax = "proto3"; package p; enum Mode { OFF = 0; ON = 1; }
    message Reading { optional int64 big_count = 1; optional float level = 2; optional string unset = 3; int32 plain = 4; Mode mode = 5; }`;
  const payloads = (fields = {}) => ({
    transportPayloadType: 'PROTOBUF',
    deviceTelemetryProtoSchema: SCHEMA,
    deviceAttributesProtoSchema: SCHEMA,
    ...fields,
  });
  const reading = Buffer.from(
    protobuf
      .parse(SCHEMA)
      .root.lookupType('Reading')
      .encode({ bigCount: '9007199254740993', level: 0.1, mode: 1 })
      .finish(),
  );
  const longKv = (key, value) =>
    Buffer.concat([field(1, key), Buffer.from([0x10, 1, 0x20, value])]);

  async function expectReading({ id }) {
    await eventually(async () =>
      expect(await tenant.latest(id)).toEqual({
        bigCount: expect.any(Number),
        level: 0.1,
        plain: 0,
        mode: 'ON',
      }),
    );
    expect(
      (
        await tenant.request(
          'GET',
          `/api/plugins/telemetry/DEVICE/${id}/values/timeseries?useStrictDataTypes=true`,
        )
      ).text,
    ).toContain(':9007199254740993');
  }

  test("MQTT follows the profile's schemas, both ways", async () => {
    const device = await deviceOf({ type: 'MQTT', transportPayloadTypeConfiguration: payloads() });
    const client = await mqttDevice(mqttUrl, device.token);
    expect([
      await client.publish(`${ME}/telemetry`, reading),
      await client.publish(`${ME}/telemetry`, { a: 1 }),
    ]).toEqual([0, 0x99]);
    await expectReading(device);

    await client.subscribe(RPC);
    const call = callDevice(tenant, device, { params: { a: 1 } });
    expect((await client.next()).bytes).toEqual(
      Buffer.concat([field(1, 'm'), Buffer.from([0x10, 0]), field(3, '{"a":1}')]),
    );
    await client.publish(`${ME}/rpc/response/0`, field(1, 'ok'));
    expect((await call).text).toBe('{"payload":"ok"}');

    await client.subscribe(`${ME}/attributes`);
    await setShared(tenant, device, { k: 5 });
    expect((await client.next()).bytes.includes(field(2, longKv('k', 5)))).toBe(true);
  });

  test('CoAP does too, and a compatible profile also takes JSON', async () => {
    const transportPayloadTypeConfiguration = payloads({
      enableCompatibilityWithJsonPayloadFormat: true,
    });
    const device = await deviceOf({
      type: 'COAP',
      coapDeviceTypeConfiguration: { coapDeviceType: 'DEFAULT', transportPayloadTypeConfiguration },
    });
    await coapRequest(coapUrl, `/api/v1/${device.token}/telemetry`, { body: reading });
    await coapRequest(coapUrl, `/api/v1/${device.token}/attributes`, { body: '{"a":1}' });
    await expectReading(device);
    await eventually(async () => expect(await tenant.attributes(device.id)).toEqual({ a: 1 }));
  });

  test('a gateway uses the fixed layouts', async () => {
    const gateway = await deviceOf(
      { type: 'MQTT', transportPayloadTypeConfiguration: payloads() },
      { additionalInfo: { gateway: true } },
    );
    const child = await tenant.newDevice();
    const client = await mqttDevice(mqttUrl, gateway.token);
    expect(
      await client.publish(
        'v1/gateway/telemetry',
        field(1, field(1, child.name), field(3, field(1, [8, 9], field(2, longKv('n', 4))))),
      ),
    ).toBe(0);
    expect(
      await client.publish(
        'v1/gateway/attributes',
        field(1, field(1, child.name), field(2, field(1, longKv('s', 2)), [0x10, 1])),
      ),
    ).toBe(0);
    await eventually(async () =>
      expect([
        await tenant.history(child.id, 'n'),
        await tenant.attributes(child.id, 'SHARED_SCOPE'),
      ]).toEqual([[{ ts: 9, value: 4 }], { s: 2 }]),
    );
  });

  test.each([
    ['message A {}', /proto3/],
    ['syntax = "proto3"; import "a.proto"; message A {}', /import is not supported/],
    ['syntax = "proto3"; message A { B b = 1; }', /no such Type/],
  ])('the schema %s is refused on save', async (deviceTelemetryProtoSchema, cause) => {
    const transportPayloadTypeConfiguration = payloads({ deviceTelemetryProtoSchema });
    await expect(
      newProfile(tenant, { type: 'MQTT', transportPayloadTypeConfiguration }),
    ).rejects.toThrow(cause);
  });
});

describe('rate limits', () => {
  async function limitedTenant(limits) {
    const profileData = { configuration: { type: 'DEFAULT', ...limits } };
    return newTenant({
      tenantProfileId: (
        await sysadmin.post('/api/tenantProfile', { name: unique('limits'), profileData })
      ).id,
    });
  }

  test('refuse on every protocol, and exactly what was acknowledged is kept', async () => {
    const owner = await limitedTenant({ transportDeviceTelemetryDataPointsRateLimit: '3:100000' });
    const senders = [
      [
        async ({ token }) =>
          (body) =>
            httpRequest(httpUrl, `${token}/telemetry`, body).then(({ status }) => status),
        200,
        429,
      ],
      [
        async ({ token }) =>
          (body) =>
            coapRequest(coapUrl, `/api/v1/${token}/telemetry`, { body }).then(({ code }) => code),
        '2.01',
        '4.29',
      ],
      [
        ({ token }) =>
          mqttDevice(mqttUrl, token).then(
            (client) => (body) => client.publish(`${ME}/telemetry`, body),
          ),
        0,
        0x96,
      ],
    ];
    for (const [open, accepted, refused] of senders) {
      const device = await owner.newDevice();
      const send = await open(device);
      expect([await send('{"a":1,"b":1}'), await send('{"c":1,"d":1}')]).toEqual([
        accepted,
        refused,
      ]);
      await eventually(async () => expect(await owner.latest(device.id)).toEqual({ a: 1, b: 1 }));
    }
  });

  test('that are new reach a child that is already connected', async () => {
    const profile = await sysadmin.post('/api/tenantProfile', {
      name: unique('limits'),
      profileData: { configuration: { type: 'DEFAULT' } },
    });
    const owner = await newTenant({ tenantProfileId: profile.id });
    const { token } = await owner.newDevice({ additionalInfo: { gateway: true } });
    const gateway = await mqttDevice(mqttUrl, token);
    const send = () => gateway.publish('v1/gateway/telemetry', { A: [{ n: 1 }] });
    expect([await send(), await send()]).toEqual([0, 0]);
    profile.profileData.configuration.transportDeviceTelemetryMsgRateLimit = '1:100000';
    await sysadmin.post('/api/tenantProfile', profile);
    await eventually(async () => expect(await send()).toBe(0x96));
  });

  test("hold a gateway's children together, and are told to the gateway", async () => {
    const owner = await limitedTenant({ transportGatewayTelemetryMsgRateLimit: '1:100000' });
    const gateway = await mqttDevice(
      mqttUrl,
      (await owner.newDevice({ additionalInfo: { gateway: true } })).token,
    );
    const limits = JSON.parse(
      (await gateway.ask(`${ME}/rpc/request/1`, { method: 'getSessionLimits' })).text,
    );
    expect(limits).toMatchObject({
      rateLimits: { telemetryMessages: null },
      gatewayRateLimits: { telemetryMessages: '1:100000' },
    });
    expect([
      await gateway.publish('v1/gateway/telemetry', { A: [{ n: 1 }] }),
      await gateway.publish('v1/gateway/telemetry', { B: [{ n: 1 }] }),
    ]).toEqual([0, 0x96]);
    expect((await gateway.next()).text).toBe('{"device":"B","reason":150}');
  });
});
