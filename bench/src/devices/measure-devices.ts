import { retry } from '@thornbill/runtime';
import { createHistogram } from 'node:perf_hooks';
import { setTimeout as sleep } from 'node:timers/promises';
import { inParallel } from '../in-parallel.js';
import { cpuMicros, memoryBytes } from '../process-usage.js';
import { RestClient } from '../rest-client.js';
import { Sensor } from '../sensor.js';
import { coapSender, connectMqtt, httpSender, type Send } from './clients.js';
import { createFleet, type Member } from './fleet.js';

export interface DevicesOptions {
  readonly restUrl: string;
  readonly httpUrl: string;
  readonly mqttUrl: string;
  readonly coapUrl: string;
  readonly username: string;
  readonly password: string;
  /** How many connect at once. */
  readonly devices: number;
  /** For each of the four loads. */
  readonly seconds: number;
  /** Calls a second. */
  readonly rate: number;
  /** Of the services, without their servers. */
  readonly pids: readonly number[];
}

type Row = [label: string, value: string];

const RETRIES_EACH = 5;
const SENDERS = 100;
const CHILDREN = 1000;
const CHILDREN_PER_PUBLISH = 50;
/** For the work that a load leaves behind to end, so that it is charged to that load. */
const SETTLE_MS = 1500;

/** The device API beyond MQTT uploads. It uses only the public API. */
export async function* measureDevices(options: DevicesOptions): AsyncGenerator<Row> {
  const rest = await RestClient.login(options.restUrl, options.username, options.password);
  const fleet = await createFleet(rest, options.devices, SENDERS);
  const senders = fleet.slice(0, SENDERS);
  yield* connections(fleet, options);
  yield ['Two-way RPC', await calls(rest, senders, options)];
  const reading = (sensor: Sensor): string => JSON.stringify(sensor.next());
  const overHttp = senders.map(({ token }) =>
    httpSender(`${options.httpUrl}/api/v1/${token}/telemetry`),
  );
  yield ['HTTP uploads', await flatOut(overHttp, reading, 1, options)];
  const overCoap = senders.map(({ token }) => coapSender(new URL(options.coapUrl), token));
  yield ['CoAP uploads', await flatOut(overCoap, reading, 1, options)];
  yield* gateway(rest, options);
}

async function* connections(
  fleet: readonly Member[],
  { mqttUrl, pids }: DevicesOptions,
): AsyncGenerator<Row> {
  await sleep(SETTLE_MS);
  const before = memoryBytes(pids);
  for (const label of ['First connect', 'Reconnect']) {
    const startedAt = performance.now();
    // As devices do when a listen queue overflows, or the server has yet to close their old sockets.
    let retries = 0;
    const clients = await Promise.all(
      fleet.map(({ token }) =>
        retry(
          () => connectMqtt(new URL(mqttUrl), token),
          () => ++retries <= fleet.length * RETRIES_EACH,
        ),
      ),
    );
    yield [
      label,
      `${fleet.length} devices at once, all subscribed in ${secondsSince(startedAt)} s, with ${retries} retries`,
    ];
    await sleep(SETTLE_MS);
    if (label === 'First connect') {
      const kilobytes = (memoryBytes(pids) - before) / fleet.length / 1000;
      yield [
        'Idle connection',
        `${kilobytes.toFixed(1)} KB each, with its actor and the garbage of connecting`,
      ];
    }
    for (const client of clients) client.close();
  }
  await sleep(SETTLE_MS);
}

/** Calls start on time whether or not earlier ones have ended, and are timed from when they were due. */
async function calls(
  rest: RestClient,
  devices: readonly Member[],
  { mqttUrl, restUrl, seconds, rate }: DevicesOptions,
): Promise<string> {
  const clients = await Promise.all(
    devices.map(({ token }) => connectMqtt(new URL(mqttUrl), token)),
  );
  const headers = { 'x-authorization': `Bearer ${rest.token ?? ''}` };
  const callers = devices.map(({ id }) => httpSender(`${restUrl}/api/rpc/twoway/${id}`, headers));
  const body = '{"method":"ping","params":{}}';
  await inParallel(Array.from({ length: 20 }, () => callers).flat(), 10, (call) => call(body));

  const latencies = createHistogram();
  const pending: Promise<void>[] = [];
  let failures = 0;
  const startedAt = performance.now();
  for (let index = 0; index < rate * seconds; index++) {
    const dueAt = startedAt + (index * 1000) / rate;
    if (dueAt > performance.now()) await sleep(dueAt - performance.now());
    const call = callers[index % callers.length] as Send;
    const record = (): void =>
      latencies.record(Math.max(1, Math.round((performance.now() - dueAt) * 1000)));
    pending.push(
      call(body).then(record, () => {
        failures++;
      }),
    );
  }
  await Promise.all(pending);
  for (const client of clients) client.close();
  const [p50, p99] = [50, 99].map((rank) => (latencies.percentile(rank) / 1000).toFixed(1)) as [
    string,
    string,
  ];
  return `${rate} a second: p50 ${p50} ms, p99 ${p99} ms, ${failures} failed`;
}

async function* gateway(rest: RestClient, options: DevicesOptions): AsyncGenerator<Row> {
  const token = crypto.randomUUID();
  await rest.post(`/api/device?accessToken=${token}`, {
    name: token,
    additionalInfo: { gateway: true },
  });
  const client = await connectMqtt(new URL(options.mqttUrl), token);
  const names = Array.from({ length: CHILDREN }, (_, index) => `${token.slice(0, 8)}-${index}`);
  const startedAt = performance.now();
  await Promise.all(
    names.map((device) => client.publish('v1/gateway/connect', JSON.stringify({ device }))),
  );
  yield ['Gateway connect', `${CHILDREN} new children in ${secondsSince(startedAt)} s`];

  const lanes = Array.from({ length: CHILDREN / CHILDREN_PER_PUBLISH }, (_, lane): Send => {
    const own = names.slice(lane * CHILDREN_PER_PUBLISH, (lane + 1) * CHILDREN_PER_PUBLISH);
    return (reading) =>
      client.publish(
        'v1/gateway/telemetry',
        `{${own.map((name) => `"${name}":[${reading}]`).join()}}`,
      );
  });
  yield [
    'Gateway uploads',
    await flatOut(lanes, (sensor) => JSON.stringify(sensor.next()), CHILDREN_PER_PUBLISH, options),
  ];
  client.close();
}

async function flatOut(
  senders: readonly Send[],
  payloadOf: (sensor: Sensor) => string,
  messagesEach: number,
  { seconds, pids }: DevicesOptions,
): Promise<string> {
  const run = async (ms: number): Promise<number> => {
    const endsAt = performance.now() + ms;
    let count = 0;
    await Promise.all(
      senders.map(async (send) => {
        for (const sensor = new Sensor(); performance.now() < endsAt; count += messagesEach)
          await send(payloadOf(sensor));
      }),
    );
    await sleep(SETTLE_MS);
    return count;
  };
  await run(1000);
  const before = cpuMicros(pids);
  const count = await run(seconds * 1000);
  return `${Math.round(count / seconds)} acknowledged a second, ${Math.round((cpuMicros(pids) - before) / count)} µs of the services' CPU each`;
}

function secondsSince(startedAt: number): string {
  return ((performance.now() - startedAt) / 1000).toFixed(1);
}
