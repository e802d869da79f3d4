import { RestClient } from '@thornbill/bench/client';
import { eventually } from '@thornbill/runtime/testing/waiting';
import { Deployment } from '@thornbill/tools';
import { execFile } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { thornbill } from '../harness/commands.js';
import { metric, ownDeployment, refusal } from '../harness/own-deployment.js';
import { openSocket } from '../harness/sockets.js';
import { expiringIn } from './expiring-token.js';

const UNSET_PASSWORDS = { THORNBILL_SYSADMIN_PASSWORD: '', THORNBILL_TENANT_PASSWORD: '' };

let deployment, first, password;
beforeAll(async () => {
  deployment = await Deployment.create('embedded', UNSET_PASSWORDS);
  first = await deployment.launch('thornbill').ready;
  password = /^ +tenant@thornbill.local +(\w+)$/m.exec(first.output)[1];
}, 90_000);
afterAll(() => deployment.destroy());

const keyFile = () => join(deployment.environment.THORNBILL_DATA_DIR, 'secret-key');

test('the first start prints logins that work, and commands for a sample device', async () => {
  const tenant = await RestClient.login(first.url('http'), 'tenant@thornbill.local', password);
  const [, url, body] = /curl -X POST (\S+) -d '(.*)'/.exec(first.output);
  expect((await fetch(url, { method: 'POST', body })).status).toBe(200);
  const [, readUrl] = /Bearer \$JWT" (\S+)/.exec(first.output);
  await eventually(async () =>
    expect(await tenant.get(readUrl)).toMatchObject({ temperature: [{ value: '25' }] }),
  );
  expect(first.output).toMatch(/mosquitto_pub .*\n.*\n +coap-client /);
  expect(first.output).toContain(`The secret key is in ${keyFile()}.`);
});

test('`thornbill --version` prints the version of the package and the chart', async () => {
  const { version } = JSON.parse(readFileSync('package.json', 'utf8'));
  expect((await thornbill(['--version'])).stdout).toBe(`${version}\n`);
  expect(readFileSync('k8s/helm/thornbill/Chart.yaml', 'utf8')).toContain(
    `\nversion: ${version}\nappVersion: ${version}\n`,
  );
});

test('health is on the public port, and metrics only on their own', async () => {
  const statusOf = async (path) => (await fetch(first.url('http') + path)).status;
  expect(await Promise.all(['/health/live', '/health/ready', '/metrics'].map(statusOf))).toEqual([
    200, 200, 404,
  ]);
  expect(await metric(first, 'thornbill_owned_partitions{queue="tb_rule_engine.main"}')).toBe(10);
});

test('`thornbill bench` counts what a server stores, and removes its devices', async () => {
  const login = ['--username', 'tenant@thornbill.local', '--password', password];
  const load = [
    '--url',
    first.url('http'),
    '--mqtt',
    first.url('mqtt'),
    '--devices',
    '20',
    '--seconds',
    '1',
    '--rate',
    '200',
  ];
  const { stdout } = await promisify(execFile)(process.execPath, [
    'dist/thornbill/main.js',
    'bench',
    ...login,
    ...load,
  ]);
  expect(stdout).toMatch(/Messages stored +([1-9]\d*) of \1 acknowledged/);
  const tenant = await RestClient.login(first.url('http'), 'tenant@thornbill.local', password);
  expect((await tenant.get('/api/tenant/devices?pageSize=5&page=0')).totalElements).toBe(1);
});

test.each([
  ['a data folder in use', {}, 'Another Thornbill is using'],
  [
    'a port that is no number',
    { MQTT_BIND_PORT: 'abc' },
    'MQTT_BIND_PORT must be a whole number from 0 to 65535',
  ],
  [
    'an unknown queue',
    { TB_QUEUE_TYPE: 'rabbitmq' },
    'TB_QUEUE_TYPE must be one of in-memory, kafka',
  ],
  [
    'a split role on the in-memory queue',
    { TB_SERVICE_TYPE: 'tb-core' },
    'set TB_QUEUE_TYPE=kafka',
  ],
  [
    'a cluster without a secret key',
    { TB_QUEUE_TYPE: 'kafka', ZOOKEEPER_ENABLED: 'true' },
    'needs THORNBILL_SECRET_KEY',
  ],
  [
    'a database that is not there',
    { DATABASE_URL: 'postgres://me:hidden@127.0.0.1:1/x' },
    'DATABASE_URL: connect ECONNREFUSED',
  ],
])('%s is refused with the reason', async (_, overrides, reason) => {
  const output = await refusal(deployment, 'thornbill', overrides);
  expect(output).toContain(reason);
  expect(output).not.toContain('hidden');
});

test.each(['http', 'mqtt', 'coap'])(
  'a %s port in use is refused with the setting to change',
  async (listener) => {
    const name = `${listener.toUpperCase()}_BIND_PORT`;
    const other = await ownDeployment('embedded', { [name]: String(first.ports.get(listener)) });
    const output = await refusal(other, 'thornbill').finally(() => other.destroy());
    expect(output).toMatch(new RegExp(`the port is in use.*${name}`));
  },
);

test('a WebSocket ends when its token expires', async () => {
  const { url, token } = await RestClient.login(
    first.url('http'),
    'tenant@thornbill.local',
    password,
  );
  const socket = await openSocket({ url, token: expiringIn(5, token, keyFile()) });
  const closing = once(socket.socket, 'close');
  expect(await socket.ask({ type: 'ALARM_COUNT', query: {} })).toMatchObject({ count: 0 });
  expect((await closing).map(String)).toEqual(['1008', 'Token has expired']);
});

test('a restart prints no password or token, keeps the logins, and refuses another secret key', async () => {
  expect(await first.stop()).toBe(0);
  expect(
    await refusal(deployment, 'thornbill', { THORNBILL_SECRET_KEY: 'k'.repeat(32) }),
  ).toContain('not the one of this database');
  const npmStart = {
    command: ['npm', 'start', '--ignore-scripts', '--no-update-notifier'],
    cwd: process.cwd(),
  };
  const second = await deployment.launch('thornbill', {}, npmStart).ready;
  await RestClient.login(second.url('http'), 'tenant@thornbill.local', password);
  expect(second.output).toContain('Thornbill is running');
  expect(second.output).not.toMatch(/First logins|sample device/);
});

test('SIGTERM to `npm start` stops the server', async () => {
  const [npm] = deployment.running();
  const health = `${npm.url('http')}/health/live`;
  expect(await npm.stop()).toBe(0);
  await expect(fetch(health)).rejects.toThrow();
});
