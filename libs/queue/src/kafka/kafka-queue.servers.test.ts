import { SingleNodeDiscovery } from '@thornbill/discovery';
import type { Codec } from '@thornbill/messages';
import { StartupError, whenDone } from '@thornbill/runtime';
import { testRuntime } from '@thornbill/runtime/testing';
import { eventually } from '@thornbill/runtime/testing/waiting';
import { ownServer, portAboveShared, silenceableProxy } from '@thornbill/runtime/testing/servers';
import { createHook } from 'node:async_hooks';
import { execFileSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import type { Kafka } from 'kafkajs';
import type { QueueRecord, Topic } from '../queue.js';
import { Connector } from './connector.js';
import { InboxSweeper } from './inbox-sweeper.js';
import { KafkaQueue } from './kafka-queue.js';

const BASE_PORT = portAboveShared(100);
const [PLAIN_PORT, CONTROLLER_PORT, SECURE_PORT] = [BASE_PORT + 1, BASE_PORT + 2, BASE_PORT + 5];
const broker = ownServer('kafka', BASE_PORT);
const addedBrokers: (typeof broker)[] = [];
const files = {
  certificate: `${broker.folder}/certificate.pem`,
  key: `${broker.folder}/key.pem`,
  identity: `${broker.folder}/identity.pem`,
  properties: `${broker.folder}/extra.properties`,
};
const startBroker = () => broker.run('start', { THORNBILL_KAFKA_PROPERTIES: files.properties });

const json: Codec<unknown> = {
  encode: (message) => Buffer.from(JSON.stringify(message)),
  decode: (bytes) => JSON.parse(Buffer.from(bytes).toString()),
};
const topicOf = (name: string, kind: Topic<unknown>['kind'] = 'partition'): Topic<unknown> => ({
  name,
  kind,
  codec: json,
});
const range = (count: number) => Array.from({ length: count }, (_, n) => n);
const send = (queue: KafkaQueue, topic: Topic<unknown>, ...messages: unknown[]) =>
  Promise.all(messages.map((message) => whenDone((done) => queue.send(topic, message, done))));

const cleanUps: (() => unknown)[] = [];
const runtimeOf = (environment = {}) =>
  testRuntime({ TB_KAFKA_SERVERS: `127.0.0.1:${PLAIN_PORT}`, ...environment });

async function open(environment = {}) {
  const runtime = runtimeOf(environment);
  const queue = new KafkaQueue(runtime);
  cleanUps.push(() => queue.close());
  await queue.open();
  return Object.assign(queue, { outages: runtime.outages });
}

async function read(queue: KafkaQueue, topic: Topic<unknown>) {
  const records: QueueRecord<unknown>[] = [];
  const reader = await queue.read(topic, async (batch) => void records.push(...batch));
  return { ...reader, records, messages: () => records.map(({ message }) => message) };
}

async function listen(queue: KafkaQueue, topic: Topic<unknown>) {
  const heard: unknown[] = [];
  return { ...(await queue.listen(topic, (message) => heard.push(message))), heard };
}

async function outsider<Client extends { connect(): Promise<void> }>(of: (kafka: Kafka) => Client) {
  const connection = new Connector(runtimeOf().settings, 'outsider').open();
  cleanUps.push(connection.destroy);
  const client = of(connection.kafka);
  await client.connect();
  return client;
}

async function addBroker(nodeId: number) {
  const basePort = portAboveShared(110 + 10 * nodeId);
  const added = ownServer('kafka', basePort);
  addedBrokers.push(added);
  const properties = `${added.folder}/extra.properties`;
  writeFileSync(
    properties,
    `process.roles=broker
    node.id=${nodeId}
    controller.quorum.voters=1@127.0.0.1:${CONTROLLER_PORT}
    listeners=PLAINTEXT://127.0.0.1:${basePort + 1}`,
  );
  await added.run('start', { THORNBILL_KAFKA_PROPERTIES: properties });
  return added;
}

/** Those that were set on the topic itself. */
const propertiesOf = (name: string) =>
  eventually(async () => {
    const admin = await outsider((kafka) => kafka.admin());
    const request = { resources: [{ type: 2, name }], includeSynonyms: false };
    const [{ configEntries }] = (await admin.describeConfigs(request)).resources;
    const own = configEntries.filter(({ configSource }) => configSource === 1);
    return Object.fromEntries(own.map((it) => [it.configName, it.configValue]));
  });

beforeAll(async () => {
  const request = 'req -x509 -newkey rsa:2048 -nodes -days 2 -subj /CN=test'.split(' ');
  const outputs = ['-keyout', files.key, '-out', files.certificate];
  execFileSync('openssl', [...request, '-addext', 'subjectAltName=IP:127.0.0.1', ...outputs], {
    stdio: 'pipe',
  });
  writeFileSync(files.identity, `${readFileSync(files.key)}${readFileSync(files.certificate)}`);
  writeFileSync(
    files.properties,
    `listeners=PLAINTEXT://127.0.0.1:${PLAIN_PORT},CONTROLLER://127.0.0.1:${CONTROLLER_PORT},SASL_SSL://127.0.0.1:${SECURE_PORT}
    sasl.enabled.mechanisms=PLAIN
    listener.name.sasl_ssl.plain.sasl.jaas.config=org.apache.kafka.common.security.plain.PlainLoginModule required user_thornbill="right";
    listener.name.sasl_ssl.ssl.client.auth=required
    ssl.keystore.type=PEM
    ssl.keystore.location=${files.identity}
    ssl.truststore.type=PEM
    ssl.truststore.location=${files.certificate}`,
  );
  await startBroker();
}, 180_000);
afterEach(async () => {
  for (const cleanUp of cleanUps.splice(0)) await cleanUp();
});
afterAll(() => Promise.all([broker, ...addedBrokers].map((each) => each.destroy())));

describe('topics', () => {
  it('are created under the prefix, and only partitions never expire', async () => {
    const queue = await open({ TB_QUEUE_PREFIX: 'blue' });
    await send(queue, topicOf('durable'), 1);
    await send(queue, topicOf('asks', 'requests'), 1);

    const admin = await outsider((kafka) => kafka.admin());
    expect(await propertiesOf('blue.durable')).toMatchObject({
      'retention.ms': '-1',
      'retention.bytes': '-1',
    });
    expect(await propertiesOf('blue.asks')).toMatchObject({ 'retention.ms': '600000' });
    await eventually(async () =>
      expect(await admin.fetchTopicOffsets('blue.asks')).toHaveLength(10),
    );
  });

  it("take the operator's properties, and one that is too large for them fails no other message", async () => {
    const THORNBILL_KAFKA_TOPIC_PROPERTIES = 'max.message.bytes: 2000; segment.bytes:;';
    const [queue, topic] = [await open({ THORNBILL_KAFKA_TOPIC_PROPERTIES }), topicOf('small')];
    const messages = [900, 901, 3000, 902, 903].map((length) => 'x'.repeat(length));
    const outcomes = await Promise.allSettled(messages.map((each) => send(queue, topic, each)));

    expect(outcomes.map(({ status }) => status === 'fulfilled')).toEqual([
      true,
      true,
      false,
      true,
      true,
    ]);
    const reader = await read(queue, topic);
    await eventually(() => expect(reader.messages()).toEqual(messages.toSpliced(2, 1)));
    expect(Object.keys(await propertiesOf('small'))).not.toContain('segment.bytes');
  });

  it.each([
    ['retention.ms:1000', 'cannot set retention'],
    ['unclean.leader.election.enable:true', 'cannot set retention'],
    ['segment.bytes=1', 'must be name:value'],
  ])('cannot be given %s', (THORNBILL_KAFKA_TOPIC_PROPERTIES, reason) => {
    expect(() => runtimeOf({ THORNBILL_KAFKA_TOPIC_PROPERTIES })).toThrow(reason);
  });

  it('are trimmed below the commit, but not within a record that is partly settled', async () => {
    const [queue, topic] = [await open(), topicOf('trimmed')];
    await send(queue, topic, 0, 1);
    await send(queue, topic, 2, 3);
    const reader = await read(queue, topic);
    await eventually(() => expect(reader.records).toHaveLength(4));
    await reader.commit(reader.records[2]!.offset + 1);
    await reader.close();
    await queue.trim();

    const admin = await outsider((kafka) => kafka.admin());
    expect(await admin.fetchTopicOffsets(topic.name)).toMatchObject([{ low: '1', high: '2' }]);
    const next = await read(queue, topic);
    await eventually(() => expect(next.messages()).toEqual([3]));
  });

  it('are read from the oldest record kept when a late commit points below it', async () => {
    const [queue, topic] = [await open(), topicOf('late-commit')];
    for (const n of range(3)) await send(queue, topic, n);
    const reader = await read(queue, topic);
    await eventually(() => expect(reader.records).toHaveLength(3));
    await reader.commit(reader.records[1]!.offset + 1);
    await queue.trim();
    await reader.commit(reader.records[0]!.offset + 1);
    await reader.close();

    const next = await read(queue, topic);
    await eventually(() => expect(next.messages()).toEqual([2]));
    expect(await queue.backlog([topic.name])).toEqual(new Map([[topic.name, 1]]));
  });

  it("keep their owner's commit against a late one by the owner before", async () => {
    const [queue, topic] = [await open(), topicOf('former-owner')];
    await send(queue, topic, 0, 1, 2);
    const former = await read(await open(), topic);
    const owner = await read(queue, topic);
    await eventually(() => expect([former.records.length, owner.records.length]).toEqual([3, 3]));
    await owner.commit(owner.records[2]!.offset + 1);
    await former.commit(former.records[0]!.offset + 1);

    expect(await queue.backlog([topic.name])).toEqual(new Map([[topic.name, 0]]));
  });

  it("yield other programs' records as bare messages, or as undecodable", async () => {
    const [queue, topic] = [await open(), topicOf('foreign')];
    await send(queue, topic, 'first');
    const producer = await outsider((kafka) => kafka.producer());
    const messages = [
      { value: '"bare"' },
      { value: 'not json' },
      { key: 'pack', value: 'not a pack' },
      { value: null },
    ];
    await producer.send({ topic: topic.name, messages });
    await send(queue, topic, 'last');

    const { records } = await read(queue, topic);
    await eventually(() =>
      expect(
        records.map(({ message, undecodable }) => message ?? [`${undecodable?.bytes}`]),
      ).toEqual(['first', 'bare', ['not json'], ['not a pack'], [''], 'last']),
    );
  });

  it('have a long backlog estimated within a fifth', async () => {
    const [queue, topic] = [await open(), topicOf('long')];
    for (const n of range(60))
      await send(queue, topic, ...range(100 + n).map(() => 'x'.repeat(250)));

    const estimate = (await queue.backlog([topic.name])).get(topic.name)!;
    expect(Math.abs(estimate / 7770 - 1)).toBeLessThan(0.2);
  });

  it('cost no timer while a connection is idle', async () => {
    const admin = await outsider((kafka) => kafka.admin());
    let timers = 0;
    const hook = createHook({ init: (_id, type) => void (timers += Number(type === 'Timeout')) });
    await admin.listTopics();
    hook.enable();
    await broker.run('pid');
    hook.disable();

    expect(timers).toBe(0);
  });
});

describe('a topic that is made anew, and outgrows the old offsets', () => {
  const fresh = range(8).map((n) => `new ${n}`);
  async function remake(topic: Topic<unknown>) {
    const other = await open();
    await other.remove([topic.name]);
    await eventually(async () => expect(await other.topicNames()).not.toContain(topic.name));
    for (const message of fresh) await send(other, topic, message);
  }

  it('is read whole by a reader that was busy meanwhile', async () => {
    const [queue, topic] = [await open(), topicOf('remade.busy')];
    const records: QueueRecord<unknown>[] = [];
    let release!: () => void;
    const gate = new Promise<void>((resolve) => (release = resolve));
    const reader = await queue.read(topic, async (batch) => {
      records.push(...batch);
      if (records.length === 3) await gate;
    });
    for (const n of range(3)) {
      await send(queue, topic, n);
      await eventually(() => expect(records).toHaveLength(n + 1));
    }
    await remake(topic);
    release();

    await eventually(() => expect(records.slice(-8).map(({ message }) => message)).toEqual(fresh));
    await reader.commit(records[2]!.offset + 1);
    expect(await queue.backlog([topic.name])).toEqual(new Map([[topic.name, 8]]));
    await reader.commit(records.at(-1)!.offset + 1);
    expect(await queue.backlog([topic.name])).toEqual(new Map([[topic.name, 0]]));
  });

  it("loses nothing to the old reader's commit and trim", async () => {
    const [queue, topic] = [await open(), topicOf('remade.late')];
    for (const n of range(3)) await send(queue, topic, n);
    const old = await read(queue, topic);
    await eventually(() => expect(old.records).toHaveLength(3));
    await old.close();
    await remake(topic);
    await eventually(() => old.commit(old.records[2]!.offset + 1));
    await queue.trim();

    const next = await read(queue, topic);
    await eventually(() => expect(next.messages()).toEqual(fresh));
  });
});

describe('inboxes', () => {
  it('of absent services are swept after a grace, and come back if still listened to', async () => {
    const queue = await open({ TB_QUEUE_PREFIX: 'swept' });
    const names = ['tb_core.notifications.test', 'tb_core.0', 'tb_transport.api.responses.gone'];
    for (const name of names) await send(queue, topicOf(name, 'inbox'), 0);
    const frozen = topicOf('tb_core.notifications.frozen', 'inbox');
    const { heard } = await listen(queue, frozen);
    const discovery = new SingleNodeDiscovery(runtimeOf().self);
    await discovery.join();

    await new InboxSweeper(queue, discovery, 'test', 60_000).sweep();
    expect(await queue.topicNames()).toHaveLength(4);

    const sweeper = new InboxSweeper(queue, discovery, 'test', 0);
    const left = (...expected: string[]) =>
      eventually(async () => expect((await queue.topicNames()).sort()).toEqual(expected));
    await sweeper.sweep();
    await left('tb_core.0', frozen.name, 'tb_core.notifications.test');
    await send(queue, frozen, 'again');
    await eventually(() => expect(heard).toEqual(['again']));
    await sweeper.removeOwn();
    await left('tb_core.0', frozen.name);
  });
});

describe('requests', () => {
  it('all arrive through a topic that was made by hand, with fewer partitions', async () => {
    const topic = topicOf('hand-made.requests', 'requests');
    const admin = await outsider((kafka) => kafka.admin());
    await admin.createTopics({
      topics: [{ topic: topic.name, numPartitions: 3 }],
      waitForLeaders: false,
    });
    const queue = await open();
    const { heard } = await listen(queue, topic);
    for (const n of range(10)) await send(queue, topic, n);

    await eventually(() => expect(heard.toSorted()).toEqual(range(10)));
  });

  it('are shared among servers, and all go to the one that stays', async () => {
    const topic = topicOf('shared.requests', 'requests');
    const client = await open();
    const [stays, leaves] = [await listen(await open(), topic), await listen(await open(), topic)];
    await eventually(async () => {
      for (const server of [stays, leaves]) server.heard.length = 0;
      for (const n of range(10)) await send(client, topic, n);
      await eventually(
        () => expect([stays.heard.length, leaves.heard.length]).toEqual([5, 5]),
        500,
      );
    });

    await leaves.close();
    const later = range(10).map((n) => `later ${n}`);
    for (const request of later) await send(client, topic, request);
    await eventually(() => expect(stays.heard).toEqual(expect.arrayContaining(later)));
  });
});

describe('a start', () => {
  const secure = {
    TB_KAFKA_SERVERS: `127.0.0.1:${SECURE_PORT}`,
    TB_KAFKA_SSL_ENABLED: 'true',
    TB_KAFKA_SSL_TRUSTSTORE_LOCATION: files.certificate,
    TB_KAFKA_SSL_KEYSTORE_LOCATION: files.identity,
    TB_QUEUE_KAFKA_CONFLUENT_USERNAME: 'thornbill',
    TB_QUEUE_KAFKA_CONFLUENT_PASSWORD: 'right',
  };
  const impatient = { THORNBILL_KAFKA_START_TIMEOUT_MS: '200' };

  it('works over TLS with a client certificate and SASL', async () => {
    const [queue, topic] = [await open(secure), topicOf('secure')];
    const reader = await read(queue, topic);
    for (const n of range(3)) {
      await send(queue, topic, n);
      await eventually(() => expect(reader.messages()).toEqual(range(n + 1)));
    }
  });

  it("for Confluent Cloud makes topics within that service's limits", async () => {
    const queue = await open({ ...secure, TB_QUEUE_KAFKA_USE_CONFLUENT_CLOUD: 'true' });
    await listen(queue, topicOf('confluent', 'inbox'));

    expect(await propertiesOf('confluent')).toEqual({
      'cleanup.policy': 'delete',
      'max.message.bytes': '8388608',
      'min.insync.replicas': '1',
      'retention.ms': '600000',
      'segment.bytes': '52428800',
    });
  });

  it("is refused with the broker's own reason for a topic that it will not make", async () => {
    const queue = await open({ THORNBILL_KAFKA_TOPIC_PROPERTIES: 'segment.bytes:5' });

    await expect(listen(queue, topicOf('refused', 'inbox'))).rejects.toThrow(
      /refused: Invalid value 5 for .*segment.bytes.*THORNBILL_KAFKA_TOPIC_PROPERTIES/,
    );
  });

  it('is refused for a wrong password, naming the settings', async () => {
    await expect(open({ ...secure, TB_QUEUE_KAFKA_CONFLUENT_PASSWORD: 'wrong' })).rejects.toThrow(
      'TB_QUEUE_KAFKA_CONFLUENT_USERNAME',
    );
  });

  it('is refused for a certificate that nobody vouches for', async () => {
    await expect(
      open({ ...secure, ...impatient, TB_KAFKA_SSL_TRUSTSTORE_LOCATION: '' }),
    ).rejects.toThrow('self-signed certificate');
  });

  it('gives up on a broker that is absent, and passes over one that is not the only one', async () => {
    const closed = await silenceableProxy(PLAIN_PORT);
    closed.close();
    const absent = `127.0.0.1:${closed.port}`;
    const start = open({ ...impatient, TB_KAFKA_SERVERS: absent });

    await expect(start).rejects.toBeInstanceOf(StartupError);
    await expect(start).rejects.toThrow('TB_KAFKA_SERVERS');
    const queue = await open({ TB_KAFKA_SERVERS: `${absent}, 127.0.0.1:${PLAIN_PORT}, ${absent}` });
    await send(queue, topicOf('second-address'), 1);
  });
});

describe('no partition message or order is lost, and every listener comes back, when', () => {
  async function survives(queue: KafkaQueue, fault: (inbox: Topic<unknown>) => Promise<unknown>) {
    const topics = range(6).map((n) => topicOf(`restart.${n}`));
    const readers = await Promise.all(topics.map((topic) => read(queue, topic)));
    const transient = [topicOf('restart.inbox', 'inbox'), topicOf('restart.asks', 'requests')];
    const listeners = await Promise.all(transient.map((topic) => listen(queue, topic)));
    const sends: Promise<unknown>[] = [];
    const traffic = setInterval(() => {
      const n = sends.length;
      sends.push(Promise.all(topics.map((topic) => send(queue, topic, n))));
    }, 10);
    cleanUps.unshift(() => clearInterval(traffic));
    await eventually(() => expect(readers[1]!.records.length).toBeGreaterThan(50));

    await fault(transient[0]!);
    await sends.at(-1);
    clearInterval(traffic);
    await Promise.all(sends);

    for (const { messages } of readers)
      await eventually(() => expect([...new Set(messages())]).toEqual(range(sends.length)));
    for (const topic of transient) await send(queue, topic, 'after');
    for (const { heard } of listeners) await eventually(() => expect(heard).toContain('after'));
    await eventually(() => readers[0]!.commit(readers[0]!.records.at(-1)!.offset + 1));
    expect(await queue.backlog(['restart.0'])).toEqual(new Map([['restart.0', 0]]));
  }

  it('the only broker is killed and restarted', async () => {
    const queue = await open();
    await survives(queue, async (inbox) => {
      await broker.signal('SIGKILL');
      await expect(send(queue, inbox, 'in the outage')).rejects.toThrow();
      expect(queue.outages.isOngoing).toBe(true);
      await startBroker();
    });
  }, 120_000);

  it('one of three brokers is killed, under default settings', async () => {
    const [second] = await Promise.all([addBroker(2), addBroker(3)]);
    const queue = await open({ TB_QUEUE_PREFIX: 'three' });

    await survives(queue, async () => {
      const admin = await outsider((kafka) => kafka.admin());
      const name = 'three.restart.1';
      const { topics } = await admin.fetchTopicMetadata({ topics: [name] });
      expect(topics[0]!.partitions[0]!.replicas).toHaveLength(3);
      const resources = [{ type: 2, name, configNames: ['min.insync.replicas'] }];
      expect(await admin.describeConfigs({ resources, includeSynonyms: false })).toMatchObject({
        resources: [{ configEntries: [{ configValue: '2' }] }],
      });
      await second.signal('SIGKILL');
    });
  }, 120_000);
});
