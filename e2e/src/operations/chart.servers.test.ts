import { readdirSync, readFileSync } from 'node:fs';
import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { parse, stringify } from 'yaml';
// prettier-ignore
import { attemptTool, CHART, named, objectsIn, ofKind, podOf, render, selects, tool, TOOLS_PATH } from './support/tools.js';

const PRODUCTION = 'ci/production-values.yaml';
const TRIAL = 'values-trial.yaml';
const VALUE_SETS = [TRIAL, ...readdirSync(`${CHART}/ci`).map((name) => `ci/${name}`)];
const CUSTOM_KINDS = ['HTTPRoute', 'ServiceMonitor', 'PrometheusRule'];
const POD_KINDS = ['StatefulSet', 'Deployment', 'Job', 'Pod'];

const rendered = {};
beforeAll(async () => {
  for (const file of VALUE_SETS) rendered[file] = await render(file);
});

const everything = () => Object.values(rendered).flat();
const componentOf = (object) => podOf(object).metadata.labels['app.kubernetes.io/component'];
const workload = (objects, name) => named(objects, 'StatefulSet', `iot-thornbill-${name}`);

describe('the schemas', () => {
  async function validate(objects, version) {
    const folder = await mkdtemp(join(tmpdir(), 'thornbill-'));
    const file = join(folder, 'objects.yaml');
    const options = { aliasDuplicateObjects: false, version: '1.1' } as const;
    await writeFile(file, objects.map((each) => `---\n${stringify(each, options)}`).join(''));
    const { code, output } = await attemptTool('kubernetes-validate', [
      ...['--strict', '--quiet', '--kubernetes-version', version, file],
    ]);
    await rm(folder, { recursive: true });
    return { code, output };
  }
  const VALIDATE_CUSTOM = `
    for (const resource of JSON.parse(process.argv[1])) {
      const { apiVersion, kind } = resource;
      const models = apiVersion.startsWith('gateway.') ? 'gateway-api' : 'prometheus-operator';
      const module = await import(['@kubernetes-models', models, apiVersion, kind].join('/'));
      new module[kind](resource).validate();
    }`;
  // It runs where tools/deploy-tools.sh has installed the schemas.
  const validateCustom = (objects) =>
    attemptTool(
      'node',
      ['--input-type=module', '--eval', VALIDATE_CUSTOM, JSON.stringify(objects)],
      {
        cwd: TOOLS_PATH.split(':').at(-1),
      },
    );

  test.each(VALUE_SETS)('helm lint passes %s', async (file) => {
    const image = ['--set', 'image.repository=registry.example.com/thornbill'];
    expect(
      await tool('helm', ['lint', '--strict', CHART, ...image, '--values', `${CHART}/${file}`]),
    ).not.toMatch(/WARNING|ERROR/);
  });

  test('of the oldest and the newest Kubernetes accept every object, and refuse a misspelt field', async () => {
    const builtIn = everything().filter(({ kind }) => !CUSTOM_KINDS.includes(kind));
    const misspelt = { ...ofKind(builtIn, 'Service')[0], spec: { clusterIp: 'None' } };
    expect(await Promise.all([validate(builtIn, '1.30'), validate(builtIn, '1.37')])).toEqual([
      { code: 0, output: '' },
      { code: 0, output: '' },
    ]);
    expect((await validate([misspelt], '1.30')).code).not.toBe(0);
  }, 120_000);

  test('of the Gateway API and the Prometheus Operator accept theirs', async () => {
    const custom = ofKind(everything(), ...CUSTOM_KINDS);
    expect(custom.map(({ kind }) => kind).sort()).toEqual(CUSTOM_KINDS.toSorted());
    expect(await validateCustom(custom)).toMatchObject({ code: 0, output: '' });
    const broken = { ...ofKind(custom, 'HTTPRoute')[0], spec: { hostnames: 'one' } };
    expect((await validateCustom([broken])).output).toContain('hostnames must be array');
  });
});

