// Two of each role under steady traffic. After each fault, storing must resume; at the end, nothing may be missing.
import { hashOf, partitionOfHash } from '@thornbill/partitioning';
import { eventually } from '@thornbill/runtime/testing/waiting';
import { portAboveShared } from '@thornbill/runtime/testing/servers';
import { servers, withClient } from '@thornbill/tools';
import { Kafka, logLevel, Partitioners } from 'kafkajs';
import { setTimeout as sleep } from 'node:timers/promises';
import { countReadings, verifyCounts } from '../harness/counting-chain.js';
import { metric, ownDeployment, sysadminOf, tenantOf } from '../harness/own-deployment.js';
import { deadLetters, upload } from '../harness/rule-chains.js';
import { Traffic } from '../harness/traffic.js';

const ROLES = ['tb-core', 'tb-rule-engine', 'transport-mqtt'] as const;
const PARTITIONS = 10;
const SLOW_MS = 240_000;

let deployment, traffic, admin, sysadminToken;
const tenant = () => admin.at(deployment.endpoints.restUrl);
const sysadmin = () => Object.assign(tenant(), { token: sysadminToken });
const idOf = (service) => service.environment.TB_SERVICE_ID;

async function recovered() {
  await eventually(async () => {
    const { members } = await sysadmin().get('/api/cluster');
    expect(members.map(({ serviceId }) => serviceId).sort()).toEqual(
      deployment.running().map(idOf).sort(),
    );
  }, 60_000);
  await traffic.flowing(2);
  await traffic.storing(tenant);
}

async function deviceOnEachPartition() {
  const devices = new Map();
  while (devices.size < PARTITIONS) {
    const device = await admin.newDevice();
    devices.set(partitionOfHash(hashOf(device.id, 'murmur3_128'), PARTITIONS), device);
  }
  return [...devices.values()];
}

beforeAll(async () => {
  // Servers of its own, since it stops them.
  process.env.THORNBILL_SERVERS_PORT = String(portAboveShared(30));
  delete process.env.THORNBILL_SERVERS_DIR;
  await servers('clean');
  await servers('start');
  // They all start at once on an empty database, so they also race to migrate and fill it.
  deployment = await (await ownDeployment('cluster')).start([...ROLES, ...ROLES, 'transport-http']);
  admin = await tenantOf(deployment);
  await countReadings(admin);
  sysadminToken = (await sysadminOf(deployment)).token;
  let turn = 0;
  const anyTransport = () => {
    const listening = deployment.running('transport-mqtt').filter(({ ports }) => ports.has('mqtt'));
    return listening[turn++ % listening.length].url('mqtt');
  };
  traffic = Traffic.from(await deviceOnEachPartition(), anyTransport, 400);
  await recovered();
}, SLOW_MS);

afterAll(async () => {
  await deployment?.destroy().catch(() => undefined);
  await traffic?.stop();
  await servers('clean');
}, SLOW_MS);

test.each(ROLES)(
  'SIGKILL of a %s',
  async (role) => {
    await deployment.running(role)[0].stop('SIGKILL');
    await recovered();
    await deployment.start([role]);
    await recovered();
  },
  SLOW_MS,
);

test(
  'a rolling restart',
  async () => {
    for (const service of ROLES.flatMap((role) => deployment.running(role))) {
      expect(await service.stop()).toBe(0);
      await deployment.start([service.app]);
    }
    await recovered();
  },
  SLOW_MS,
);

test(
  'scaling 1 → 3 → 1',
  async () => {
    const owners = ['tb-core', 'tb-rule-engine'];
    const downToOne = () =>
      Promise.all(
        owners.flatMap((role) =>
          deployment
            .running(role)
            .slice(1)
            .map((each) => each.stop()),
        ),
      );
    await downToOne();
    await recovered();
    await deployment.start([...owners, ...owners]);
    await recovered();
    await eventually(async () => {
      const engines = deployment.running('tb-rule-engine');
      const shares = await Promise.all(
        engines.map((each) =>
          metric(each, 'thornbill_owned_partitions{queue="tb_rule_engine.main"}'),
        ),
      );
      expect([shares.reduce((sum, share) => sum + share), Math.max(...shares)]).toEqual([10, 4]);
    });
    await downToOne();
    await recovered();
    await deployment.start(owners);
  },
  SLOW_MS,
);

