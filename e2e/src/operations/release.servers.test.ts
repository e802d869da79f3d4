import { RestClient } from '@thornbill/bench/client';
import { eventually } from '@thornbill/runtime/testing/waiting';
import { httpEndpoint } from '@thornbill/runtime/testing/servers';
import mqtt from 'mqtt';
import zookeeper from 'node-zookeeper-client';
import { TenantAdmin } from '../harness/tenant.js';
import { Image } from './support/image.js';
import { LocalRelease } from './support/local-release.js';
import { startPrometheus } from './support/prometheus.js';
import { SecureServers } from './support/secure-servers.js';
import { named, ofKind, render } from './support/tools.js';

const ROUND_TRIP = /^http: stored.*\nmqtt: stored.*\ncoap: stored.*\n$/;

/** As a kubelet reports volumes of 100 bytes. */
const VOLUME_STATS = Object.entries({
  'iot-thornbill-monolith': 9,
  'iot-thornbill-kafka': 50,
  other: 1,
})
  .map(([name, free]) => {
    const labels = `{namespace="things",persistentvolumeclaim="data-${name}-0"}`;
    return `kubelet_volume_stats_available_bytes${labels} ${free}\nkubelet_volume_stats_capacity_bytes${labels} 100\n`;
  })
  .join('');

const servers = new SecureServers();
const secrets = {
  thornbill: {
    'secret-key': 'k'.repeat(32),
    'sysadmin-password': 'first password',
    'tenant-password': 'second password',
  },
  servers: servers.secret,
  'iot-example-com': { 'tls.crt': servers.certificate.own, 'tls.key': servers.certificate.key },
};

let image: Image;
beforeAll(async () => {
  [image] = await Promise.all([Image.assemble(), servers.start()]);
}, 300_000);
afterAll(async () => {
  await image?.destroy();
  await servers.destroy();
}, 60_000);

