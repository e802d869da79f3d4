import { eventually, newTenant, telemetryPath } from '../harness/index.js';
import { connectMqtt, SENDERS } from './senders.js';

const T = 1_700_000_000_000;

let tenant, device;

beforeAll(async () => (tenant = await newTenant()));
beforeEach(async () => (device = await tenant.newDevice()));

const latestIs = (values) =>
  eventually(async () => expect(await tenant.latest(device.id)).toEqual(values));

async function changeToken(credentialsId) {
  const credentials = await tenant.get(`/api/device/${device.id}/credentials`);
  await tenant.post('/api/device/credentials', { ...credentials, credentialsId });
}

describe.each(SENDERS)('over %s', (name, send) => {
  const telemetry = (...payloads) => send(device.token, 'telemetry', ...payloads);

  test('values come back as they were sent', async () => {
    const payload = `{temperature:25, "zip":"0123", "x":7e-06, "on":true, "skipped":null,
      "name":"Zoë ☃", "nested":{"a":[1,null],"b":null}}`;
    const values = {
      temperature: 25,
      zip: '0123',
      x: 0.000007,
      on: true,
      name: 'Zoë ☃',
      nested: { a: [1, null], b: null },
    };
    expect(await telemetry(payload)).toBe('accepted');
    expect(await send(device.token, 'attributes', payload)).toBe('accepted');
    await latestIs(values);
    await eventually(async () => expect(await tenant.attributes(device.id)).toEqual(values));
  });

  test('a 64-bit integer is exact, and 25.0 stays apart from 25', async () => {
    await telemetry('{"big":9007199254740993,"double":25.0,"long":25}');
    const path = `${telemetryPath(device.id)}/values/timeseries?useStrictDataTypes=true`;
    await eventually(async () => {
      const { text } = await tenant.request('GET', path);
      const literals = Array.from(text.matchAll(/"value":([^,}]+)/g), ([, literal]) => literal);
      expect(literals.sort()).toEqual(['25', '25.0', '9007199254740993']);
    });
  });

  test('a fraction of 17 digits counts in a sum', async () => {
    await telemetry(
      `[{"ts":${T},"values":{"x":0.30000000000000004}},{"ts":${T + 1},"values":{"x":1.0}}]`,
    );
    const query = `keys=x&startTs=${T}&endTs=${T + 2}&interval=2&agg=SUM&useStrictDataTypes=true`;
    await eventually(async () => {
      const { x } = await tenant.get(`${telemetryPath(device.id)}/values/timeseries?${query}`);
      expect(x[0].value).toBeCloseTo(1.3, 10);
    });
  });

  test('a cut-off body is refused, an empty array is not, and neither stores anything', async () => {
    expect(await telemetry('[{"lost":1},{"x":')).toBe('bad payload');
    expect(await telemetry('[]', '{"kept":1}')).toBe('accepted');
    await latestIs({ kept: 1 });
  });

  test('access ends with a change of token, and with the device', async () => {
    expect(await telemetry('{"n":1}')).toBe('accepted');
    const token = `${device.token}-new`;
    await changeToken(token);
    await eventually(async () => expect(await telemetry('[]')).toBe('bad token'));
    expect(await send(token, 'telemetry', '[]')).toBe('accepted');
    await tenant.delete(`/api/device/${device.id}`);
    await eventually(async () => expect(await send(token, 'telemetry', '[]')).toBe('bad token'));
  });

  test('readings sent at the same moment are all kept', async () => {
    const numbers = Array.from({ length: 30 }, (_, n) => n);
    const readings = numbers.map((n) => `{"n":${n}}`);
    // A second connection would evict the first.
    if (name.startsWith('MQTT')) await send(device.token, 'telemetry', ...readings);
    else await Promise.all(readings.map((reading) => telemetry(reading)));
    await eventually(async () => {
      const stored = (await tenant.history(device.id, 'n')).map(({ value }) => value);
      expect(stored.sort((a, b) => a - b)).toEqual(numbers);
    });
  });
});

describe.each([3, 4, 5] as const)('an open connection of MQTT protocol level %i', (version) => {
  test('has 1,000 publishes sent at once stored, in order', async () => {
    const client = await connectMqtt(device.token, version);
    const numbers = Array.from({ length: 1000 }, (_, n) => n);
    await Promise.all(numbers.map((n) => client.publishAsync('v2/t', `{"n":${n}}`, { qos: 1 })));
    await client.endAsync();
    await eventually(async () => {
      expect((await tenant.history(device.id, 'n')).map(({ value }) => value)).toEqual(numbers);
    });
  });

  test.each([
    ['its token is changed', () => changeToken(`${device.token}-new`)],
    ['its device is deleted', () => tenant.delete(`/api/device/${device.id}`)],
  ])('survives a rename, and closes when %s', async (_name, revoke) => {
    const client = await connectMqtt(device.token, version);
    await tenant.post('/api/device', { ...device.entity, name: `${device.name}-renamed` });
    await client.publishAsync('v2/t', '{"n":1}', { qos: 1 });
    await latestIs({ n: 1 });
    expect(client.connected).toBe(true);
    await revoke();
    await eventually(() => expect(client.connected).toBe(false));
  });
});