describe('the values', () => {
  test('each have a comment', () => {
    const lines = readFileSync(`${CHART}/values.yaml`, 'utf8').split('\n');
    const bare = lines.filter((line, at) => /^ *[\w-]+:/.test(line) && !/^ *#/.test(lines[at - 1]));
    expect(bare).toEqual([]);
  });

  test.each([
    ['no image', { image: { repository: '' } }, 'No image is published'],
    ['a misspelt value', { defaults: { replica: 3 } }, 'replica'],
    ['a misspelt setting', { settings: { MQTT_TIMEOUTS: 1 } }, 'MQTT_TIMEOUTS'],
    ['a password among the settings', { settings: { REDIS_PASSWORD: 'x' } }, 'REDIS_PASSWORD'],
    ['a port among the settings', { settings: { MQTT_BIND_PORT: 1 } }, 'MQTT_BIND_PORT follows'],
    ['a missing server', { trial: { kafka: { enabled: false } } }, 'Set kafka.servers'],
    ['a shared embedded database', { embeddedDatabase: { enabled: true } }, 'mode to monolith'],
    ['two monoliths', { roles: { monolith: { replicas: 2 } } }, 'replicas'],
    ['an unknown proxy', { gateway: { kind: 'Ingress', host: 'a.example' } }, 'trustedProxies'],
    [
      'CoAP for the world beside MQTT over TLS alone',
      { mqtt: { port: 0, tls: { secret: 'a' } }, coap: { service: { type: 'LoadBalancer' } } },
      'clear text',
    ],
  ])('are refused for %s', (_, values, reason) =>
    expect(render(TRIAL, values)).rejects.toThrow(reason),
  );

  test("of a role override the defaults, and Node's heap follows its memory limit", () => {
    const [core, engine] = ['tb-core', 'tb-rule-engine'].map((name) =>
      workload(rendered[PRODUCTION], name),
    );
    expect([core.spec.replicas, engine.spec.replicas]).toEqual([3, undefined]);
    const [webUi] = ofKind(rendered[PRODUCTION], 'Deployment');
    expect([core, engine, webUi].map((each) => podOf(each).spec.containers[0].command)).toEqual([
      ['node', '--max-old-space-size=883', '--max-semi-space-size=64'],
      ['node', '--max-old-space-size=524', '--max-semi-space-size=64'],
      ['node', '--max-old-space-size=131', '--max-semi-space-size=16'],
    ]);
    const scaled = ofKind(rendered[PRODUCTION], 'HorizontalPodAutoscaler').map(({ spec }) =>
      named(rendered[PRODUCTION], spec.scaleTargetRef.kind, spec.scaleTargetRef.name),
    );
    expect([scaled.includes(core), scaled.includes(engine)]).toEqual([false, true]);
  });

  test("of the trial need no load balancer, and the manual's for production open nothing in clear text", async () => {
    const balanced = (objects) =>
      ofKind(objects, 'Service')
        .filter(({ spec }) => spec.type === 'LoadBalancer')
        .flatMap(({ spec }) => spec.ports.map(({ name }) => name));
    expect(balanced(rendered[TRIAL])).toEqual([]);
    const [, example] = /```yaml\n(image:.*?)```/s.exec(
      readFileSync('docs/operating/deploying.md', 'utf8'),
    );
    expect(balanced(await render('values.yaml', parse(example)))).toEqual(['mqtts']);
  });

  test("choose CoAP's affinity", () => {
    const affinityOf = (file) =>
      named(rendered[file], 'Service', 'iot-thornbill-coap').spec.sessionAffinity;
    expect([PRODUCTION, 'ci/embedded-values.yaml'].map(affinityOf)).toEqual(['ClientIP', 'None']);
  });

  test('render the same twice, and a changed setting restarts the pods', async () => {
    const annotationsOf = (objects) => podOf(workload(objects, 'tb-core')).metadata.annotations;
    expect(await render(TRIAL)).toEqual(rendered[TRIAL]);
    expect(annotationsOf(await render(TRIAL, { settings: { MQTT_TIMEOUT: 5000 } }))).not.toEqual(
      annotationsOf(rendered[TRIAL]),
    );
  });
});

test('every pod runs without root, capabilities, a writable root or a token', () => {
  for (const object of ofKind(everything(), ...POD_KINDS)) {
    expect(podOf(object).spec).toMatchObject({
      automountServiceAccountToken: false,
      securityContext: { runAsNonRoot: true, seccompProfile: { type: 'RuntimeDefault' } },
      containers: [
        {
          securityContext: {
            readOnlyRootFilesystem: true,
            allowPrivilegeEscalation: false,
            capabilities: { drop: ['ALL'] },
          },
        },
      ],
    });
  }
});

test('only the roles that use the database get its password and the secret key', () => {
  const holdersOf = (variable) =>
    ofKind(rendered[PRODUCTION], ...POD_KINDS)
      .filter((each) => podOf(each).spec.containers[0].env.some(({ name }) => name === variable))
      .map(componentOf);
  expect(holdersOf('THORNBILL_SECRET_KEY')).toEqual(['engine-acme', 'tb-core', 'tb-rule-engine']);
  expect(holdersOf('PGPASSWORD')).toEqual([...holdersOf('THORNBILL_SECRET_KEY'), 'migration']);
});

test('the migration comes before the pods, unless the release brings its own database', () => {
  const hookOf = (file) => ofKind(rendered[file], 'Job')[0]?.metadata.annotations['helm.sh/hook'];
  expect([PRODUCTION, TRIAL, 'ci/embedded-values.yaml'].map(hookOf)).toEqual([
    'pre-install,pre-upgrade',
    'post-install,post-upgrade',
    undefined,
  ]);
});

test('the network policies let in what each port is for, and nothing else', () => {
  const objects = rendered[TRIAL];
  const pods = ofKind(objects, ...POD_KINDS);
  const labelsOf = (name) => podOf(pods.find((pod) => componentOf(pod) === name)).metadata.labels;
  const admits = (target, port, source) =>
    ofKind(objects, 'NetworkPolicy')
      .filter(({ spec }) => selects(spec.podSelector.matchLabels, labelsOf(target)))
      .flatMap(({ spec }) => spec.ingress ?? [])
      .filter(({ ports }) => ports?.some((each) => each.port === port) ?? true)
      .some(
        ({ from }) =>
          from?.some(
            ({ podSelector }) =>
              source && selects(podSelector?.matchLabels ?? {}, labelsOf(source)),
          ) ?? true,
      );
  const openToAll = pods.flatMap((pod) =>
    (podOf(pod).spec.containers[0].ports ?? [])
      .filter(({ containerPort }) => admits(componentOf(pod), containerPort))
      .map(({ name }) => `${componentOf(pod)} ${name}`),
  );
  expect(openToAll).toEqual([
    'tb-core http',
    'transport-coap coap',
    'transport-http http',
    'transport-mqtt mqtt',
  ]);
  const clientsOf = (server, port) =>
    pods.map(componentOf).filter((source) => admits(server, port, source));
  expect(clientsOf('postgresql', 5432)).toEqual(['tb-core', 'tb-rule-engine', 'migration']);
  expect(clientsOf('kafka', 9092)).toHaveLength(5);
});

test("the trial's settings lead to its servers, with the passwords that those are given", () => {
  const objects = rendered[TRIAL];
  const { data } = named(objects, 'ConfigMap', 'iot-thornbill-settings');
  const addresses = [new URL(data.DATABASE_URL).host, data.TB_KAFKA_SERVERS, data.ZOOKEEPER_URL];
  for (const address of [...addresses, `${data.REDIS_HOST}:${data.REDIS_PORT}`]) {
    const [host, port] = address.split(':');
    expect(named(objects, 'Service', host).spec.ports).toMatchObject([{ port: Number(port) }]);
  }
  const source = (name, variable) =>
    podOf(workload(objects, name)).spec.containers[0].env.find((each) => each.name === variable)
      .valueFrom;
  expect(source('tb-core', 'PGPASSWORD')).toEqual(source('postgresql', 'POSTGRES_PASSWORD'));
  expect(source('tb-core', 'REDIS_PASSWORD')).toEqual(source('redis', 'REDIS_PASSWORD'));
});

test('each alert has its section in the manual', () => {
  const alerts = parse(readFileSync(`${CHART}/files/alerts.yaml`, 'utf8'));
  const sections = readFileSync('docs/operating/alerts.md', 'utf8').match(
    /(?<=^## )Thornbill\w+/gm,
  );
  expect(sections).toEqual(alerts.map(({ alert }) => alert));
});

test.each(readdirSync('k8s/manifests'))(
  "kubectl builds the %s manifests, which name no public image of Thornbill's",
  async (name) => {
    const objects = objectsIn(await tool('kubectl', ['kustomize', `k8s/manifests/${name}`]));
    const images = ofKind(objects, ...POD_KINDS)
      .map((each) => podOf(each).spec.containers[0].image)
      .filter((image) => image.includes('thornbill'));
    const { version } = JSON.parse(readFileSync('package.json', 'utf8'));
    expect([...new Set(images)]).toEqual([`registry.invalid/thornbill:${version}`]);
  },
);
