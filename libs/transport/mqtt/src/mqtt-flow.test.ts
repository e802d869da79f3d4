import { deviceByToken } from '@thornbill/messages';
import { eventually } from '@thornbill/runtime/testing/waiting';
import { startTransport } from '@thornbill/transport-common/testing';
import { MqttTransportModule } from './index.js';
import { connected, numbered, publish, RawClient, VERSIONS } from './testing/raw-client.js';

const SHORT_TIMEOUT = { TB_TRANSPORT_SESSIONS_INACTIVITY_TIMEOUT: '400' };

let transport, port, device;
const data = () => transport.stored(device).map((message) => message.data);
const idsOf = (packets) => packets.map(({ messageId }) => messageId);

async function start(environment = {}) {
  transport = await startTransport(MqttTransportModule, environment);
  port = transport.port('mqtt');
  device = transport.core.addDevice();
}

afterEach(async () => {
  transport.journal.resume();
  RawClient.destroyAll();
  await transport.stop();
});

describe.each(VERSIONS)('MQTT protocol level %i', (version) => {
  const open = (fields = {}) => connected(port, version, device.token, fields);
  async function upload(client, payload) {
    client.send(publish(1, payload));
    await client.next();
    return transport.stored(device).at(-1);
  }
  /** Returns once the server has closed a silent connection that opened after this call. */
  const outlastIdleTimeout = async () => (await open()).rest();

  describe('delivery', () => {
    test('no answer precedes the durable write, or an earlier answer', async () => {
      await start();
      const client = await open();
      transport.journal.stall();
      client.send(publish(1, '{"n":1}'), publish(2, '{"n":2}', 2), publish(2, '{"n":2}', 2));
      client.send(publish(3, '[]'), publish(4, '{}', 1, 'unknown'));
      await eventually(() => expect(transport.journal.waiting).toBe(1));
      await client.expectNothing();
      transport.journal.resume();
      expect(idsOf(await client.take(5))).toEqual([1, 2, 2, 3, 4]);
      expect(data()).toEqual(['{"n":1}', '{"n":2}']);
    });

    test.each([0, 1])('1,000 publishes at QoS %i outlast a stalled database', async (qos) => {
      await start(SHORT_TIMEOUT);
      const client = await open();
      transport.journal.stall();
      client.send(...numbered(1000, qos));
      await outlastIdleTimeout();
      // 100 in flight, each counted as a little over 1 KiB.
      expect(Math.floor((await transport.metric('transport_pending_bytes')) / 10_000)).toBe(10);
      expect(client.received).toHaveLength(1);
      transport.journal.resume();
      if (qos === 1) expect(idsOf(await client.take(1000))).toEqual(idsOf(numbered(1000)));
      await eventually(() => expect(data()).toEqual(numbered(1000).map(({ payload }) => payload)));
    });

    test('the memory bound holds across connections, and each gets its turn', async () => {
      await start({ THORNBILL_TRANSPORT_MAX_PENDING_BYTES: '3000', ...SHORT_TIMEOUT });
      transport.journal.stall();
      const clients = [];
      for (let count = 0; count < 5; count++) {
        clients.push(await open());
        clients.at(-1).send(...numbered(20));
      }
      await outlastIdleTimeout();
      expect(await transport.metric('transport_pending_bytes')).toBeLessThan(4200);
      transport.journal.resume();
      for (const client of clients)
        expect(idsOf(await client.take(20))).toEqual(idsOf(numbered(20)));
    });

    test('nothing is taken while the partition is full', async () => {
      await start({ THORNBILL_QUEUE_MAX_BACKLOG: '1', ...SHORT_TIMEOUT });
      const client = await open();
      const { topic } = await upload(client, '{"n":1}');
      client.send(publish(2, '{"n":2}'));
      await outlastIdleTimeout();
      expect(data()).toEqual(['{"n":1}']);
      await transport.drain(topic);
      expect(await client.next()).toMatchObject({ cmd: 'puback', messageId: 2 });
    });

    test('a failed write is not acknowledged, nor is its duplicate', async () => {
      await start();
      const client = await open();
      transport.journal.isBroken = true;
      client.send(publish(1, '{"n":1}', 2), publish(1, '{"n":1}', 2));
      expect(await client.rest()).toMatchObject(client.goodbye(0x83, /unavailable/));
    });

    test('a paused device cannot pile up connections', async () => {
      await start({ THORNBILL_QUEUE_MAX_BACKLOG: '1' });
      await upload(await open(), '{}');
      await Promise.all(Array.from({ length: 9 }, () => open()));
      const client = new RawClient(port, version);
      client.send(client.connectPacket(device.token));
      const code = version === 5 ? { reasonCode: 0x89 } : { returnCode: 3 };
      expect(await client.rest()).toMatchObject([{ cmd: 'connack', ...code }]);
    });

    test('a stop lets the acknowledgements under way go out', async () => {
      await start();
      const client = await open();
      transport.journal.stall();
      client.send(publish(1, '{"n":1}'));
      await eventually(() => expect(transport.journal.waiting).toBe(1));
      const stopped = transport.stop();
      client.send(publish(2, '{"n":2}'));
      transport.journal.resume();
      expect(await client.rest()).toMatchObject([
        { cmd: 'puback', messageId: 1 },
        ...client.goodbye(0x8b, /stopping/),
      ]);
      await stopped;
      expect(data()).toEqual(['{"n":1}']);
    });
  });

  test('silence closes after the longer of the timeout and 1.5 keep-alives', async () => {
    await start(SHORT_TIMEOUT);
    const patient = await open({ keepalive: 60 });
    const plain = await open();
    expect(await plain.rest()).toMatchObject(plain.goodbye(0x8d, /No packet arrived in 400 ms/));
    await patient.expectNothing();
  });

  describe('an open connection', () => {
    test('follows a rename, a new queue and the casting switch', async () => {
      await start();
      const client = await open();
      await transport.core.changeDevice(device, { name: 'Renamed' });
      expect((await upload(client, '{}')).metadata.deviceName).toBe('Renamed');
      await transport.core.changeProfile(device, { queueName: 'HighPriority' });
      expect((await upload(client, '{}')).topic).toMatch(/^tb_rule_engine\.hp/);
      expect((await upload(client, '{a:"007"}')).data).toBe('{"a":"007"}');
      await transport.core.changeTenantProfile(device, { castNumericStrings: true });
      expect((await upload(client, '{a:"007"}')).data).toBe('{"a":7}');
    });

    test.each([
      ['its device is deleted', () => transport.core.changeDevice(device, null, true)],
      ['its token is changed', () => transport.core.changeDevice(device, null)],
      [
        'its token passes to another device',
        () => transport.core.changeDevice(device, { id: transport.core.addDevice().id }),
      ],
      [
        'its token changed while service events were missed',
        () => {
          transport.core.set(deviceByToken, device.token, null);
          transport.core.bus.missed.emit();
        },
      ],
    ])('closes when %s', async (_name, change) => {
      await start();
      const client = await open();
      const bystander = await connected(port, version, transport.core.addDevice().token);
      await change();
      expect(await client.rest()).toMatchObject(client.goodbye(0x98, /deleted|no longer valid/));
      await bystander.expectNothing();
    });

    test('waits, and stays open, while tb-core cannot say what changed', async () => {
      await start();
      const client = await open();
      const { core } = transport;
      let asked = 0;
      core.beforeAnswer = () => (core.isFailing = ++asked === 1);
      await core.changeDevice(device, { name: 'Renamed' });
      expect((await upload(client, '{}')).metadata.deviceName).toBe('Renamed');
      expect(asked).toBe(2);
    });

    test('is not opened if its device is deleted while it authenticates', async () => {
      await start();
      const { core } = transport;
      core.beforeAnswer = (pattern) =>
        pattern === 'tenantById' && core.changeDevice(device, null, true);
      const client = new RawClient(port, version);
      client.send(client.connectPacket(device.token));
      const code = version === 5 ? { reasonCode: 0x86 } : { returnCode: 5 };
      expect(await client.rest()).toMatchObject([{ cmd: 'connack', ...code }]);
    });
  });
});

