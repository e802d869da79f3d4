// `npm run bench`: a fresh deployment under load, then the baseline on the same database.
import {
  cpuMicros,
  formatReport,
  measureApi,
  measureBaseline,
  measureDevices,
  measureRules,
  RestClient,
  readStat,
  runIngest,
} from '@thornbill/bench';
import { startEmbeddedServer } from '@thornbill/database/embedded';
import { Command, Option } from 'commander';
import pg from 'pg';
import { Deployment, type Shape, SHAPES } from './deployment.js';
import { measureRecovery } from './measure-recovery.js';
import { withOwnServers } from './own-servers.js';
import { type ServerName, servers, withClient } from './servers.js';

interface Options {
  readonly scenario: keyof typeof SCENARIOS;
  readonly shape: Shape;
  readonly devices?: number;
  readonly seconds?: number;
  readonly rate?: number;
}

const BASE_PORT = 24_010;
const givenServer = process.env.DATABASE_URL;

const SCENARIOS = { api, devices, ingest, recovery, rules };
const SIZES: Partial<Record<string, { devices: number; seconds: number }>> = {
  devices: { devices: 15_000, seconds: 4 },
  rules: { devices: 2000, seconds: 3 },
};

const options = new Command('npm run bench --')
  .addOption(
    new Option('--scenario <name>', 'what to measure')
      .choices(Object.keys(SCENARIOS))
      .default('ingest'),
  )
  .addOption(
    new Option(
      '--shape <shape>',
      'postgres and cluster start their servers, or use the local one of DATABASE_URL',
    )
      .choices(SHAPES)
      .default(givenServer ? 'postgres' : 'embedded'),
  )
  .option(
    '--devices <count>',
    'devices, each with a connection (default: 5000; 15000 for devices, 2000 for rules)',
    Number,
  )
  .option(
    '--seconds <count>',
    'how long to measure (default: 20; 4 for each load of devices, 3 for each of rules)',
    Number,
  )
  .option('--rate <count>', 'messages a second (default: as fast as they are acknowledged)', Number)
  .parse()
  .opts<Options>();
const sizes = { devices: 5000, seconds: 20, ...SIZES[options.scenario] };
const deviceCount = options.devices ?? sizes.devices;
const seconds = options.seconds ?? sizes.seconds;

const brokers: ServerName[] = options.shape === 'cluster' ? ['kafka', 'zookeeper', 'redis'] : [];
const ownDatabase: ServerName[] = options.shape === 'embedded' || givenServer ? [] : ['postgres'];

await withOwnServers(BASE_PORT, [...ownDatabase, ...brokers], async (interrupted) => {
  const deployment = await Deployment.create(options.shape, {
    THORNBILL_OUTBOUND_ALLOW: '127.0.0.1',
    ...(options.shape !== 'embedded' && givenServer && { DATABASE_URL: givenServer }),
  });
  await Promise.race([SCENARIOS[options.scenario](deployment), interrupted]).finally(() =>
    deployment.destroy(),
  );
});

async function api(deployment: Deployment): Promise<void> {
  const url = deployment.environment.DATABASE_URL;
  if (url === undefined) throw new Error('The api scenario needs --shape postgres or cluster');
  const { restUrl, mqttUrl, password } = (await deployment.start()).endpoints;
  const tenant = await RestClient.login(restUrl, 'tenant@thornbill.local', password);
  await withClient(url, async (client) => {
    for await (const [label, value] of measureApi(tenant, mqttUrl, client))
      console.log(`${label.padEnd(42)}${value}`);
  });
}

async function devices(deployment: Deployment): Promise<void> {
  await deployment.start();
  const rows = measureDevices({
    ...deployment.endpoints,
    username: 'tenant@thornbill.local',
    devices: deviceCount,
    seconds,
    rate: options.rate ?? 500,
    pids: deployment.running().map(({ pid }) => pid),
  });
  for await (const [label, value] of rows) console.log(`${label.padEnd(24)}${value}`);
}

async function recovery(deployment: Deployment): Promise<void> {
  for await (const [label, value] of measureRecovery(deployment))
    console.log(`${label.padEnd(24)}${value}`);
}

async function ingest(deployment: Deployment): Promise<void> {
  console.log(
    `Measuring the ${options.shape} shape for ${seconds} s, after creating ${deviceCount} devices…\n`,
  );
  await deployment.start();
  const { DATABASE_URL: url, THORNBILL_DATA_DIR: dataDir = '' } = deployment.environment;
  const processes = await processesOf(deployment);
  const postgres = processes.get('postgres') ?? [];

  const result = await runIngest({
    ...options,
    devices: deviceCount,
    seconds,
    ...deployment.endpoints,
    username: 'tenant@thornbill.local',
    processes,
    deleteDevices: false,
  });
  await Promise.all(deployment.running().map((service) => service.stop()));

  const load = { devices: deviceCount, messages: result.stored };
  const baseline =
    url === undefined
      ? await embeddedBaseline(dataDir, load)
      : await withClient(url, async (client) => {
          // Or the baseline would pay for cleaning up after the first run.
          await client.query('VACUUM ANALYZE');
          await client.query('CHECKPOINT');
          return measureBaseline(client, load, () => cpuMicros(postgres));
        });
  console.log(formatReport(result, baseline));
  if (result.stored < result.acknowledged) throw new Error('Acknowledged messages are missing');
}

async function rules(deployment: Deployment): Promise<void> {
  const { endpoints } = await deployment.start();
  const pids = [...(await processesOf(deployment)).values()].flat();
  const rows = measureRules({ ...endpoints, devices: deviceCount, seconds, pids });
  for await (const [label, value] of rows) console.log(`${label.padEnd(30)}${value}`);
}

/** The services and their servers, by name. */
async function processesOf(deployment: Deployment): Promise<Map<string, number[]>> {
  const url = deployment.environment.DATABASE_URL;
  const processes = new Map<string, number[]>(
    deployment.running().map(({ app, pid }) => [app, [pid]]),
  );
  if (url !== undefined) processes.set('postgres', [await withClient(url, postmasterPid)]);
  for (const name of brokers) processes.set(name, [Number(await servers('pid', name))]);
  return processes;
}

async function postmasterPid(client: pg.Client): Promise<number> {
  const { rows } = await client.query<{ pid: number }>('SELECT pg_backend_pid() AS pid');
  const parent = readStat(rows[0]?.pid ?? 0)?.parent;
  if (parent === undefined)
    throw new Error('The database must run on this machine for its CPU to be measured');
  return parent;
}

async function embeddedBaseline(
  dataDir: string,
  load: { devices: number; messages: number },
): Promise<number> {
  const server = await startEmbeddedServer(
    dataDir,
    console.error,
    './dist/thornbill/embedded-worker.js',
  );
  const client = new pg.Client(server.poolConfig);
  await client.connect();
  // The database is every thread of this process but the main one.
  const ownUs = (path: string): number => readStat(path)?.ownUs ?? 0;
  const micros = await measureBaseline(
    client,
    load,
    () => ownUs('self') - ownUs(`self/task/${process.pid}`),
  );
  await client.end();
  await server.close();
  return micros;
}
