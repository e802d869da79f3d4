import { whenDone } from '@thornbill/runtime';
import { testRuntime } from '@thornbill/runtime/testing';
import { ownServer, portAboveShared } from '@thornbill/runtime/testing/servers';
import { eventually } from '@thornbill/runtime/testing/waiting';
import kafkajs from 'kafkajs';
import { writeFileSync } from 'node:fs';
import { Connector } from './connector.js';
import { KafkaQueue } from './kafka-queue.js';

const { AclOperationTypes, AclPermissionTypes, AclResourceTypes, ResourcePatternTypes } = kafkajs;
const TIMEOUT_MS = 180_000;
const bases = [100, 110, 120].map(portAboveShared);
const brokers = bases.map((base) => ownServer('kafka', base));
const addresses = (offset) => bases.map((base) => `127.0.0.1:${base + offset}`).join();
const ANONYMOUS = { TB_KAFKA_SERVERS: addresses(1) };
const LIMITED = {
  TB_KAFKA_SERVERS: addresses(5),
  TB_QUEUE_KAFKA_CONFLUENT_USERNAME: 'thornbill',
  TB_QUEUE_KAFKA_CONFLUENT_PASSWORD: 'secret',
};
const codec = { encode: (text) => Buffer.from(text), decode: (bytes) => `${Buffer.from(bytes)}` };
const cleanUps = [];

async function outsider(of) {
  const { settings } = testRuntime({ TB_KAFKA_SERVERS: `127.0.0.1:${bases[0] + 1}` });
  const connection = new Connector(settings, 'outsider').open();
  cleanUps.push(connection.destroy);
  const client = of(connection.kafka);
  await client.connect();
  return client;
}

async function open(environment) {
  const queue = new KafkaQueue(testRuntime(environment));
  cleanUps.push(() => queue.close());
  await queue.open();
  return queue;
}

/** Every kind of request that a service makes of Kafka. */
async function useFully(queue) {
  const [partition, inbox, requests] = ['partition', 'inbox', 'requests'].map((kind) => ({
    name: kind,
    kind,
    codec,
  }));
  const [records, heard] = [[], new Set()];
  const reader = await queue.read(partition, async (batch) => void records.push(...batch));
  const listeners = [
    await queue.listen(inbox, (message) => heard.add(message)),
    await queue.listen(requests, (message) => heard.add(message)),
  ];
  for (const topic of [partition, inbox, requests])
    await eventually(() => whenDone((done) => queue.send(topic, topic.name, done)));
  await eventually(() => {
    expect([records[0]?.message, ...[...heard].sort()]).toEqual(['partition', 'inbox', 'requests']);
  }, 60_000);
  await eventually(() => reader.commit(records.at(-1).offset + 1));
  await queue.trim();
  expect(await queue.backlog(['partition'])).toEqual(new Map([['partition', 0]]));
  for (const consumer of [reader, ...listeners]) await consumer.close();
  const names = await queue.topicNames();
  expect(names.sort()).toEqual(['inbox', 'partition', 'requests']);
  await queue.remove(names);
  await eventually(async () => expect(await queue.topicNames()).toEqual([]));
}

beforeAll(async () => {
  await brokers[0].run('install');
  const controller = `127.0.0.1:${bases[0] + 2}`;
  const starts = brokers.map((broker, n) => {
    const properties = `${broker.folder}/extra.properties`;
    writeFileSync(
      properties,
      `node.id=${n + 1}
      process.roles=broker${n === 0 ? ',controller' : ''}
      controller.quorum.voters=1@${controller}
      listeners=PLAINTEXT://127.0.0.1:${bases[n] + 1},SASL_PLAINTEXT://127.0.0.1:${bases[n] + 5}${n === 0 ? `,CONTROLLER://${controller}` : ''}
      listener.security.protocol.map=CONTROLLER:PLAINTEXT,PLAINTEXT:PLAINTEXT,SASL_PLAINTEXT:SASL_PLAINTEXT
      sasl.enabled.mechanisms=PLAIN
      listener.name.sasl_plaintext.plain.sasl.jaas.config=org.apache.kafka.common.security.plain.PlainLoginModule required user_thornbill="secret";
      authorizer.class.name=org.apache.kafka.metadata.authorizer.StandardAuthorizer
      super.users=User:ANONYMOUS
      offsets.topic.replication.factor=3`,
    );
    return broker.run('start', { THORNBILL_KAFKA_PROPERTIES: properties });
  });
  await Promise.all(starts);
}, 300_000);
afterEach(async () => {
  for (const cleanUp of cleanUps.splice(0)) await cleanUp();
}, TIMEOUT_MS);
afterAll(() => Promise.all(brokers.map((broker) => broker.destroy())));

test(
  'the documented ACLs are enough, and a start without them says so',
  async () => {
    const admin = await outsider((kafka) => kafka.admin());
    const allow = (resourceType, operations) =>
      operations.map((operation) => ({
        resourceType,
        resourceName: 'ours.',
        resourcePatternType: ResourcePatternTypes.PREFIXED,
        principal: 'User:thornbill',
        host: '*',
        operation: AclOperationTypes[operation],
        permissionType: AclPermissionTypes.ALLOW,
      }));
    await admin.createAcls({
      acl: [
        ...allow(AclResourceTypes.TOPIC, ['CREATE', 'DELETE', 'READ', 'WRITE']),
        ...allow(AclResourceTypes.GROUP, ['READ']),
      ],
    });
    await useFully(await open({ ...LIMITED, TB_QUEUE_PREFIX: 'ours' }));

    const impatient = { THORNBILL_KAFKA_START_TIMEOUT_MS: '3000' };
    const stranger = await open({ ...LIMITED, ...impatient, TB_QUEUE_PREFIX: 'theirs' });
    await expect(stranger.listen({ name: 'inbox', kind: 'inbox', codec }, () => 0)).rejects.toThrow(
      /theirs\.inbox.*ACLs/,
    );
  },
  TIMEOUT_MS,
);

test(
  "somebody else's partition without a leader stops nothing",
  async () => {
    const admin = await outsider((kafka) => kafka.admin());
    const topics = [{ topic: 'foreign', replicaAssignment: [{ partition: 0, replicas: [3] }] }];
    await admin.createTopics({ topics, waitForLeaders: false });
    await brokers[2].signal('SIGKILL');
    await eventually(async () => {
      const asking = (await outsider((kafka) => kafka.admin())).fetchTopicMetadata({
        topics: ['foreign'],
      });
      await expect(asking).rejects.toThrow('no leader');
    });

    await useFully(await open({ ...ANONYMOUS, TB_QUEUE_PREFIX: 'beside' }));
  },
  TIMEOUT_MS,
);
