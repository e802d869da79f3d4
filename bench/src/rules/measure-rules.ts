import { once } from 'node:events';
import { type AddressInfo, createServer, type Socket } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { drive } from '../drive.js';
import { drained } from '../ingest.js';
import { cpuMicros } from '../process-usage.js';
import { RestClient } from '../rest-client.js';
import { BenchTenant } from './bench-tenant.js';
import {
  ATTRIBUTES,
  filterAndTransform,
  hostileVariants,
  type Variant,
  VARIANTS,
} from './chains.js';
import { storageLatencies } from './storage-latency.js';

export interface RulesOptions {
  readonly restUrl: string;
  readonly mqttUrl: string;
  /** The system administrator's. */
  readonly password: string;
  readonly devices: number;
  /** Of each measurement. */
  readonly seconds: number;
  /** Every process that works on a message, the database's too. */
  readonly pids: readonly number[];
}

type Row = readonly [label: string, value: string];

/** The chains take turns, so that a drift of the machine or the database falls on all alike. */
const ROUNDS = 3;
const WARM_UP_SECONDS = 0.7;
const VICTIM = { devices: 20, rate: 100 };
/** Enough devices to be on every partition, and enough messages to fill the tenant's share of each. */
const HOSTILE = { devices: 100, rate: 2000 };

/** With `only`, it measures just the costs of the chains whose names match. */
export async function* measureRules(options: RulesOptions, only?: RegExp): AsyncGenerator<Row> {
  const sysadmin = await logInAsSysadmin(options);
  const variants = VARIANTS.filter(({ name }, index) => index === 0 || (only?.test(name) ?? true));
  yield* costs(sysadmin, variants, options);
  if (!only) yield* isolation(sysadmin, options);
}

export function logInAsSysadmin({ restUrl, password }: RulesOptions): Promise<RestClient> {
  return RestClient.login(restUrl, 'sysadmin@thornbill.local', password);
}

async function* costs(
  sysadmin: RestClient,
  variants: readonly Variant[],
  options: RulesOptions,
): AsyncGenerator<Row> {
  const tenant = await BenchTenant.create(sysadmin, options.mqttUrl, options.devices);
  await tenant.setServerAttributes(ATTRIBUTES);
  const rounds: number[][] = [];
  // The first round only warms the compiler up.
  for (const seconds of [0.1, ...Array<number>(ROUNDS).fill(options.seconds)]) {
    const round: number[] = [];
    for (const variant of variants)
      round.push(await microsPerMessage(sysadmin, tenant, variant, { ...options, seconds }));
    rounds.push(round);
  }
  tenant.close();
  const { totalElements } = await tenant.rest.get<{ totalElements: number }>(
    '/api/deadLetters?pageSize=1&page=0',
  );
  if (totalElements > 0) throw new Error(`${totalElements} messages failed`);
  for (const [index, { name }] of variants.entries()) {
    const sorted = (of: (round: number[]) => number): number[] =>
      rounds
        .slice(1)
        .map(of)
        .sort((a, b) => a - b);
    const micros = sorted((round) => round[index] ?? NaN)[(ROUNDS - 1) / 2] ?? NaN;
    const [least, median, most] = sorted((round) => (round[index] ?? NaN) / (round[0] ?? NaN)).map(
      (ratio) => ratio.toFixed(2),
    );
    yield [name, `${micros.toFixed(1)} µs of CPU a message, ${median}× (${least} to ${most})`];
  }
}

export async function microsPerMessage(
  sysadmin: RestClient,
  tenant: BenchTenant,
  { name, steps = [], alarms = [], field, followsAlarms }: Variant,
  { seconds, pids }: RulesOptions,
): Promise<number> {
  const store = async (duration: number): Promise<number> => {
    const { latencies, finishers } = await drive(tenant.devices, duration, undefined);
    await drained(tenant.rest, finishers);
    await committed(sysadmin);
    return latencies.count;
  };
  await tenant.useSteps(steps, followsAlarms);
  await tenant.useAlarmRules(alarms);
  await tenant.useField(name, field);
  await store(WARM_UP_SECONDS);
  const before = cpuMicros(pids);
  const count = await store(seconds);
  return (cpuMicros(pids) - before) / count;
}

/** Fields and alarm rules are still at work when a reading can be read back. */
export async function committed(sysadmin: RestClient): Promise<void> {
  for (;;) {
    const { partitions } = await sysadmin.get<{ partitions: { lag: number | null }[] }>(
      '/api/cluster',
    );
    if (partitions.every(({ lag }) => lag === 0)) return;
    await sleep(150);
  }
}

async function* isolation(
  sysadmin: RestClient,
  { mqttUrl, seconds }: RulesOptions,
): AsyncGenerator<Row> {
  const sockets: Socket[] = [];
  const hanging = createServer((socket) => sockets.push(socket.on('error', () => undefined)));
  await once(hanging.listen(0, '127.0.0.1'), 'listening');
  const victim = await BenchTenant.create(sysadmin, mqttUrl, VICTIM.devices);
  const duration = 2 * seconds;
  const measure = async (label: string): Promise<Row> => {
    const latencies = await storageLatencies(victim, duration, VICTIM.rate);
    const ms = (percentile: number): string => (latencies.percentile(percentile) / 1000).toFixed(0);
    return [
      label,
      `stored after p50 ${ms(50)} ms, p99 ${ms(99)} ms, max ${ms(100)} ms; all ${latencies.count}`,
    ];
  };
  try {
    await victim.useSteps(filterAndTransform('JS'));
    await storageLatencies(victim, WARM_UP_SECONDS, VICTIM.rate);
    yield await measure('A JavaScript tenant alone');
    const { port } = hanging.address() as AddressInfo;
    for (const { name, steps = [] } of hostileVariants(`http://127.0.0.1:${port}`)) {
      const hostile = await BenchTenant.create(sysadmin, mqttUrl, HOSTILE.devices);
      await hostile.useSteps(steps);
      const [row] = await Promise.all([
        measure(`  beside ${name}`),
        drive(hostile.devices, duration, HOSTILE.rate),
      ]);
      hostile.close();
      yield row;
    }
    if (sockets.length === 0) throw new Error('The hanging endpoint was never called');
  } finally {
    victim.close();
    hanging.close();
    for (const socket of sockets) socket.destroy();
  }
}
