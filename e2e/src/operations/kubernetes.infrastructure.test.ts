import { readdirSync } from 'node:fs';
import { succeed } from '../harness/commands.js';
import { startControlPlane } from './support/control-plane.js';
import { CHART, TOOLS_PATH } from './support/tools.js';

const SLOW_MS = 180_000;
const EMBEDDED = 'ci/embedded-values.yaml';
const TRIAL = 'values-trial.yaml';
const CLAIM = 'data-iot-thornbill-monolith-0';

let plane, namespace;
let namespaces = 0;
const kubectl = (args: string[], input = '') =>
  plane.kubectl(['--namespace', namespace, ...args], input);
const get = async (...what: string[]) => JSON.parse(await kubectl(['get', ...what, '-o', 'json']));
const create = (object) => kubectl(['create', '--filename', '-'], JSON.stringify(object));

const useNamespace = (name: string) => plane.kubectl(['create', 'namespace', (namespace = name)]);

beforeAll(async () => {
  plane = await startControlPlane();
  await useNamespace('thornbill');
  await kubectl(['label', 'namespace', namespace, 'pod-security.kubernetes.io/warn=restricted']);
  await create({
    apiVersion: 'storage.k8s.io/v1',
    kind: 'StorageClass',
    metadata: { name: 'fast' },
    provisioner: 'example.com/fast',
    allowVolumeExpansion: true,
  });
}, 600_000);
afterAll(() => plane?.stop(), SLOW_MS);

describe.each([3, 4])('Helm %i', (major) => {
  const helm = (args: string[], input = '') =>
    succeed('helm', [...args, '--namespace', namespace], {
      env: { ...plane.env, PATH: major === 3 ? plane.bin : TOOLS_PATH },
      input,
    });
  /** Without hooks, whose pods would never run. */
  const release = (file: string, values = {}) =>
    helm(
      ['upgrade', '--install', 'iot', CHART, '--no-hooks', '-f', `${CHART}/${file}`, '-f', '-'],
      JSON.stringify({ image: { repository: 'registry.example.com/thornbill' }, ...values }),
    );
  // As the volume's controller would.
  // prettier-ignore
  const bind = () => kubectl(['patch', 'pvc', CLAIM, '--subresource=status', '--patch', '{"status":{"phase":"Bound"}}']);
  const claimed = async () => (await get('pvc', CLAIM)).spec.resources.requests.storage;
  const larger = { embeddedDatabase: { storage: '20Gi' } };

  beforeAll(async () => expect(await helm(['version'])).toContain(`Version:"v${major}.`));
  beforeEach(() => useNamespace(`things-${++namespaces}`));

  test(
    'installs and upgrades the production values',
    async () => {
      const monitoring = { serviceMonitor: { enabled: false }, alerts: { enabled: false } };
      await release('ci/production-values.yaml', { monitoring });
      await release('ci/production-values.yaml', { monitoring, settings: { MQTT_TIMEOUT: 5000 } });
      expect((await get('configmap', 'iot-thornbill-settings')).data.MQTT_TIMEOUT).toBe('5000');
    },
    SLOW_MS,
  );

  test(
    'keeps the number of pods when autoscaling is turned on, and at later upgrades',
    async () => {
      const name = 'iot-thornbill-transport-mqtt';
      const pods = async () => (await get('statefulset', name)).spec.replicas;
      const scaled = { roles: { 'transport-mqtt': { autoscaling: { enabled: true } } } };
      await release(TRIAL, { roles: { 'transport-mqtt': { replicas: 4 } } });
      for (let upgrades = 0; upgrades < 2; upgrades++) {
        await release(TRIAL, scaled);
        expect(await pods()).toBe(4);
      }
      // As the autoscaler would.
      await kubectl(['scale', 'statefulset', name, '--replicas=7']);
      await release(TRIAL, scaled);
      expect(await pods()).toBe(7);
    },
    SLOW_MS,
  );

  test(
    "grows the embedded database's volume, and keeps it at an uninstall",
    async () => {
      await release(EMBEDDED);
      await bind();
      await release(EMBEDDED, larger);
      expect(await claimed()).toBe('20Gi');
      await helm(['uninstall', 'iot']);
      expect((await get('pvc', CLAIM)).metadata.deletionTimestamp).toBeUndefined();
      await release(EMBEDDED, larger);
    },
    SLOW_MS,
  );

  test(
    'uses a claim that it did not make, and gives the command that grows it',
    async () => {
      const spec = {
        accessModes: ['ReadWriteOnce'],
        storageClassName: 'fast',
        resources: { requests: { storage: '10Gi' } },
      };
      await create({
        apiVersion: 'v1',
        kind: 'PersistentVolumeClaim',
        metadata: { name: CLAIM },
        spec,
      });
      await bind();
      await release(EMBEDDED);
      const refusal = await release(EMBEDDED, larger).catch(({ message }) => message);
      const [command] = /kubectl .*'/.exec(refusal);
      await succeed('/bin/sh', ['-c', command], { env: { ...plane.env, PATH: plane.bin } });
      await release(EMBEDDED, larger);
      expect(await claimed()).toBe('20Gi');
    },
    SLOW_MS,
  );
});

test.each(readdirSync('k8s/manifests'))(
  'kubectl applies the %s manifests twice, within the restricted Pod Security Standard',
  async (name) => {
    namespace = 'thornbill';
    const folder = ['--kustomize', `k8s/manifests/${name}`];
    const apply = () => kubectl(['apply', '--warnings-as-errors', ...folder]);
    expect(await apply()).toMatch(/^statefulset.* created$/m);
    expect(await apply()).not.toContain('created');
    // A claim among the manifests would take its data along.
    expect(await kubectl(['delete', '--wait=false', ...folder])).not.toMatch(/persistentvolume/);
  },
  SLOW_MS,
);
