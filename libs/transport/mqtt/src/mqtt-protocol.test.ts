import { eventually } from '@thornbill/runtime/testing/waiting';
import { startTransport } from '@thornbill/transport-common/testing';
import { connectAsync } from 'mqtt';
import { randomUUID } from 'node:crypto';
import { MqttTransportModule } from './index.js';
import {
  connected,
  numbered,
  publish,
  RawClient,
  TELEMETRY,
  VERSIONS,
} from './testing/raw-client.js';

const ATTRIBUTES = 'v1/devices/me/attributes';

let transport, port, device;
const data = () => transport.stored(device).map((message) => message.data);

beforeAll(async () => {
  transport = await startTransport(MqttTransportModule);
  port = transport.port('mqtt');
});
beforeEach(() => (device = transport.core.addDevice()));
afterEach(() => RawClient.destroyAll());
afterAll(() => transport.stop());

describe.each(VERSIONS)('MQTT protocol level %i', (version) => {
  const open = (fields = {}) => connected(port, version, device.token, fields);
  const refusedWith = (returnCode, reasonCode) => [
    { cmd: 'connack', ...(version === 5 ? { reasonCode } : { returnCode }) },
  ];
  async function attempt(token, fields = {}) {
    const client = new RawClient(port, version);
    client.send(client.connectPacket(token, fields), publish(1, '{"a":1}'));
    return client.rest();
  }

  describe('connecting', () => {
    test.each([
      ['an unknown token', 'secret-but-wrong'],
      ['a token with NUL', 'a\0b'],
      ['a token of absurd length', 'x'.repeat(60_000)],
    ])('refuses %s', async (_name, token) => {
      expect(await attempt(token)).toMatchObject(refusedWith(5, 0x86));
      expect(transport.logged.join()).toContain('badToken');
      expect(transport.logged.join()).not.toContain('secret-but-wrong');
    });

    test('refuses a CONNECT without credentials', async () => {
      expect(await attempt(undefined)).toMatchObject(refusedWith(2, 0x85));
      expect(await attempt(undefined, { clientId: ' ' })).toMatchObject(refusedWith(5, 0x87));
    });

    test('refuses a device whose profile is for another transport', async () => {
      const { token } = transport.core.addDevice({ transportType: 'COAP' });
      expect(await attempt(token)).toMatchObject(refusedWith(3, 0x88));
    });

    test('says "unavailable", not "wrong token", while tb-core cannot answer', async () => {
      transport.core.isFailing = true;
      const packets = await attempt(device.token).finally(() => (transport.core.isFailing = false));
      expect(packets).toMatchObject(refusedWith(3, 0x88));
      await open();
    });

    test('ignores the password, the will and the wish for a session', async () => {
      const will = { topic: TELEMETRY, payload: '{"will":1}', qos: 1, retain: true };
      (await open({ password: Buffer.from('x'), will, clean: false })).socket.destroy();
      const client = await open({ clean: false });
      client.send(publish(1, '{"a":1}'));
      await client.next();
      expect(data()).toEqual(['{"a":1}']);
    });

    test('takes all that a client sends before its CONNACK and its hanging up', async () => {
      const client = new RawClient(port, version);
      client.socket.end(client.encode([client.connectPacket(device.token), ...numbered(250)]));
      const acks = (await client.rest()).filter(({ cmd }) => cmd === 'puback');
      expect(acks.map(({ messageId }) => messageId)).toEqual(numbered(250).map((p) => p.messageId));
      expect(data()).toEqual(numbered(250).map(({ payload }) => payload));
    });

    test('reads packets that come a byte at a time', async () => {
      const client = new RawClient(port, version);
      const payload = `{"text":"${'é'.repeat(100)}"}`;
      for (const byte of client.encode([client.connectPacket(device.token), publish(1, payload)])) {
        client.send(Buffer.of(byte));
        await new Promise(setImmediate);
      }
      expect(await client.take(2)).toMatchObject([{ cmd: 'connack' }, { cmd: 'puback' }]);
      expect(data()).toEqual([payload]);
    });
  });

  describe('publishing', () => {
    test('the mqtt client uploads at every QoS, on every upload topic', async () => {
      const client = await connectAsync(`mqtt://127.0.0.1:${port}`, {
        username: device.token,
        protocolVersion: version,
        protocolId: version === 3 ? 'MQIsdp' : 'MQTT',
        reconnectPeriod: 0,
      });
      const topics = [TELEMETRY, 'v2/t', 'v2/t/j', ATTRIBUTES, 'v2/a', 'v2/a/j'];
      for (const [index, topic] of topics.entries()) {
        await client.publishAsync(topic, `{n:${index}}`, { qos: index % 3 });
      }
      await client.endAsync();
      expect(transport.stored(device)).toMatchObject(
        topics.map((_, index) => ({
          type: index < 3 ? 'POST_TELEMETRY_REQUEST' : 'POST_ATTRIBUTES_REQUEST',
          data: `{"n":${index}}`,
        })),
      );
    });

    test("a message carries its device's names, chain and queue", async () => {
      const ruleChainId = randomUUID();
      const profile = { name: 'meters', transportType: 'MQTT', queueName: 'HighPriority' };
      device = transport.core.addDevice({ ...profile, ruleChainId });
      const client = await open();
      client.send(publish(1, '{ts:5,values:{a:null,b:{c:null}}}'), publish(2, '{}', 1, 'v2/a'));
      await client.take(2);
      const names = { deviceName: 'Meter', deviceType: 'meters' };
      const [telemetry, attributes] = transport.stored(device);
      expect(telemetry).toMatchObject({ tenantId: device.tenantId, ruleChainId });
      expect(telemetry.topic).toMatch(/^tb_rule_engine\.hp\.\d$/);
      expect(telemetry.data).toBe('{"b":{"c":null}}');
      expect(telemetry.metadata).toEqual({ ...names, ts: '5', mqttTopic: TELEMETRY });
      expect(attributes.metadata).toEqual({ ...names, notifyDevice: 'false', mqttTopic: 'v2/a' });
    });

    test('a QoS 2 packet sent again is stored once, and its id is free after PUBREL', async () => {
      const client = await open();
      const again = { ...publish(7, '{"a":1}', 2), dup: true };
      client.send(publish(7, '{"a":1}', 2), again);
      await client.take(2);
      client.send(again);
      await client.next();
      client.send({ cmd: 'pubrel', messageId: 7 }, publish(7, '{"a":2}', 2));
      await client.take(2);
      expect(client.received.slice(1).map(({ cmd, messageId }) => `${cmd} ${messageId}`)).toEqual(
        ['pubrec', 'pubrec', 'pubrec', 'pubcomp', 'pubrec'].map((cmd) => `${cmd} 7`),
      );
      expect(data()).toEqual(['{"a":1}', '{"a":2}']);
    });

    test('an unknown topic is answered, and the connection stays open', async () => {
      const client = await open();
      client.send(publish(1, '{}', 0, 'other'), publish(2, '{}', 1, '$SYS/other'));
      expect(await client.next()).toMatchObject({
        messageId: 2,
        ...(version === 5 && { reasonCode: 0x90 }),
      });
      await client.expectNothing();
      expect(data()).toEqual([]);
    });

    test('data on a topic that is not served is never acknowledged as kept', async () => {
      const client = await open();
      client.send(publish(1, '{"A":[{"a":1}]}', 1, 'v1/gateway/telemetry'));
      if (version === 5) expect(await client.next()).toMatchObject({ reasonCode: 0x87 });
      await client.expectNothing();
    });

    test('getSessionLimits is answered after its PUBACK, without a subscription', async () => {
      const client = await open();
      const request = '{"method":"getSessionLimits","params":{"timeout":5000}}';
      client.send(publish(1, request, 1, 'v1/devices/me/rpc/request/12'));
      const [ack, reply] = await client.take(2);
      expect(ack).toMatchObject({ cmd: 'puback' });
      expect(reply).toMatchObject({ topic: 'v1/devices/me/rpc/response/12', qos: 1 });
      expect(reply.payload.toString()).toBe(
        '{"maxPayloadSize":65536,"maxInflightMessages":100,"rateLimits":' +
          '{"messages":null,"telemetryMessages":null,"telemetryDataPoints":null}}',
      );
      const subscriptions = [{ topic: 'v1/devices/me/rpc/response/+', qos: 0 }];
      client.send(
        { cmd: 'puback', messageId: reply.messageId },
        { cmd: 'subscribe', messageId: 2, subscriptions },
        publish(0, request, 0, 'v1/devices/me/rpc/request/13'),
      );
      expect(await client.take(2)).toMatchObject([{ cmd: 'suback' }, { cmd: 'publish', qos: 0 }]);
    });
  });

  describe('it is not a broker', () => {
    test('grants only the listed filters, at QoS 1 at most', async () => {
      const client = await open();
      const filters = [ATTRIBUTES, 'v2/fw/response/+', '#', 'v1/devices/me/rpc/request/5'];
      const subscriptions = filters.map((topic, index) => ({ topic, qos: index === 0 ? 2 : 0 }));
      client.send({ cmd: 'subscribe', messageId: 1, subscriptions });
      const refused = version === 5 ? 0x8f : 0x80;
      expect(await client.next()).toMatchObject({ granted: [1, 0, refused, refused] });
      client.send({ cmd: 'unsubscribe', messageId: 2, unsubscriptions: [ATTRIBUTES, 'v2/a'] });
      expect(await client.next()).toMatchObject({
        cmd: 'unsuback',
        ...(version === 5 && { granted: [0, 0x11] }),
      });
    });

    test("no device receives another's traffic, nor evicts one with the same client id", async () => {
      const topics = [
        ATTRIBUTES,
        'v1/devices/me/rpc/response/+',
        'v1/devices/me/rpc/request/+',
        '#',
      ];
      const subscriptions = topics.map((topic) => ({ topic, qos: 1 }));
      async function listener() {
        const client = await connected(port, version, transport.core.addDevice().token);
        client.send({ cmd: 'subscribe', messageId: 1, subscriptions });
        await client.next();
        return client;
      }
      const early = await listener();
      const sender = await open();
      sender.send(
        { ...publish(1, '{"secret":1}', 1, ATTRIBUTES), retain: true },
        publish(2, '{"method":"getSessionLimits"}', 1, 'v1/devices/me/rpc/request/1'),
      );
      await sender.take(3);
      const late = await listener();
      for (const client of [early, late, sender]) await client.expectNothing();
    });
  });

  describe('bad input', () => {
    test.each([
      ['cut-off JSON', '{"a":', /Malformed JSON/],
      ['an empty payload', '', /expected a value/],
      ['1,000 levels of nesting', `{"a":${'['.repeat(1000)}${']'.repeat(1000)}}`, /nested deeper/],
      ['NUL in a string', '{"a":"\\u0000"}', /NUL/],
      ['one bad element', '[{"a":1},2]', /element 2/],
    ])('%s is refused, and costs no other message', async (_name, payload, cause) => {
      const client = await open();
      client.send(publish(1, '{"n":1}'), publish(2, payload), publish(3, '{"n":3}'));
      if (version === 5) {
        const properties = { reasonString: expect.stringMatching(cause) };
        expect(await client.take(3)).toMatchObject([
          { messageId: 1, reasonCode: 0 },
          { messageId: 2, reasonCode: 0x99, properties },
          { messageId: 3, reasonCode: 0 },
        ]);
        expect(data()).toEqual(['{"n":1}', '{"n":3}']);
      } else {
        expect(await client.rest()).toMatchObject([{ cmd: 'puback', messageId: 1 }]);
        expect(data()).toEqual(['{"n":1}']);
      }
    });

    test('a profile can have bad payloads acknowledged', async () => {
      device = transport.core.addDevice({ ackInvalidPayloads: true });
      const client = await open();
      client.send(publish(1, '{'));
      expect(await client.next()).toMatchObject({ cmd: 'puback', messageId: 1 });
      await client.expectNothing();
    });

    test.each([
      ['a bad payload at QoS 0', () => publish(0, '{', 0), 0x99, /Malformed JSON/],
      ['an oversized length prefix', () => Buffer.of(0x32, 0x81, 0x80, 0x04), 0x95, /65536 bytes/],
      ['an endless length prefix', () => Buffer.of(0x32, 0x80, 0x80, 0x80, 0x80), 0x81, /four/],
      ['a topic longer than its packet', () => Buffer.of(0x32, 2, 0xff, 0xff), 0x81, /topic/],
      ['QoS 3', () => Buffer.of(0x36, 0), 0x81, /QoS/],
      ['a wildcard in the topic', () => publish(2, '{}', 1, 'v2/#'), 0x81, /wildcards/],
      ['packet id 0', () => publish(0, '{}'), 0x81, /packet id/],
      ['a PUBREL without an id', () => Buffer.of(0x62, 0), 0x81, /packet id/],
      ['a PUBREC for nothing', () => ({ cmd: 'pubrec', messageId: 9 }), 0x81, /QoS 2/],
      ["a server's packet", () => ({ cmd: 'pingresp' }), 0x81, /PINGRESP/],
      ['a second CONNECT', (client) => client.connectPacket(device.token), 0x81, /CONNECT/],
    ])('%s closes, after earlier publishes are acknowledged', async (_name, bad, code, cause) => {
      const client = await open();
      client.send(publish(1, '{"n":1}'), bad(client), publish(3, '{"n":3}'));
      expect(await client.rest()).toMatchObject([
        { cmd: 'puback', messageId: 1 },
        ...client.goodbye(code, cause),
      ]);
      expect(data()).toEqual(['{"n":1}']);
    });

    test('a CONNECT cut short at any byte is refused', async () => {
      const probe = new RawClient(port, version);
      const whole = probe.encode([probe.connectPacket(device.token)]);
      const lengths = Array.from({ length: whole.length - 2 }, (_, length) => length);
      await Promise.all(
        lengths.map(async (length) => {
          const client = new RawClient(port, version);
          client.send(Buffer.of(0x10, length), whole.subarray(2, 2 + length));
          for (const packet of await client.rest()) expect(packet.reasonCode).toBe(0x81);
        }),
      );
    });
  });
});

