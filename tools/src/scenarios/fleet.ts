import {
  cpuMicros,
  GatewayFleet,
  measureFleetQueries,
  memoryBytes,
  timedMs,
} from '@thornbill/bench';
import { withClient } from '../servers.js';
import { type Load, type Row, TENANT, type Testbed } from './testbed.js';

const PERIOD_SECONDS = 100;
const DEVICES_PER_GATEWAY = 1000;
const NARROW_SECONDS = 120;
const MEMORY_PERIOD_MS = 5000;

const whole = new Intl.NumberFormat('en', { maximumFractionDigits: 0 });
const secondsOf = async (work: () => Promise<unknown>): Promise<string> =>
  `${((await timedMs(1, 1, work)) / 1000).toFixed(1)} s`;

/** A wide and slow fleet behind gateways, after the same messages a second from a hundredth of the devices. */
export async function* fleet(testbed: Testbed, { devices, seconds }: Load): AsyncGenerator<Row> {
  const { deployment, processes } = testbed;
  const tenant = await testbed.logIn(TENANT);
  const rate = devices / PERIOD_SECONDS;
  const gateways = Math.ceil(devices / DEVICES_PER_GATEWAY);
  const costs: number[] = [];

  async function* measure(count: number, forSeconds: number): AsyncGenerator<Row, GatewayFleet> {
    const shape = { prefix: `of-${count}`, gateways, children: Math.ceil(count / gateways) };
    const made = await withClient(testbed.databaseUrl, (database) =>
      GatewayFleet.create(tenant, database, deployment.endpoints.mqttUrl, shape),
    );
    yield [
      `${whole.format(count)} devices connect`,
      await secondsOf(() => made.connectChildren().then(() => made.drained())),
    ];
    await testbed.settle();

    const before = new Map([...processes].map(([name, pids]) => [name, cpuMicros(pids)]));
    let [sent, peakBytes] = [0, 0];
    const sample = (): number => (peakBytes = Math.max(peakBytes, memoryBytes(testbed.pids)));
    const sampler = setInterval(sample, MEMORY_PERIOD_MS);
    const storing = await secondsOf(async () => {
      sent = await made.run(forSeconds, rate);
      await made.drained();
    });
    yield [`  ${forSeconds} s of ${whole.format(rate)} a second`, `stored in ${storing}`];
    yield ['  The last compaction', await secondsOf(() => testbed.settle())];
    clearInterval(sampler);
    let total = 0;
    for (const [name, pids] of processes) {
      const micros = (cpuMicros(pids) - (before.get(name) ?? 0)) / sent;
      total += micros;
      yield [
        `  ${name}`,
        `${micros.toFixed(1)} µs a message, ${whole.format(memoryBytes(pids) / 1e6)} MB`,
      ];
    }
    costs.push(total);
    yield ['  All', `${total.toFixed(1)} µs a message, ${whole.format(sample() / 1e6)} MB at most`];
    return made;
  }

  (yield* measure(rate, Math.min(seconds, NARROW_SECONDS))).close();
  const wide = yield* measure(devices, seconds);
  const [narrowCost = NaN, wideCost = NaN] = costs;
  yield ['Wide against narrow', `${(wideCost / narrowCost).toFixed(2)}×`];
  await withClient(testbed.databaseUrl, (database) => database.query('ANALYZE'));
  yield* measureFleetQueries(tenant, `of-${devices}`);

  await Promise.all(deployment.running().map((service) => service.stop('SIGKILL')));
  wide.close();
  yield ['Ready after SIGKILL', await secondsOf(() => deployment.start())];
}