test('a socket that never completes its CONNECT is closed', async () => {
  await start({ THORNBILL_MQTT_CONNECT_TIMEOUT_MS: '100' });
  const [silent, halting] = [new RawClient(port, 4), new RawClient(port, 4)];
  halting.send(Buffer.of(0x10, 50, 0));
  expect([await silent.rest(), await halting.rest()]).toEqual([[], []]);
  expect(transport.logged.join()).toContain('No CONNECT arrived in 100 ms');
});

test('a device far ahead of the clock is slowed, and keeps every reading apart', async () => {
  await start();
  const client = await connected(port, 4, device.token);
  client.send(...numbered(2500));
  await client.take(2500);
  const times = transport.stored(device).map(({ metadata }) => Number(metadata.ts));
  expect(times.every((ts, index) => index === 0 || ts > times[index - 1])).toBe(true);
  // Timers may fire a moment early by the wall clock.
  expect(times.at(-1) - Date.now()).toBeLessThan(1050);
});

test('more devices than may ask tb-core at once all get in', async () => {
  await start();
  let asking = 0;
  let release;
  const held = new Promise((resolve) => (release = resolve));
  transport.core.beforeAnswer = () => (++asking >= 256 ? release() : held);
  const tokens = Array.from({ length: 400 }, () => transport.core.addDevice().token);
  await Promise.all(tokens.map((token, index) => connected(port, index % 2 ? 4 : 5, token)));
  expect(await transport.metric('transport_connections')).toBe(400);
});

test('a client that reads no answers is paused, and loses none', async () => {
  await start(SHORT_TIMEOUT);
  const client = await connected(port, 5, device.token);
  client.socket.pause();
  // Refusals make the largest answers. These are more than the kernel's socket buffers hold.
  const count = 20_000;
  const refused = client.encode([publish(1, '{}', 1, '\x01'.repeat(100))]);
  client.send(Buffer.concat(Array(count).fill(refused)));
  let taken = -1;
  for (let before; before !== taken; taken = await transport.metric('transport_refusals_total')) {
    // Each silent connection counts as one refusal itself.
    before = taken + 1;
    await (await connected(port, 5, device.token)).rest();
  }
  expect(taken).toBeLessThan(count);
  client.socket.resume();
  expect(await client.take(count)).toHaveLength(count);
});

test('a large packet waits unread until the one before is whole or gone', async () => {
  await start({
    NETTY_MAX_PAYLOAD_SIZE: '1000000',
    THORNBILL_TRANSPORT_MAX_RECEIVING_BYTES: '1000000',
  });
  const open = () => connected(port, 4, device.token);
  const [slow, waiting, small] = [await open(), await open(), await open()];
  const large = (n) => publish(1, `{"n":${n}}${' '.repeat(300_000)}`);
  const sendSmall = async () => {
    for (let count = 0; count < 5; count++) await small.expectNothing();
  };
  slow.socket.write(slow.encode([large(1)]).subarray(0, 1000));
  await sendSmall();
  waiting.send(large(2));
  await sendSmall();
  small.send(publish(1, '{"n":3}'));
  await small.next();
  slow.socket.destroy();
  await waiting.next();
  expect(data()).toEqual(['{"n":3}', '{"n":2}']);
});
