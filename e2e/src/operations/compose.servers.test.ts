import { eventually } from '@thornbill/runtime/testing/waiting';
import { portAboveShared, serverVariable } from '@thornbill/runtime/testing/servers';
import { createDatabase } from '@thornbill/tools';
import { once } from 'node:events';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import WebSocket from 'ws';
import { attempt, succeed, thornbill } from '../harness/commands.js';
import { startDaemon } from './support/daemon.js';
import { Image } from './support/image.js';
import { attemptTool, tool } from './support/tools.js';

const FILES = ['docker/compose.yaml', 'docker/compose.cluster.yaml'];

let image: Image, envFile: string;
const cleanUps = [];
beforeAll(async () => {
  image = await Image.assemble();
  envFile = join(image.newVolume(), '.env');
  await succeed('docker/write-env.sh', [envFile]);
}, 300_000);
afterEach(async () => {
  await image.stopAll();
  for (const cleanUp of cleanUps.splice(0)) await cleanUp();
});
afterAll(() => image.destroy());

const configArgs = (file, env) => ['--file', file, '--env-file', env, 'config', '--format', 'json'];
const servicesOf = async (file) =>
  JSON.parse(await tool('docker-compose', configArgs(file, envFile))).services;

/** Starts Thornbill's containers, with the tests' servers in the place of the file's. */
async function up(services) {
  const database = await createDatabase(serverVariable('DATABASE_URL'));
  cleanUps.push(database.drop);
  const local = {
    'postgres://thornbill@postgres:5432/thornbill': ['postgres', { DATABASE_URL: database.url }],
    'kafka:9092': ['kafka', { TB_QUEUE_PREFIX: database.name }, 'TB_KAFKA_SERVERS'],
    'zookeeper:2181': ['zookeeper', { ZOOKEEPER_NODES_DIR: `/${database.name}` }, 'ZOOKEEPER_URL'],
    redis: ['redis', { REDIS_PASSWORD: '' }, 'REDIS_HOST', 'REDIS_PORT'],
  };
  const running = {};
  for (const [name, { build, environment, command, depends_on }] of Object.entries(services)) {
    if (build === undefined) continue;
    const variables = { ...environment, TB_SERVICE_ID: name };
    for (const address of Object.values(environment).filter((value) => value in local)) {
      const [server, own, ...shared] = local[address];
      expect(depends_on).toHaveProperty(server);
      Object.assign(variables, own, ...shared.map((each) => ({ [each]: serverVariable(each) })));
    }
    running[name] = image.run(variables, command ?? undefined);
  }
  await Promise.all(Object.values(running).map(({ ready }) => ready));
  for (const service of Object.values(running)) await image.checkHealth(service);
  return running;
}

/** `portOf` gives the local port for each that the service publishes. */
async function roundTrip({ ports }, portOf, password) {
  const [http, mqtt, coap] = ports.map(({ target, protocol }) =>
    portOf(target, protocol.toUpperCase()),
  );
  const { code, output } = await thornbill([
    ...['check', '--username', 'tenant@thornbill.local', '--password', password],
    ...['--url', `http://127.0.0.1:${http}`, '--http', `http://127.0.0.1:${http}`],
    ...['--mqtt', `mqtt://127.0.0.1:${mqtt}`, '--coap', `coap://127.0.0.1:${coap}`],
  ]);
  expect({ code, output }).toEqual({ code: 0, output: expect.stringContaining('coap: stored') });
}

test.each(FILES)('%s has no default password, and pulls no image of Thornbill', async (file) => {
  const { code, output } = await attemptTool('docker-compose', configArgs(file, '/dev/null'));
  expect([code, output]).toEqual([1, expect.stringContaining('run docker/write-env.sh')]);
  for (const service of Object.values(await servicesOf(file))) {
    expect(service).toMatchObject({ read_only: true, cap_drop: ['ALL'] });
    expect(service.image ?? '').not.toContain('thornbill');
  }
});

test('the secrets are never written twice', async () => {
  const before = readFileSync(envFile, 'utf8');
  expect((await attempt('docker/write-env.sh', [envFile])).code).not.toBe(0);
  expect(readFileSync(envFile, 'utf8')).toBe(before);
});

test("the monolith's container makes a round trip", async () => {
  const services = await servicesOf(FILES[0]);
  const { portOf } = (await up(services)).thornbill;
  const { thornbill: service } = services;
  await roundTrip(service, portOf, service.environment.THORNBILL_TENANT_PASSWORD);
}, 180_000);

test("the cluster's containers make a round trip through the proxy", async () => {
  const services = await servicesOf(FILES[1]);
  const running = await up(services);
  const listening = (port) => portAboveShared(220 + [8080, 1883].indexOf(Number(port)));
  const folder = image.newVolume();
  const nginx = (await tool('sh', ['-c', 'command -v nginx'])).trim();
  const module = join(dirname(nginx), '../lib/nginx/modules/ngx_stream_module.so');
  const config = readFileSync(services.proxy.volumes[0].source, 'utf8')
    .replace(/resolver .*;/g, '')
    .replaceAll('/tmp/', `${folder}/`)
    .replace(/listen (\d+)/g, (_, port) => `listen 127.0.0.1:${listening(port)}`)
    .replace(
      /target ([\w-]+):(\d+)/g,
      (_, name, port) => `target 127.0.0.1:${running[name].portOf(Number(port))}`,
    );
  const preamble = [
    existsSync(module) ? `load_module ${module};` : '',
    process.getuid() === 0 ? 'user root;' : '',
  ];
  writeFileSync(`${folder}/nginx.conf`, [...preamble, config].join('\n'));
  const [program, ...args] = services.proxy.entrypoint;
  cleanUps.push(startDaemon(program, [...args, '-c', `${folder}/nginx.conf`]));

  const address = `127.0.0.1:${listening(8080)}`;
  await eventually(async () =>
    expect(await (await fetch(`http://${address}`)).text()).toMatch(/<html/),
  );
  await roundTrip(
    { ports: [...services.proxy.ports, ...services['transport-coap'].ports] },
    (port, protocol) =>
      protocol === 'UDP' ? running['transport-coap'].portOf(port, protocol) : listening(port),
    services['tb-core'].environment.THORNBILL_TENANT_PASSWORD,
  );
  const socket = new WebSocket(`ws://${address}/api/ws`);
  await once(socket, 'open');
  socket.terminate();
}, 240_000);
