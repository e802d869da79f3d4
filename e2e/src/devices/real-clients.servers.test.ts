import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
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