describe('the production release, on servers that demand TLS and passwords', () => {
  let release: LocalRelease, tenant: TenantAdmin, prometheus, kubelet;

  /** Where the Ingress sends a path. */
  const routed = (path: string) => {
    const [{ backend }] = ofKind(release.objects, 'Ingress')[0]
      .spec.rules[0].http.paths.filter((rule) =>
        `${path}/`.startsWith(`${rule.path}/`.replace('//', '/')),
      )
      .sort((a, b) => b.path.length - a.path.length);
    const { pod, port } = release.resolve(backend.service.name, backend.service.port.number);
    return { role: pod.labels['app.kubernetes.io/component'], url: `http://127.0.0.1:${port}` };
  };
  const alerts = (name: string) => prometheus.query(`ALERTS{alertname="${name}"}`);

  beforeAll(async () => {
    const objects = await render('ci/production-values.yaml', servers.values);
    release = await new LocalRelease(objects, image, secrets).install();
    kubelet = await httpEndpoint(() => [
      200,
      VOLUME_STATS,
      { 'content-type': 'text/plain; version=0.0.4' },
    ]);
    prometheus = startPrometheus(release, image.newVolume(), kubelet.port);
    const { url } = routed('/api');
    tenant = await TenantAdmin.create(
      await RestClient.login(url, 'sysadmin@thornbill.local', 'first password'),
    );
  }, 300_000);
  afterAll(async () => {
    await prometheus?.stop();
    await kubelet?.close();
    await image.stopAll();
  });

  test('passes its probes and `helm test`', async () => {
    expect(release.pods).toHaveLength(8);
    expect(await release.runHooks('test')).toMatch(ROUND_TRIP);
  }, 120_000);

  test('can migrate for an upgrade while it runs', async () => {
    expect(await release.runHooks('pre-upgrade')).toContain('The database is up to date');
  }, 120_000);

  test.each([
    ['/', 'web-ui', 200],
    ['/api/v1/wrong/attributes', 'transport-http', 401],
    ['/api/auth/user', 'tb-core', 401],
    ['/swagger-ui', 'tb-core', 200],
    ['/v3/api-docs', 'tb-core', 200],
  ])('sends %s to %s', async (path, role, status) => {
    const target = routed(path);
    expect([target.role, (await fetch(target.url + path)).status]).toEqual([role, status]);
  });

  test('takes MQTT over TLS', async () => {
    const { id, token } = await tenant.newDevice();
    const { port } = release.resolve('iot-thornbill-mqtt', 8883);
    const options = { username: token, ca: servers.secret['ca.crt'], reconnectPeriod: 0 };
    const client = await mqtt.connectAsync(`mqtts://127.0.0.1:${port}`, options);
    await client.publishAsync('v1/devices/me/telemetry', '{secure:true}', { qos: 1 });
    await client.endAsync();
    await eventually(async () => expect(await tenant.latest(id)).toEqual({ secure: true }));
  });

  test('caches in Redis, and closes its nodes in ZooKeeper to other users', async () => {
    expect(Number(await servers.askRedis('DBSIZE'))).toBeGreaterThan(0);
    const stranger = zookeeper.createClient(servers.zookeeperPlain);
    stranger.connect();
    const refusal = await new Promise((done) => stranger.getChildren('/thornbill/nodes', done));
    stranger.close();
    expect(refusal).toMatchObject({ name: 'NO_AUTH' });
  });

  test('has every metric that an alert names, and data for every panel of the dashboard', async () => {
    const [{ rules }] = ofKind(release.objects, 'PrometheusRule')[0].spec.groups;
    const { panels, templating } = JSON.parse(
      named(release.objects, 'ConfigMap', 'iot-thornbill-dashboard').data['thornbill.json'],
    );
    const queries = [
      // A `reason` exists only once a device has been refused for it.
      ...rules.flatMap(({ expr }) => expr.replace(/,reason=~"[^"]*"/, '').match(/\w+\{.*?\}/g)),
      ...panels.flatMap(({ targets = [] }) => targets.map(({ expr }) => expr)),
      ...templating.list.flatMap(({ query }) => /^label_values\((.*),/.exec(query)?.[1] ?? []),
    ].map((text) =>
      text
        .replaceAll('$namespace', 'things')
        .replaceAll('$job', 'iot-thornbill')
        .replaceAll('$__rate_interval', '1m'),
    );
    expect(queries.length).toBeGreaterThan(30);
    for (const query of queries) {
      await eventually(async () => {
        if ((await prometheus.query(query)).length === 0) throw new Error(`No data for ${query}`);
      }, 60_000);
    }
  }, 180_000);

  test('raises no alert of a role or a partition while all is well', () =>
    eventually(async () => {
      expect(await alerts('ThornbillRoleDown')).toEqual([]);
      expect(await alerts('ThornbillUnownedPartitions')).toEqual([]);
      expect(await alerts('ThornbillJobFailing')).toEqual([]);
    }));

  test("raises the alert for a volume of the release's that is nearly full", () =>
    eventually(async () =>
      expect(await alerts('ThornbillDiskFilling')).toMatchObject([
        { persistentvolumeclaim: 'data-iot-thornbill-monolith-0' },
      ]),
    ));

  test('raises the alert for a dead letter', async () => {
    const { token } = await tenant.newDevice();
    const path = `/api/v1/${token}/telemetry`;
    await fetch(routed(path).url + path, { method: 'POST', body: `{"${'k'.repeat(300)}":1}` });
    await eventually(async () => expect(await alerts('ThornbillDeadLetters')).toHaveLength(1));
  });

  test('raises the alerts for a role and its partitions once it has stopped', async () => {
    expect(await release.pod('tb-rule-engine').process.stop()).toBe(0);
    await eventually(async () => {
      expect(await alerts('ThornbillRoleDown')).toMatchObject([{ role: 'tb-rule-engine' }]);
      expect((await alerts('ThornbillUnownedPartitions')).map(({ queue }) => queue)).toEqual(
        ['hp', 'main', 'sq'].map((name) => `tb_rule_engine.${name}`),
      );
    });
  }, 60_000);

  test('stops in good order, having logged no error', async () => {
    const processes = release.pods.map(({ process }) => process);
    expect(await Promise.all(processes.map((each) => each.stop()))).toEqual(processes.map(() => 0));
    expect(processes.flatMap(({ output }) => output.match(/.*"level":"error".*/g) ?? [])).toEqual(
      [],
    );
  }, 60_000);

  test.each([
    ['setting', 'HTTP_BIND_PORT', 'HTTP_BIND_PROT', 'no setting HTTP_BIND_PROT'],
    ['port', '"containerPort":8080', '"containerPort":8008', 'Nothing listens on 8008'],
    ['probe', '/health/live', '/health/alive', 'livenessProbe'],
    ['command', 'dist/web-ui', 'dist/webui', 'Cannot find module'],
  ])('would fail with a misspelt %s', async (_, right, wrong, reason) => {
    const text = JSON.stringify(ofKind(release.objects, 'Deployment')[0]).replace(right, wrong);
    await expect(release.start(JSON.parse(text))).rejects.toThrow(reason);
  });
});

test('the same values with `mode: monolith` pass the probes and `helm test`', async () => {
  const objects = await render('ci/production-values.yaml', {
    ...servers.values,
    mode: 'monolith',
  });
  const release = await new LocalRelease(objects, image, secrets).install();
  expect(await release.runHooks('test')).toMatch(ROUND_TRIP);
  expect(await release.pod('monolith').process.stop()).toBe(0);
}, 180_000);

test('the monolith with the embedded database passes its probes and `helm test`', async () => {
  const release = new LocalRelease(await render('ci/embedded-values.yaml'), image, secrets);
  expect(await (await release.install()).runHooks('test')).toMatch(ROUND_TRIP);
  expect(await release.pod('monolith').process.stop()).toBe(0);
}, 180_000);
