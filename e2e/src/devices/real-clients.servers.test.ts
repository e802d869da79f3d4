import { execFile, spawn } from 'node:child_process';
import { promisify } from 'node:util';
import { callDevice, ME, RPC, setShared } from '../harness/device-clients.js';
import { eventually, newTenant, platform } from '../harness/index.js';

const run = async (command: string, ...args: string[]) => {
  const { stdout, stderr } = await promisify(execFile)(command, args, { timeout: 20_000 });
  return stdout + stderr;
};

function mosquitto(version: string, qos: number) {
  const { hostname, port } = new URL(platform.mqttUrl);
  const options = ['-h', hostname, '-p', port, '-V', version, '-q', String(qos)];
  return (token, payload) =>
    run('mosquitto_pub', ...options, '-u', token, '-t', 'v1/devices/me/telemetry', '-m', payload);
}

function curl(token, payload) {
  const url = `${platform.httpUrl}/api/v1/${token}/telemetry`;
  return run('curl', '-sS', '--noproxy', '*', '-d', payload, url);
}

function libcoap(...options: string[]) {
  return (token, payload) => {
    const url = `${platform.coapUrl}/api/v1/${token}/telemetry`;
    return run('coap-client-notls', ...options, '-m', 'post', '-e', payload, url);
  };
}

const CLIENTS = [
  ...['mqttv31', 'mqttv311', 'mqttv5'].flatMap((version) =>
    [0, 1, 2].map((qos) => [`mosquitto_pub -V ${version} -q ${qos}`, mosquitto(version, qos)]),
  ),
  ['curl', curl],
  ['coap-client', libcoap()],
  ['coap-client, non-confirmable', libcoap('-N')],
  ['coap-client, in blocks of 64 bytes', libcoap('-b', '64')],
];

let tenant;

beforeAll(async () => (tenant = await newTenant()));

test.each(CLIENTS)('%s uploads a short and a long payload', async (_name, send) => {
  const device = await tenant.newDevice();
  const text = 'x'.repeat(5000);
  expect(await send(device.token, '{temperature:25}')).toBe('');
  expect(await send(device.token, JSON.stringify({ text }))).toBe('');
  await eventually(async () =>
    expect(await tenant.latest(device.id)).toEqual({ temperature: 25, text }),
  );
});

test.each([
  ['mosquitto_pub -V mqttv311', mosquitto('mqttv311', 1), /not authori[sz]ed/i],
  ['mosquitto_pub -V mqttv5', mosquitto('mqttv5', 1), /bad user name or password/i],
  ['curl', curl, /Unknown access token/],
  ['coap-client', libcoap(), /4\.01 Unknown access token/],
])('%s shows that a token is wrong', async (_name, send, expected) => {
  expect(await send('wrong', '{}').catch((error) => error.stderr)).toMatch(expected);
});

describe('a client that waits for pushes', () => {
  const { hostname, port } = new URL(platform.mqttUrl);
  const mosquittoSub = (token, feature) => [
    'mosquitto_sub',
    '-h',
    hostname,
    '-p',
    port,
    '-u',
    token,
    '-t',
    feature === 'rpc' ? RPC : `${ME}/attributes`,
  ];
  const observe = (token, feature) => [
    'coap-client-notls',
    '-w',
    '-s',
    '25',
    '-B',
    '25',
    `${platform.coapUrl}/api/v1/${token}/${feature}`,
  ];

  test.each([
    ['mosquitto_sub', mosquittoSub],
    ['coap-client', observe],
  ])(
    '%s gets a long update, and a call',
    async (_name, commandFor) => {
      const text = 'x'.repeat(3000);
      for (const [feature, cause] of [
        ['attributes', (device) => setShared(tenant, device, { text })],
        ['rpc', (device) => callDevice(tenant, device, { params: { text } }, 'oneway')],
      ]) {
        const device = await tenant.newDevice();
        const child = spawn('stdbuf', ['-o0', ...commandFor(device.token, feature)]);
        let output = '';
        child.stdout.on('data', (bytes) => (output += bytes));
        try {
          await eventually(async () =>
            expect(await tenant.attributes(device.id, 'SERVER_SCOPE')).toHaveProperty(
              'lastConnectTime',
            ),
          );
          await eventually(async () => {
            await cause(device);
            expect(output).toContain(JSON.stringify({ text }));
          });
        } finally {
          child.kill('SIGKILL');
        }
      }
    },
    60_000,
  );
});