test(
  'SIGSTOP of an owner past its ZooKeeper timeout, then SIGCONT',
  async () => {
    const epochs = () =>
      withClient(deployment.environment.DATABASE_URL, async (client) => {
        const { rows } = await client.query(
          `SELECT sum(epoch)::int FROM ownership_epoch WHERE name LIKE 'tb_rule_engine.main.%'`,
        );
        return rows[0].sum;
      });
    await recovered();
    const before = await epochs();
    const [frozen] = deployment.running('tb-rule-engine');
    frozen.signal('SIGSTOP');
    await traffic.storing(tenant);
    expect(await epochs()).toBeGreaterThanOrEqual(before + 5);
    frozen.signal('SIGCONT');
    await recovered();
    await eventually(async () =>
      expect(await metric(frozen, 'thornbill_owned_partitions{queue="tb_rule_engine.main"}')).toBe(
        5,
      ),
    );
  },
  SLOW_MS,
);

test.each(['kafka', 'zookeeper', 'redis'])(
  'a restart of %s',
  async (server) => {
    await servers('restart', server);
    await recovered();
  },
  SLOW_MS,
);

test(
  'with Redis down, a deleted device loses its access, and Redis does not give it back',
  async () => {
    // Of another tenant, whose readings are not counted.
    const other = await tenantOf(deployment);
    const device = await other.newDevice();
    const post = async () =>
      (
        await fetch(`${deployment.endpoints.httpUrl}/api/v1/${device.token}/telemetry`, {
          method: 'POST',
          body: '{n:1}',
        })
      ).status;
    await upload(deployment.endpoints.httpUrl, device, { n: 1 });
    await servers('stop', 'redis');
    await other.delete(`/api/device/${device.id}`);
    await eventually(async () => expect(await post()).toBe(401));
    await upload(deployment.endpoints.httpUrl, await other.newDevice(), { n: 1 });
    await servers('start', 'redis');
    await deployment.running('transport-http')[0].stop();
    await deployment.start(['transport-http']);
    expect(await post()).toBe(401);
  },
  SLOW_MS,
);

test(
  'PostgreSQL away for 30 s, while devices go on being acknowledged',
  async () => {
    await servers('stop', 'postgres');
    await Promise.all([sleep(30_000), traffic.flowing(20)]);
    await servers('start', 'postgres');
    await recovered();
  },
  SLOW_MS,
);

test(
  'an undecodable record on a topic',
  async () => {
    const { TB_KAFKA_SERVERS, TB_QUEUE_PREFIX } = deployment.environment;
    const kafka = new Kafka({ brokers: [TB_KAFKA_SERVERS], logLevel: logLevel.NOTHING });
    const producer = kafka.producer({ createPartitioner: Partitioners.DefaultPartitioner });
    const durable = ['tb_core.0', 'tb_rule_engine.main.0', 'tb_usage_stats.0'];
    await producer.connect();
    for (const topic of [
      ...durable,
      'tb_transport.api.requests',
      'tb_core.notifications.tb-core-0',
    ]) {
      await producer.send({
        topic: `${TB_QUEUE_PREFIX}.${topic}`,
        messages: [{ value: Buffer.from([255, 255, 255, 1]) }],
      });
    }
    await producer.disconnect();
    await eventually(async () =>
      expect((await deadLetters(sysadmin())).map(({ topic }) => topic).sort()).toEqual(durable),
    );
    await recovered();
  },
  SLOW_MS,
);

test(
  'after all that, no acknowledged message is missing, and the latest values and totals are exact',
  async () => {
    await traffic.stop();
    await traffic.verify(tenant());
    await verifyCounts(tenant(), traffic.devices);
    expect(deployment.logged('error')).toEqual([]);
  },
  2 * SLOW_MS,
);
