import { eventually } from '@thornbill/runtime/testing/waiting';
import { RestClient } from '@thornbill/bench/client';
import { thornbill } from '../harness/commands.js';
import { metric, ownDeployment, refusal, sysadminOf, tenantOf } from '../harness/own-deployment.js';
import { upload } from '../harness/rule-chains.js';
import { closeSockets, openSocket } from '../harness/sockets.js';
import { Traffic } from '../harness/traffic.js';

let deployment, sysadmin;
beforeAll(async () => {
  deployment = await (await ownDeployment('cluster')).start(['thornbill', 'thornbill']);
  sysadmin = await sysadminOf(deployment);
}, 120_000);
afterEach(closeSockets);
afterAll(() => deployment.destroy());

const ownersOf = async (prefix) => {
  const { partitions } = await sysadmin.get('/api/cluster');
  return [
    ...new Set(
      partitions.filter(({ topic }) => topic.startsWith(prefix)).map(({ owner }) => owner),
    ),
  ].sort();
};

test('two monoliths form a cluster, and both store', async () => {
  const [first, second] = deployment.running();
  await eventually(async () =>
    expect(await ownersOf('tb_rule_engine.main')).toEqual(['thornbill-0', 'thornbill-1']),
  );
  const tenant = await tenantOf(deployment);
  const traffic = await Traffic.start(tenant, 30, () => second.url('mqtt'), 10);
  await traffic.flowing().finally(() => traffic.stop());
  await traffic.verify(tenant);
  for (const each of [first, second])
    expect(await metric(each, 'thornbill_samples_stored_total')).toBeGreaterThan(0);
}, 60_000);

test('a service shows its rates, lag, mailboxes, partitions, dead letters, batches and event loop', async () => {
  const names = [
    'transport_messages_total',
    'rule_engine_messages_total',
    'consumer_lag',
    'mailbox_depth',
    'owned_partitions',
    'dead_letters_total',
    'batch_size_count',
  ];
  for (const name of [
    ...names.map((each) => `thornbill_${each}`),
    'nodejs_eventloop_lag_p99_seconds',
  ]) {
    expect(await metric(deployment.running()[0], name)).toBeGreaterThanOrEqual(0);
  }
});

test('a subscriber on each monolith gets every value, while a rule engine joins and dies', async () => {
  const tenant = await tenantOf(deployment);
  const devices = await Promise.all(Array.from({ length: 40 }, () => tenant.newDevice()));
  const cmds = devices.map(({ id }, cmdId) => ({
    type: 'TIMESERIES',
    cmdId,
    entityType: 'DEVICE',
    entityId: id,
  }));
  const clients = await Promise.all(
    deployment.running().map((each) => openSocket(tenant.at(each.url('http')))),
  );
  for (const { send, frames } of clients) {
    send({ cmds });
    await eventually(() => expect(frames).toHaveLength(cmds.length));
  }

  const sent = new Set();
  let ts = 0;
  const round = async () => {
    ts++;
    await Promise.all(
      devices.map((device, n) =>
        upload(deployment.endpoints.httpUrl, device, { ts, values: { n } }),
      ),
    );
    for (const n of devices.keys()) sent.add(`${n} ${ts},${n}`);
  };
  const uploadDuring = async (change) => {
    const settled = Promise.allSettled([change]).then(() => true);
    do await round();
    while (!(await Promise.race([settled, false])));
    return change;
  };
  await round();
  const engine = await uploadDuring(
    deployment.launch('thornbill', { TB_SERVICE_TYPE: 'tb-rule-engine', TB_SERVICE_ID: 'joiner' })
      .ready,
  );
  await eventually(async () => {
    await round();
    expect(await metric(engine, 'thornbill_samples_stored_total')).toBeGreaterThan(0);
  });
  await uploadDuring(engine.stop('SIGKILL'));
  await round();

  for (const { frames } of clients)
    await eventually(() => {
      const got = new Set(
        frames.flatMap(
          ({ subscriptionId, data }) => data.n?.map((pair) => `${subscriptionId} ${pair}`) ?? [],
        ),
      );
      expect([...sent].filter((each) => !got.has(each))).toEqual([]);
      expect(got.size).toBe(sent.size);
    }, 60_000);
}, 180_000);