test('a socket that does not start with CONNECT is closed at once', async () => {
  const client = new RawClient(port, 4);
  client.send(Buffer.from('GET / HTTP/1.1\r\n'));
  expect(await client.rest()).toEqual([]);
});

test('an unknown protocol level gets CONNACK 1', async () => {
  const client = new RawClient(port, 4);
  const packet = client.encode([client.connectPacket(device.token)]);
  packet[8] = 6;
  client.send(packet);
  expect(await client.rest()).toMatchObject([{ cmd: 'connack', returnCode: 1 }]);
});

test.each([{ requestProblemInformation: false }, { maximumPacketSize: 20 }])(
  'an MQTT 5 client that asks for %j gets the code without the reason',
  async (properties) => {
    const client = await connected(port, 5, device.token, { properties });
    client.send(publish(1, '{'));
    const ack = await client.next();
    expect(ack.reasonCode).toBe(0x99);
    expect(ack.properties).toBeUndefined();
  },
);

describe('MQTT 5', () => {
  async function connackTo(fields) {
    const client = new RawClient(port, 5);
    client.send(client.connectPacket(device.token, fields));
    return client.next();
  }
  async function subscribed(fields = {}, properties = undefined) {
    const client = await connected(port, 5, device.token, fields);
    const subscriptions = [{ topic: 'v1/devices/me/rpc/request/+', qos: 1 }];
    client.send({ cmd: 'subscribe', messageId: 1, subscriptions, properties });
    await client.next();
    return client;
  }
  const puback = ({ messageId }, reasonCode = 0) => ({ cmd: 'puback', messageId, reasonCode });

  test('gives a client id only to a client that has none, and says that no session is kept', async () => {
    const properties = { sessionExpiryInterval: 60 };
    expect((await connackTo({ clientId: '', properties })).properties).toMatchObject({
      assignedClientIdentifier: expect.stringMatching(/./),
      sessionExpiryInterval: 0,
    });
    expect(Object.keys((await connackTo({})).properties)).toEqual(['maximumPacketSize']);
  });

  test('announces the exact size of the largest packet', async () => {
    const client = await connected(port, 5, device.token);
    const { maximumPacketSize } = client.received[0].properties;
    const overhead = client.encode([publish(1, ' '.repeat(20_000))]).length - 20_000;
    const ofSize = (bytes) => publish(1, '{"a":1}'.padEnd(bytes - overhead));
    client.send(ofSize(maximumPacketSize), ofSize(maximumPacketSize + 1));
    expect(await client.rest()).toMatchObject([
      { cmd: 'puback', reasonCode: 0 },
      { cmd: 'disconnect', reasonCode: 0x95 },
    ]);
  });

  test('keeps to the Receive Maximum, in order, and takes a refused call for undelivered', async () => {
    const client = await subscribed({ properties: { receiveMaximum: 2 } });
    for (const number of [0, 1, 2, 3]) await transport.call(device, number);
    const [first, second] = await client.take(2);
    client.send(puback({ messageId: 999 }));
    await client.expectNothing();
    client.send(puback(first, 0x80));
    const third = await client.next();
    await client.expectNothing();
    client.send(puback(second), puback(third, 0x10));
    const topics = [first, second, third, await client.next()].map(({ topic }) => topic.at(-1));
    expect(topics).toEqual(['0', '1', '2', '3']);
    await eventually(() => expect(transport.calls(device, 'delivered')).toEqual([1, 2]));
  });

  test('sends no call that expired while it waited', async () => {
    const client = await subscribed({ properties: { receiveMaximum: 1 } });
    await transport.call(device, 0);
    await transport.call(device, 1, Date.now());
    await transport.call(device, 2);
    client.send(puback(await client.next()));
    expect((await client.next()).topic).toMatch(/2$/);
  });

  test('closes a connection for which too much waits', async () => {
    const client = await subscribed({ properties: { receiveMaximum: 1 } });
    const call = {
      id: randomUUID(),
      method: 'm',
      params: `"${'x'.repeat(1e6)}"`,
      expiresAt: Infinity,
    };
    for (let number = 0; number < 20; number++)
      await transport.push(device, { kind: 'rpcPush', call, number });
    expect((await client.rest()).map(({ cmd, reasonCode }) => [cmd, reasonCode])).toEqual([
      ['publish', undefined],
      ['disconnect', 0x89],
    ]);
  });

  test('refuses a Receive Maximum of 0', async () => {
    expect((await connackTo({ properties: { receiveMaximum: 0 } })).reasonCode).toBe(0x81);
  });

  test("echoes a subscription's identifier", async () => {
    const client = await subscribed({}, { subscriptionIdentifier: 300 });
    await transport.call(device, 0);
    expect((await client.next()).properties).toEqual({ subscriptionIdentifier: 300 });
  });
});

test('closed connections leave no session behind', () =>
  eventually(async () => expect(await transport.metric('transport_connections')).toBe(0)));

test('a port in use stops the start, and says so', () =>
  expect(startTransport(MqttTransportModule, { MQTT_BIND_PORT: String(port) })).rejects.toThrow(
    /the port is in use.*MQTT_BIND_PORT/,
  ));
