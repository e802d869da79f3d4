// `npm run bench`: one scenario on a fresh deployment.
import {
  measureApi,
  measureDashboard,
  measureDevices,
  measureNotifications,
  measureRules,
  measureSeriesQueries,
  measureStorage,
  RestClient,
} from '@thornbill/bench';
import { Command, Option } from 'commander';
import pg from 'pg';
import { Deployment, type Shape, SHAPES } from './deployment.js';
import { withOwnServers } from './own-servers.js';
import { fleet } from './scenarios/fleet.js';
import { ingest } from './scenarios/ingest.js';
import { overload } from './scenarios/overload.js';
import { payloads } from './scenarios/payloads.js';
import { recovery } from './scenarios/recovery.js';
import { type Load, type Row, type Scenario, TENANT, Testbed } from './scenarios/testbed.js';
import type { ServerName } from './servers.js';

const BASE_PORT = 24_010;
const USUAL: Load = { devices: 5000, seconds: 20 };

const SCENARIOS = {
  api: [api, {}],
  dashboard: [dashboard, { devices: 1000, seconds: 10 }],
  devices: [devices, { devices: 15_000, seconds: 10 }],
  fleet: [fleet, { devices: 1_000_000, seconds: 600 }],
  ingest: [ingest, { seconds: 40 }],
  notifications: [notifications, { devices: 2000 }],
  overload: [overload, { seconds: 300 }],
  payloads: [payloads, { devices: 1000, seconds: 10 }],
  recovery: [recovery, {}],
  rules: [rules, { devices: 2000, seconds: 3 }],
  series: [series, { devices: 1000 }],
  storage: [storage, { devices: 50 }],
} satisfies Record<string, [Scenario, Partial<Load>]>;

const givenServer = process.env.DATABASE_URL;
const { scenario, shape, only, ...given } = new Command('npm run bench --')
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
  .option('--devices <count>', "devices, each with a connection (default: the scenario's)", Number)
  .option('--seconds <count>', "how long to measure each load (default: the scenario's)", Number)
  .option('--rate <count>', 'messages a second (default: as fast as they are acknowledged)', Number)
  .option(
    '--only <pattern>',
    'of the rules scenario, only the chains whose names match',
    (text) => new RegExp(text, 'i'),
  )
  .parse()
  .opts<Partial<Load> & { scenario: keyof typeof SCENARIOS; shape: Shape; only?: RegExp }>();

const brokers: ServerName[] = shape === 'cluster' ? ['kafka', 'zookeeper', 'redis'] : [];
const ownDatabase: ServerName[] = shape === 'embedded' || givenServer ? [] : ['postgres'];

await withOwnServers(BASE_PORT, [...ownDatabase, ...brokers], async (interrupted) => {
  const deployment = await Deployment.create(shape, {
    THORNBILL_OUTBOUND_ALLOW: '127.0.0.1',
    ...(shape !== 'embedded' && givenServer && { DATABASE_URL: givenServer }),
  });
  await Promise.race([report(deployment), interrupted]).finally(() => deployment.destroy());
});

async function report(deployment: Deployment): Promise<void> {
  const [measure, sizes] = SCENARIOS[scenario];
  console.log(`Measuring ${scenario} in the ${shape} shape…\n`);
  const testbed = await Testbed.start(deployment, brokers);
  for await (const [label, value] of measure(testbed, { ...USUAL, ...sizes, ...given }))
    console.log(`${label.padEnd(40)}${value}`);
}

async function* api(testbed: Testbed): AsyncGenerator<Row> {
  const tenant = await testbed.logIn(TENANT);
  yield* withDatabase(testbed, (client) =>
    measureApi(tenant, testbed.deployment.endpoints.mqttUrl, client),
  );
}

async function* dashboard(testbed: Testbed, load: Load): AsyncGenerator<Row> {
  const transport = new RestClient(testbed.deployment.endpoints.httpUrl);
  yield* measureDashboard({ ...load, tenant: await testbed.logIn(TENANT), transport });
}

function devices(
  { deployment, servicePids }: Testbed,
  { rate = 500, ...load }: Load,
): AsyncIterable<Row> {
  return measureDevices({
    ...deployment.endpoints,
    ...load,
    rate,
    username: TENANT,
    pids: servicePids,
  });
}

function notifications(
  { deployment, pids }: Testbed,
  { rate = 100, ...load }: Load,
): AsyncIterable<Row> {
  return measureNotifications({ ...deployment.endpoints, ...load, rate, pids });
}

function rules({ deployment, pids }: Testbed, load: Load): AsyncIterable<Row> {
  return measureRules({ ...deployment.endpoints, ...load, pids }, only);
}

async function* series(testbed: Testbed, { devices }: Load): AsyncGenerator<Row> {
  yield* measureSeriesQueries({
    devices,
    tenant: await testbed.logIn(TENANT),
    transport: new RestClient(testbed.deployment.endpoints.httpUrl),
    settle: () => testbed.settle(),
  });
}

async function* storage(testbed: Testbed, load: Load): AsyncGenerator<Row> {
  const options = {
    ...load,
    tenant: await testbed.logIn(TENANT),
    transport: new RestClient(testbed.deployment.endpoints.httpUrl),
    pids: testbed.pids,
    settle: () => testbed.settle(),
  };
  yield* withDatabase(testbed, (database) => measureStorage({ ...options, database }));
}

async function* withDatabase(
  testbed: Testbed,
  measure: (client: pg.Client) => AsyncIterable<Row>,
): AsyncGenerator<Row> {
  const client = new pg.Client(testbed.databaseUrl).on('error', () => undefined);
  await client.connect();
  try {
    yield* measure(client);
  } finally {
    await client.end();
  }
}
