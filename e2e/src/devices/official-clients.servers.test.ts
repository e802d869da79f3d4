// ThingsBoard's own Python packages, unmodified.
import { execFile, spawn } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { promisify } from 'node:util';
import { callDevice, newPackage, newProfile, setShared } from '../harness/device-clients.js';
import { eventually, newCustomerUser, newTenant, platform, unique } from '../harness/index.js';
import { SAVE_ATTRIBUTES, SAVE_SERIES, saveNodes } from '../harness/rule-chains.js';

const SLOW_MS = 120_000;
const PATIENCE_MS = 60_000;
const folder = mkdtempSync(join(tmpdir(), 'thornbill-python-'));
const children = [];
// It is the gateway's data source. As a proxy that serves nobody, it also keeps the gateway's update check on this machine.
const local = createServer((_request, response) => response.end('{"level":42}'));
let python, tenant, localUrl;

beforeAll(async () => {
  python = (await promisify(execFile)('bash', ['tools/python-clients.sh'])).stdout.trim();
  await once(local.listen(0, '127.0.0.1'), 'listening');
  localUrl = `http://127.0.0.1:${local.address().port}`;
  tenant = await newTenant();
  const [root] = (await tenant.get('/api/ruleChains?page=0&pageSize=1')).data;
  await saveNodes(
    tenant,
    root.id,
    {
      type: ['filter.TbMsgTypeSwitchNode'],
      series: [SAVE_SERIES],
      attributes: [SAVE_ATTRIBUTES, { scope: 'CLIENT_SCOPE' }],
      call: ['rpc.TbSendRPCRequestNode'],
      reply: ['rpc.TbSendRPCReplyNode'],
    },
    [
      ['type', 'Post telemetry', 'series'],
      ['type', 'Post attributes', 'attributes'],
      ['type', 'RPC Request to Device', 'call'],
      ['type', 'RPC Request from Device', 'reply'],
    ],
  );
}, 600_000);

afterEach(() =>
  Promise.all(children.splice(0).map(({ child, exited }) => (child.kill('SIGKILL'), exited))),
);
afterAll(() => {
  local.close().closeAllConnections();
  rmSync(folder, { recursive: true });
});

function run(...args: string[]) {
  const env = { PATH: process.env.PATH, https_proxy: localUrl, TB_GW_CONFIG_DIR: folder };
  const child = spawn(python, args, { cwd: folder, env });
  children.push({ child, exited: once(child, 'exit') });
  let output = '';
  for (const stream of [child.stdout, child.stderr]) stream.on('data', (text) => (output += text));
  /** Repeats a check, and explains its failure with what the program printed. */
  const until = (check) =>
    eventually(check, PATIENCE_MS).catch((error) =>
      Promise.reject(new Error(`${error.message}\n${output.slice(-4000)}`)),
    );
  const told = () =>
    Object.assign(
      {},
      ...[...output.matchAll(/^told (.*)\n/gm)].map(([, json]) => JSON.parse(json)),
    );
  return {
    until,
    told,
    order: (command) => child.stdin.write(`${command}\n`),
    tells: (expected) => until(() => expect(told()).toMatchObject(expected)),
  };
}

async function start(role: string, given) {
  const name = unique(role);
  const program = run(
    resolve('e2e/src/devices/python/device.py'),
    role,
    JSON.stringify({ name, ...given }),
  );
  await program.tells({ ready: true });
  const entity = await tenant.get(`/api/tenant/device?deviceName=${name}`);
  return { program, device: { id: entity.id.id, name, entity } };
}

async function provisioningKeys() {
  const [key, secret] = [unique('key'), unique('secret')];
  await newProfile(tenant, undefined, {
    provisionDeviceKey: key,
    provision: { type: 'ALLOW_CREATE_NEW_DEVICES', provisionDeviceSecret: secret },
  });
  return { key, secret };
}

const holds = (program, { id }, latest, attributes) =>
  program.until(async () =>
    expect([await tenant.latest(id), await tenant.attributes(id)]).toMatchObject([
      latest,
      attributes,
    ]),
  );
const ECHO = { method: 'time', params: { zone: 'UTC' } };

