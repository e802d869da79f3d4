import { deviceByToken } from '@thornbill/messages';
import { eventually } from '@thornbill/runtime/testing/waiting';
import { startTransport } from '@thornbill/transport-common/testing';
import { MqttTransportModule } from './index.js';
import { connected, publish, RawClient, TELEMETRY } from './testing/raw-client.js';

const GATEWAY_TELEMETRY = 'v1/gateway/telemetry';
const DAY_MS = 86_400_000;
let transport;

beforeAll(async () => (transport = await startTransport(MqttTransportModule)));
afterEach(() => RawClient.destroyAll());
afterAll(() => transport.stop());

const open = (device, version = 4) => connected(transport.port('mqtt'), version, device.token);
const keptOf = (device) =>
  transport.tasks(device, 'refusedPayload').map(({ topic, payload }) => [topic, String(payload)]);

function newDevice(fields = {}, profile = { ackInvalidPayloads: true }) {
  const device = transport.core.addDevice(profile);
  transport.core.set(deviceByToken, device.token, fields);
  return device;
}

describe('what MQTT 3 cannot refuse', () => {
  test.each([
    ['v1/devices/me/telemtry', '{"a":1}'],
    [TELEMETRY, '{"a":'],
    [GATEWAY_TELEMETRY, '[1]'],
  ])('%s %s is acknowledged only once it is durable', async (topic, payload) => {
    const device = newDevice({ isGateway: true });
    const client = await open(device);
    transport.journal.stall();
    client.send(publish(1, payload, 1, topic));
    await client.expectNothing();
    transport.journal.resume();
    expect(await client.next()).toMatchObject({ cmd: 'puback', messageId: 1 });
    expect(keptOf(device)).toEqual([[topic, payload]]);
  });

  test('is kept in MQTT 5 only where there is no answer', async () => {
    const device = newDevice();
    const client = await open(device, 5);
    client.send(publish(1, 'silent', 0, 'typo'), publish(2, 'told', 1, 'typo'));
    expect(await client.next()).toMatchObject({ messageId: 2, reasonCode: 0x90 });
    expect(keptOf(device)).toEqual([['typo', 'silent']]);
  });

  test('is not acknowledged past its bound, nor is its duplicate, while readings are', async () => {
    const device = newDevice({ fullLetterKinds: ['refused'] });
    const client = await open(device);
    client.send(publish(1, '{}', 2, 'typo'), publish(1, '{}', 2, 'typo'), publish(2, '{"a":1}'));
    expect(await client.next()).toMatchObject({ cmd: 'puback', messageId: 2 });
    expect(keptOf(device)).toEqual([]);
  });

  test("a child's bad part does not have another child's refused part acknowledged", async () => {
    const gateway = newDevice({ isGateway: true });
    transport.core.addChild(gateway, 'bad');
    transport.core.addChild(gateway, 'full', { fullLetterKinds: ['readings'] });
    const client = await open(gateway);
    client.send(
      publish(1, '{"bad":[1],"full":[{"a":1}]}', 1, GATEWAY_TELEMETRY),
      publish(2, '{"a":1}'),
    );
    expect(await client.next()).toMatchObject({ cmd: 'puback', messageId: 2 });
  });
});

describe('an upload that is probably a mistake', () => {
  const now = Date.now();
  const at = (ts, values = { a: 1 }) => ({ ts, values });

  test.each([
    [{ ...at(now), b: 2 }, /"b" stands beside/],
    ['{"a":1,"a":2}', /"a" more than once/],
    [[at(now), at(now - 1), at(now)], /"a" more than once/],
    [[{ a: 1 }, { a: 2 }], /"a" more than once/],
    [at(Math.floor(now / 1000)), /in seconds/],
    [at(now * 1000), /in microseconds/],
    [at(now + DAY_MS), /in the future/],
    [at(5000), /over a year old/],
    [[at(now - 60 * DAY_MS), at(now), at(now, { b: 1 }), { a: 1 }], undefined],
  ])('%j is taken, with the event %s', async (body, words) => {
    const device = newDevice();
    const client = await open(device);
    const payload = typeof body === 'string' ? body : JSON.stringify(body);
    client.send(publish(1, payload), publish(2, payload));
    expect(await client.take(2)).toMatchObject([{ cmd: 'puback' }, { cmd: 'puback' }]);
    expect(transport.tasks(device, 'deviceError').map(({ error }) => error)).toEqual(
      words ? [expect.stringMatching(words)] : [],
    );
  });
});

test('what the rule engine has paused waits until the pause ends, and others do not', async () => {
  const [ofTenant, alone, other] = [newDevice(), newDevice(), newDevice()];
  const gateway = newDevice({ isGateway: true });
  const child = transport.core.addChild(gateway, 'paused');
  const clients = await Promise.all([ofTenant, alone, gateway].map((device) => open(device)));
  const free = await open(other);
  await transport.core.bus.broadcast([
    { kind: 'intakePaused', ids: [ofTenant.tenantId, alone.id, child.id] },
  ]);
  clients[0].send(publish(1, '{"a":1}'));
  clients[1].send(publish(1, '{"a":1}'));
  clients[2].send(publish(1, '{"paused":[{"a":1}]}', 1, GATEWAY_TELEMETRY));
  await eventually(() => expect(transport.tasks(child, 'sessionReport')).not.toEqual([]));
  free.send(publish(1, '{"a":1}'));
  await free.next();
  const stored = () => [ofTenant, alone, child].flatMap(transport.stored);
  expect(stored()).toEqual([]);
  for (const client of clients) expect(await client.next()).toMatchObject({ cmd: 'puback' });
  expect(stored()).toHaveLength(3);
});

test('a device that is kept waiting counts as active all the while', async () => {
  const device = newDevice();
  const client = await open(device);
  const pause = () => transport.core.bus.broadcast([{ kind: 'intakePaused', ids: [device.id] }]);
  await pause();
  client.send(publish(1, '{"a":1}'));
  await eventually(async () => {
    await pause();
    expect(transport.tasks(device, 'activityReport').length).toBeGreaterThan(2);
  });
  expect(transport.stored(device)).toEqual([]);
});