test("an isolated tenant's messages go to its dedicated engine, and to the others when that is gone", async () => {
  const main = await sysadmin.get('/api/queues/name/Main');
  const profile = await sysadmin.post('/api/tenantProfile', {
    name: 'Isolated',
    isolatedTbRuleEngine: true,
    profileData: {
      configuration: { type: 'DEFAULT' },
      queueConfiguration: [{ ...main, partitions: 2 }],
    },
  });
  const [isolated, ordinary] = [
    await tenantOf(deployment, { tenantProfileId: profile.id }),
    await tenantOf(deployment),
  ];
  const dedicated = await deployment.launch('thornbill', {
    TB_SERVICE_TYPE: 'tb-rule-engine',
    TB_SERVICE_ID: 'dedicated',
    TB_SERVICE_TENANT_ID: isolated.tenantId,
  }).ready;
  const ownQueue = `tb_rule_engine.main.isolated.${isolated.tenantId}`;
  await eventually(async () => {
    expect(await ownersOf(ownQueue)).toEqual(['dedicated']);
    for (const each of deployment.running()) {
      expect(await metric(each, `thornbill_owned_partitions{queue="${ownQueue}"}`)).toBe(
        each === dedicated ? 2 : 0,
      );
    }
  });

  const roundTrip = async (tenant) => {
    const device = await tenant.newDevice();
    await upload(deployment.endpoints.httpUrl, device, { n: 1 });
    await eventually(async () => expect(await tenant.latest(device.id)).toEqual({ n: 1 }));
  };
  for (const tenant of [ordinary, isolated, ordinary, ordinary]) await roundTrip(tenant);
  await eventually(async () =>
    expect(await metric(dedicated, 'thornbill_samples_stored_total')).toBe(1),
  );
  expect(await dedicated.stop()).toBe(0);
  await roundTrip(isolated);
}, 90_000);

test.each([
  ['another secret key', { THORNBILL_SECRET_KEY: 'x'.repeat(32) }, 'not the one of this database'],
  [
    'another number of core partitions',
    { TB_QUEUE_CORE_PARTITIONS: '12' },
    'PARTITIONS is 12 here',
  ],
  ['a service id in use', { TB_SERVICE_ID: 'thornbill-0' }, 'TB_SERVICE_ID'],
  [
    'a monolith outside the cluster',
    { TB_QUEUE_TYPE: 'in-memory', ZOOKEEPER_ENABLED: 'false' },
    'Another Thornbill is using',
  ],
])(
  '%s is refused',
  async (_, overrides, reason) => {
    expect(await refusal(deployment, 'thornbill', overrides)).toContain(reason);
    await upload(deployment.endpoints.httpUrl, await (await tenantOf(deployment)).newDevice(), {
      n: 1,
    });
  },
  90_000,
);

test("one tb-core runs the cluster's jobs, and the other takes them over when it stops", async () => {
  const hasRun = (service, name) =>
    metric(service, `thornbill_job_last_success_timestamp_seconds{name="${name}"}`).then(
      Boolean,
      () => false,
    );
  const services = deployment.running();
  const whoRan = (name) => Promise.all(services.map((each) => hasRun(each, name)));
  await eventually(async () => expect(await whoRan('outbox')).toEqual([true, true]));
  await eventually(async () =>
    expect((await whoRan('alarm expiry')).sort()).toEqual([false, true]),
  );

  const [owner, other] = (await hasRun(services[0], 'alarm expiry'))
    ? services
    : services.toReversed();
  expect(await owner.stop()).toBe(0);
  await eventually(async () => expect(await hasRun(other, 'alarm expiry')).toBe(true));
}, 90_000);

test('the key is changed while a transport goes on taking readings', async () => {
  const tenant = await tenantOf(deployment);
  const device = await tenant.newDevice();
  const transport = await deployment.launch('transport-http').ready;
  await upload(transport.url('http'), device, { before: 1 });
  await Promise.all(deployment.running('thornbill').map((each) => each.stop()));

  const key = 'n'.repeat(32);
  const environment = { ...deployment.environment, THORNBILL_NEW_SECRET_KEY: key };
  expect(await thornbill(['rotate-key'], environment)).toMatchObject({ code: 0 });
  await upload(transport.url('http'), device, { during: 2 });

  const url = (await deployment.launch('thornbill', { THORNBILL_SECRET_KEY: key }).ready).url(
    'http',
  );
  expect((await tenant.at(url).request('GET', '/api/auth/user')).status).toBe(401);
  const { token } = await RestClient.login(url, tenant.email, tenant.password);
  const again = Object.assign(tenant.at(url), { token });
  await eventually(async () =>
    expect(await again.latest(device.id)).toEqual({ before: 1, during: 2 }),
  );
}, 120_000);
