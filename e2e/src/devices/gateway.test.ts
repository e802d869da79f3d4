import { callDevice, closeClients, mqttDevice, RPC, setShared } from '../harness/device-clients.js';
import { eventually, newTenant, platform, unique } from '../harness/index.js';

const G = 'v1/gateway';
let tenant;

beforeAll(async () => (tenant = await newTenant()));
afterEach(closeClients);

async function newGateway(fields = {}, options = {}) {
  const device = await tenant.newDevice({ additionalInfo: { gateway: true }, ...fields });
  return { device, gateway: await mqttDevice(platform.mqttUrl, device.token, options) };
}

async function named(name: string) {
  const entity = await tenant.get(`/api/tenant/devices?deviceName=${name}`);
  return { id: entity.id.id, entity };
}

test.each([4, 5])(
  'MQTT %i: children are made on first use, and their data is kept in order',
  async (protocolVersion) => {
    const { device, gateway } = await newGateway({}, { protocolVersion });
    const [a, b] = [unique('a'), unique('b')];
    const metadata = { connector: 'c', receivedTs: 1, publishedTs: 2 };
    expect(
      await Promise.all([
        gateway.publish(`${G}/connect`, { device: a, type: 'meter' }),
        gateway.publish(`${G}/telemetry`, {
          [a]: [{ ts: 5, values: { n: 1 } }],
          [b]: [{ m: 1, metadata }],
        }),
        gateway.publish(`${G}/telemetry`, { [a]: [{ ts: 5, values: { n: 2 } }] }),
        gateway.publish(`${G}/attributes`, { [b]: { k: 'v' } }),
        gateway.publish(`${G}/disconnect`, { device: a }),
      ]),
    ).toEqual([0, 0, 0, 0, 0]);
    const [first, second] = [await named(a), await named(b)];
    expect(first.entity).toMatchObject({
      type: 'meter',
      additionalInfo: { lastConnectedGateway: device.id },
    });
    await eventually(async () => {
      expect([
        await tenant.latest(first.id),
        await tenant.latest(second.id),
        await tenant.attributes(second.id),
      ]).toEqual([{ n: 2 }, { m: 1 }, { k: 'v' }]);
      expect(await tenant.attributes(first.id, 'SERVER_SCOPE')).toHaveProperty(
        'lastDisconnectTime',
      );
    });
    const relations = await tenant.get(`/api/relations?fromId=${device.id}&fromType=DEVICE`);
    expect(relations.map(({ type }) => type)).toEqual(['Created', 'Created']);
  },
);

test('a child gets attributes, pushes and calls through its gateway', async () => {
  const { gateway } = await newGateway();
  const device = unique('child');
  await gateway.publish(`${G}/connect`, { device });
  const child = await named(device);
  await setShared(tenant, child, { k: 5 });
  expect(await gateway.next()).toMatchObject({
    topic: `${G}/attributes`,
    text: `{"device":"${device}","data":{"k":5}}`,
  });
  for (const [keys, found] of [
    [{ key: 'k' }, { value: 5 }],
    [{ keys: ['k', 'j'] }, { values: { k: 5 } }],
    [{ keys: [] }, { values: { k: 5 } }],
    [{ key: 'j' }, {}],
  ]) {
    const { text } = await gateway.ask(`${G}/attributes/request`, {
      id: 1,
      device,
      client: false,
      ...keys,
    });
    expect(JSON.parse(text)).toEqual({ id: 1, device, ...found });
  }
  const call = callDevice(tenant, child, { params: {} });
  expect(JSON.parse((await gateway.next()).text)).toEqual({
    device,
    data: { id: 0, method: 'm', params: {} },
  });
  await gateway.publish(`${G}/rpc`, { device, id: 0, data: { done: true } });
  expect((await call).text).toBe('{"done":true}');
});

test.each([
  [4, 0],
  [5, 0x83],
])(
  'MQTT %i: a malformed attribute request leaves the gateway connected',
  async (protocolVersion, code) => {
    const { device, gateway } = await newGateway({}, { protocolVersion });
    expect(
      await gateway.publish(`${G}/attributes/request`, { id: 1, device: 'A', shared: ['a', 'b'] }),
    ).toBe(code);
    expect(await gateway.publish(`${G}/connect`, { device: unique('child') })).toBe(0);
    await eventually(async () => {
      const { data } = await tenant.get(
        `/api/events/DEVICE/${device.id}/ERROR?tenantId=${tenant.tenantId}&page=0&pageSize=5`,
      );
      expect(data[0].body.error).toBe('"client" is required');
    });
  },
);

test('a gateway hears that its child was renamed, and deleted', async () => {
  const { gateway } = await newGateway();
  const [device, name] = [unique('old'), unique('new')];
  await gateway.subscribe(RPC);
  await gateway.publish(`${G}/connect`, { device });
  const { id, entity } = await named(device);
  await tenant.post('/api/device', { ...entity, name });
  expect(JSON.parse((await gateway.next()).text)).toEqual({
    method: 'gateway_device_renamed',
    params: { [device]: name },
  });
  await tenant.delete(`/api/device/${id}`);
  expect(JSON.parse((await gateway.next()).text)).toEqual({
    method: 'gateway_device_deleted',
    params: name,
  });
});

test("a customer's gateway speaks only for its customer's devices and those related to it", async () => {
  const { id: customerId } = await tenant.post('/api/customer', { title: unique('customer') });
  const { device, gateway } = await newGateway({ customerId });
  const [own, related, foreign] = [
    await tenant.newDevice({ customerId }),
    await tenant.newDevice(),
    await tenant.newDevice(),
  ];
  await tenant.post('/api/relation', {
    from: device.entity.id,
    to: related.entity.id,
    type: 'Manages',
    typeGroup: 'COMMON',
  });
  const made = unique('made');
  const codes = [own.name, related.name, made, foreign.name].map((name) =>
    gateway.publish(`${G}/telemetry`, { [name]: [{ n: 1 }] }),
  );
  expect(await Promise.all(codes)).toEqual([0, 0, 0, 0x87]);
  expect((await named(made)).entity.customerId).toEqual(customerId);

  await tenant.delete(`/api/customer/device/${own.id}`);
  await eventually(async () =>
    expect(await gateway.publish(`${G}/attributes`, { [own.name]: { n: 1 } })).toBe(0x87),
  );
});

test('a device that is no gateway is refused', async () => {
  const client = await mqttDevice(platform.mqttUrl, (await tenant.newDevice()).token);
  expect(await client.publish(`${G}/connect`, { device: 'A' })).toBe(0x87);
});