test(
  'TBDeviceMqttClient provisions, reports, asks, answers, is claimed and updates its firmware',
  async () => {
    const { program, device } = await start('device', {
      url: platform.mqttUrl,
      ...(await provisioningKeys()),
    });
    await holds(program, device, { temperature: 21.5 }, { serial: '007' });
    await setShared(tenant, device, { target: 5 });
    program.order('ask');
    await program.tells({
      pushed: { target: 5 },
      found: { client: { serial: '007' }, shared: { target: 5 } },
      answer: ECHO,
    });
    expect(JSON.parse((await callDevice(tenant, device, { params: { on: true } })).text)).toEqual({
      on: true,
    });

    const image = randomBytes(20_000);
    const firmware = await newPackage(tenant, device.entity.deviceProfileId, image);
    await tenant.post('/api/device', { ...device.entity, firmwareId: firmware.id });
    await holds(program, device, { fw_state: 'UPDATED', current_fw_version: '1.10' }, {});
    expect(readFileSync(join(folder, firmware.title)).equals(image)).toBe(true);

    const user = await newCustomerUser(tenant);
    expect(
      await user.post(`/api/customer/device/${device.name}/claim`, { secretKey: 'key' }),
    ).toMatchObject({ response: 'SUCCESS' });
  },
  SLOW_MS,
);

test(
  'TBGatewayMqttClient speaks for a child',
  async () => {
    const { token } = await tenant.newDevice({ additionalInfo: { gateway: true } });
    const { program, device } = await start('gateway', { url: platform.mqttUrl, token });
    await holds(program, device, { flow: 3 }, { serial: '008' });
    await setShared(tenant, device, { target: 5 });
    program.order('ask');
    await program.tells({ pushed: { data: { target: 5 } }, found: { value: 5 } });
    expect(JSON.parse((await callDevice(tenant, device, { params: { on: true } })).text)).toEqual({
      on: true,
    });
  },
  SLOW_MS,
);

test(
  'TBHTTPDevice provisions, reports, polls, asks and answers',
  async () => {
    const { program, device } = await start('http', {
      url: platform.httpUrl,
      ...(await provisioningKeys()),
    });
    await holds(program, device, { temperature: 21.5 }, { serial: '009' });
    // A change between two polls reaches neither.
    await program.until(async () => {
      await setShared(tenant, device, { target: 5 });
      expect(program.told().pushed).toEqual({ target: 5 });
    });
    program.order('ask');
    await program.tells({
      found: { client: { serial: '009' }, shared: { target: 5 } },
      answer: ECHO,
    });
    expect(
      JSON.parse((await callDevice(tenant, device, { params: { on: true } })).text),
    ).toMatchObject({ params: { on: true } });
  },
  SLOW_MS,
);

test(
  'thingsboard-gateway forwards what its connector reads, and answers a ping',
  async () => {
    const gateway = await tenant.newDevice({ additionalInfo: { gateway: true } });
    const [name, { hostname: host, port }] = [unique('tank'), new URL(platform.mqttUrl)];
    const converter = {
      type: 'json',
      deviceNameJsonExpression: name,
      deviceTypeJsonExpression: 'tank',
      attributes: [],
      telemetry: [{ key: 'level', type: 'int', value: '${level}' }],
    };
    const files = {
      'tb_gateway.json': {
        thingsboard: {
          host,
          port: Number(port),
          remoteConfiguration: false,
          qos: 1,
          security: { type: 'accessToken', accessToken: gateway.token },
          statistics: { enable: false },
        },
        storage: { type: 'memory', read_records_count: 100, max_records_count: 1000 },
        connectors: [{ type: 'request', name: 'Tank', configuration: 'request.json' }],
      },
      'request.json': {
        host: localUrl,
        security: { type: 'anonymous' },
        mapping: [
          {
            url: 'level',
            httpMethod: 'GET',
            httpHeaders: {},
            timeout: 10,
            scanPeriod: 1,
            converter,
          },
        ],
      },
    };
    for (const [file, json] of Object.entries(files))
      writeFileSync(join(folder, file), JSON.stringify(json));
    const program = run('-c', 'from thingsboard_gateway.tb_gateway import main; main()');
    await program.until(async () => {
      const { id } = await tenant.get(`/api/tenant/device?deviceName=${name}`);
      expect(Number((await tenant.latest(id.id)).level)).toBe(42);
      expect(await tenant.attributes(id.id)).toMatchObject({ connectorName: 'Tank' });
    });
    expect(
      (await callDevice(tenant, gateway, { method: 'gateway_ping', params: {} })).text,
    ).toContain('pong');
  },
  SLOW_MS,
);
