import { newCertificate } from '@thornbill/runtime/testing';
import { eventually } from '@thornbill/runtime/testing/waiting';
import { listening, serverVariable } from '@thornbill/runtime/testing/servers';
import { connect as connectAmqp } from 'amqplib';
import kafkajs from 'kafkajs';
import mqtt from 'mqtt';
import { parser } from 'mqtt-packet';
import { execFileSync } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { mkdtempSync, rmSync } from 'node:fs';
import { connect, createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { externalNode, stopExternalNodes } from '../testing/external-nodes.js';
import { freePort, startMosquitto, startRabbitMq } from '../testing/test-brokers.js';
import { kafkaSasl } from './kafka-properties.js';

const host = '127.0.0.1';
const folder = mkdtempSync(join(tmpdir(), 'thornbill-'));
afterEach(stopExternalNodes);
afterAll(() => rmSync(folder, { recursive: true, force: true }));

const failed = (cause) => ({ label: 'Failure', metadata: { error: expect.stringMatching(cause) } });

describe('mqtt, with Mosquitto', () => {
  const login = { username: 'u', password: 'p' };
  let port, tlsPort, stop, settings, authority;
  beforeAll(async () => {
    [port, tlsPort] = [await freePort(), await freePort()];
    authority = newCertificate(folder, 'authority', { isAuthority: true });
    const { certFile, keyFile } = newCertificate(folder, 'broker', { issuer: authority });
    execFileSync('mosquitto_passwd', ['-c', '-b', join(folder, 'passwords'), 'u', 'p']);
    // prettier-ignore
    settings = [
      'password_file passwords', `listener ${port} ${host}`, `listener ${tlsPort} ${host}`, `cafile ${authority.certFile}`,
      `certfile ${certFile}`, `keyfile ${keyFile}`, 'require_certificate true', 'use_identity_as_username true',
    ];
    stop = await startMosquitto(folder, settings);
  });
  afterAll(() => stop());

  const start = (fields = {}) =>
    externalNode('mqtt.TbMqttNode', {
      host,
      port,
      credentials: { type: 'basic', ...login },
      ...fields,
    });

  async function received(topic, count, publish = async () => {}) {
    const client = await mqtt.connectAsync({ host, port, ...login, reconnectPeriod: 0 });
    const packets = [];
    client.on('message', (_, payload, { qos, retain }) =>
      packets.push([String(payload), qos, retain]),
    );
    await client.subscribeAsync(topic, { qos: 1 });
    await publish();
    await eventually(() => expect(packets).toHaveLength(count)).finally(() => client.endAsync());
    return packets;
  }

  test.each(['MQTT_3_1', 'MQTT_3_1_1', 'MQTT_5'])(
    '%s publishes in order',
    async (protocolVersion) => {
      const node = await start({ protocolVersion, topicPattern: 'out/${name}' });
      const numbers = Array.from({ length: 300 }, (_, n) => n);
      const packets = await received('out/é', 300, async () => {
        const outputs = await Promise.all(numbers.map((n) => node.send(n, { name: 'é' })));
        expect(outputs.filter(({ label }) => label !== 'Success')).toEqual([]);
      });
      expect(packets).toEqual(numbers.map((n) => [String(n), 1, false]));
    },
  );

  test("MQTT 5 keeps to the broker's Receive Maximum", async () => {
    let [inFlight, most, receiveMaximum] = [0, 0, 0];
    const relay = (from, to) => {
      const packets = parser({ protocolVersion: 5 }).on('packet', ({ cmd, properties }) => {
        if (cmd === 'connack') receiveMaximum = properties.receiveMaximum;
        most = Math.max(most, (inFlight += { publish: 1, puback: -1 }[cmd] ?? 0));
      });
      from.on('data', (bytes) => packets.parse(bytes)).pipe(to);
    };
    const proxy = await listening(
      createServer((client) => {
        const broker = connect(port, host);
        client.on('close', () => broker.destroy());
        relay(client, broker);
        relay(broker, client);
      }),
    );
    const node = await start({ port: proxy.port, protocolVersion: 'MQTT_5' });
    const sent = Promise.all(Array.from({ length: 200 }, (_, n) => node.send(n)));
    const outputs = await sent.finally(proxy.close);
    expect(outputs.filter(({ label }) => label !== 'Success')).toEqual([]);
    expect(most).toBeGreaterThan(1);
    expect(most).toBeLessThanOrEqual(receiveMaximum);
  });

  test('a bad topic fails alone, and plain text is retained', async () => {
    const node = await start({
      topicPattern: '${topic}',
      retainedMessage: true,
      parseToPlainText: true,
    });
    expect(
      await Promise.all(['a/#', 'kept'].map((topic) => node.send('on', { topic }))),
    ).toMatchObject([failed(/wildcard/), { label: 'Success' }]);
    expect(await received('kept', 1)).toEqual([['on', 1, true]]);
  });

  test('a wrong password is a failure', async () => {
    const node = await start({ credentials: { type: 'basic', username: 'u', password: 'no' } });
    expect(await node.send()).toMatchObject(failed(/not authorized/i));
  });

  test('TLS checks the broker, and shows a certificate', async () => {
    const { own: cert, key: privateKey } = newCertificate(folder, 'node', { issuer: authority });
    const send = async (fields) =>
      (
        await start({
          port: tlsPort,
          ssl: true,
          credentials: { type: 'cert.PEM', cert, privateKey, ...fields },
        })
      ).send();
    expect((await send({ caCert: authority.own })).label).toBe('Success');
    expect(await send({})).toMatchObject(failed(/certificate/));
    await expect(send({ privateKey: 'nonsense' })).rejects.toThrow('unusable');
  });

  test('messages fail while the broker is away, and go through once it is back', async () => {
    const node = await start();
    await node.send();
    await stop();
    expect((await node.send()).label).toBe('Failure');
    stop = await startMosquitto(folder, settings);
    expect((await node.send()).label).toBe('Success');
  });
});

describe('kafka', () => {
  const bootstrapServers = serverVariable('TB_KAFKA_SERVERS');
  const topic = `node-${randomUUID()}`;
  const kafka = new kafkajs.Kafka({
    brokers: [bootstrapServers],
    logLevel: kafkajs.logLevel.NOTHING,
  });
  const start = (fields = {}, environment = {}) =>
    externalNode(
      'kafka.TbKafkaNode',
      { bootstrapServers, topicPattern: topic, ...fields },
      environment,
    );
  beforeAll(async () => {
    const admin = kafka.admin();
    await admin
      .createTopics({ topics: [{ topic }], waitForLeaders: false })
      .finally(() => admin.disconnect());
  });

  test('records get their key and headers, and a missing topic fails only its own', async () => {
    const node = await start({
      topicPattern: '${to}',
      keyPattern: '$[n]',
      addMetadataKeyValuesAsKafkaHeaders: true,
      otherProperties: { 'compression.type': 'gzip' },
    });
    await eventually(async () =>
      expect((await node.send({ n: 0 }, { to: topic })).metadata).toMatchObject({
        offset: '0',
        partition: '0',
        topic,
      }),
    );
    expect(
      await Promise.all(['missing', 'no/name', topic].map((to) => node.send({ n: 1 }, { to }))),
    ).toMatchObject([failed(/topic/), failed(/not a valid name/), { metadata: { offset: '1' } }]);
    expect((await node.send({ n: 2 }, { to: topic })).label).toBe('Success');
    const records = [];
    const consumer = kafka.consumer({ groupId: topic, maxWaitTimeInMs: 100 });
    await consumer.subscribe({ topic, fromBeginning: true });
    await consumer.run({
      eachMessage: async ({ message: { key, value, headers } }) =>
        void records.push([key, value, headers.tb_msg_md_to].map(String)),
    });
    await eventually(() =>
      expect(records).toEqual([0, 1, 2].map((n) => [`${n}`, `{"n":${n}}`, topic])),
    ).finally(() => consumer.disconnect());
  }, 60_000);

  test('a deleted topic fails only its own records, and only until it is back', async () => {
    const [gone, kept, later] = ['gone', 'kept', 'later'].map((name) => `${topic}-${name}`);
    const admin = kafka.admin();
    const create = (...names) =>
      admin.createTopics({ topics: names.map((topic) => ({ topic })), waitForLeaders: false });
    const node = await start({ topicPattern: '${to}' });
    const reaches = (to) =>
      eventually(async () => expect((await node.send({}, { to })).label).toBe('Success'));
    try {
      await create(gone, kept, later);
      for (const to of [gone, kept]) await reaches(to);
      await admin.deleteTopics({ topics: [gone] });
      await eventually(async () =>
        expect(await node.send({}, { to: gone })).toMatchObject(failed(new RegExp(gone))),
      );

      expect(
        await Promise.all([later, gone, kept].map((to) => node.send({}, { to }))),
      ).toMatchObject([{ label: 'Success' }, { label: 'Failure' }, { label: 'Success' }]);
      await create(gone);
      await reaches(gone);
    } finally {
      await admin.disconnect();
    }
  }, 60_000);

  test('a permitted server cannot send the client on to a refused broker', async () => {
    const named = bootstrapServers.replace(host, 'kafka.test');
    const node = await start(
      { bootstrapServers: named },
      { THORNBILL_OUTBOUND_ALLOW: 'kafka.test' },
    );
    expect(await node.send()).toMatchObject(failed(/127.0.0.1 is not a public address/));
  });

  test("a login is read from Java's properties", () => {
    const properties = {
      'security.protocol': 'SASL_SSL',
      'sasl.mechanism': 'SCRAM-SHA-512',
      'sasl.jaas.config': `Module required username='u' password="p\\"'w";`,
    };
    expect(kafkaSasl(properties)).toEqual({
      mechanism: 'scram-sha-512',
      username: 'u',
      password: `p"'w`,
    });
    expect(() => kafkaSasl({ ...properties, 'sasl.mechanism': 'GSSAPI' })).toThrow(
      'PLAIN or SCRAM',
    );
  });
});

describe('rabbitmq', () => {
  let port, stop;
  beforeAll(async () => {
    stop = await startRabbitMq(folder, (port = await freePort()));
  }, 150_000);
  afterAll(() => stop());

  const start = (fields = {}) => externalNode('rabbitmq.TbRabbitMqNode', { host, port, ...fields });

  test('a message is confirmed with its properties, and a missing exchange fails only its own', async () => {
    const connection = await connectAmqp({ hostname: host, port });
    const channel = await connection.createChannel();
    await channel.assertQueue('readings');
    await channel.bindQueue('readings', 'amq.direct', 'readings');
    const node = await start({
      exchangeNamePattern: '$[to]',
      routingKeyPattern: 'readings',
      messageProperties: 'PERSISTENT_TEXT_PLAIN',
    });
    expect(
      await Promise.all(
        ['missing', 'x'.repeat(256), 'amq.direct', ''].map((to) => node.send({ to })),
      ),
    ).toMatchObject([
      failed(/no exchange 'missing'/),
      failed(/255 bytes/),
      { label: 'Success' },
      { label: 'Success' },
    ]);
    const deliveries = [await channel.get('readings'), await channel.get('readings')];
    await connection.close();
    expect(deliveries.map(({ content }) => String(content)).sort()).toEqual([
      '{"to":""}',
      '{"to":"amq.direct"}',
    ]);
    expect(deliveries[0].properties).toMatchObject({ contentType: 'text/plain', deliveryMode: 2 });
  });

  test('a wrong password is a failure', async () => {
    expect(await (await start({ password: 'no' })).send()).toMatchObject(failed(/ACCESS.REFUSED/));
  });
});
