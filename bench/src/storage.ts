import { setTimeout as sleep } from 'node:timers/promises';
import type pg from 'pg';
import { createBaselineTables } from './baseline.js';
import { createFleet, type Member } from './devices/fleet.js';
import { inParallel } from './in-parallel.js';
import { seriesPath } from './ingest.js';
import { cpuMicros } from './process-usage.js';
import type { RestClient } from './rest-client.js';
import { timedMs } from './timed.js';

export interface StorageOptions {
  readonly tenant: RestClient;
  /** The HTTP device API. */
  readonly transport: RestClient;
  readonly database: pg.Client;
  readonly devices: number;
  readonly pids: readonly number[];
  /** Compacts, and gives the bytes that time series then take. */
  settle(): Promise<number>;
}

type Row = [label: string, value: string];
type Values = Readonly<Record<string, number | boolean>>;

interface History {
  readonly startTs: number;
  readonly stepMs: number;
  readonly samples: number;
}

const DAY_MS = 86_400_000;
const STEP_MS = 10_000;
const DAY_SAMPLES = DAY_MS / STEP_MS;
const SAMPLES_PER_UPLOAD = 600;
const HOURLY = { devices: 1000, days: 10 };
const YEAR_START = Date.UTC(2025, 0, 1);
const ROUNDS = 11;

/** Disk space, backfill, charts and export. It writes and reads through the public API. */
export async function* measureStorage(options: StorageOptions): AsyncGenerator<Row> {
  yield* aDay(options);
  yield* hourlyReporters(options);
  yield* aYear(options);
}

async function* aDay(options: StorageOptions): AsyncGenerator<Row> {
  const fleet = await uploaders(options, options.devices, sensor);
  const bytes = await options.settle();
  await inParallel(fleet, 4, (each) =>
    each.upload({ startTs: YEAR_START, stepMs: STEP_MS, samples: DAY_SAMPLES }),
  );
  const points = 3 * DAY_SAMPLES * fleet.length;
  yield [
    'A day of 10 s samples',
    `${(((await options.settle()) - bytes) / points).toFixed(2)} bytes a point, over ${points} points`,
  ];
}

async function* hourlyReporters(options: StorageOptions): AsyncGenerator<Row> {
  const fleet = await uploaders(options, HOURLY.devices, sensor);
  const before = await options.settle();
  let [after, micros] = [before, 0];
  for (let day = 0; day < HOURLY.days; day++) {
    const history = { startTs: YEAR_START + day * DAY_MS, stepMs: DAY_MS / 24, samples: 24 };
    await inParallel(fleet, 16, (each) => each.upload(history));
    micros -= cpuMicros(options.pids);
    after = await options.settle();
    micros += cpuMicros(options.pids);
  }
  const messages = 24 * HOURLY.days * HOURLY.devices;
  yield [
    'Hourly reporters, compacted daily',
    `${((after - before) / (3 * messages)).toFixed(2)} bytes a point; compaction takes ${(micros / messages).toFixed(1)} µs of CPU a message`,
  ];
}

async function* aYear(options: StorageOptions): AsyncGenerator<Row> {
  const { tenant, database, pids } = options;
  const [device] = (await uploaders(options, 1, () => only('temperature', sensor()))) as [Uploader];
  const upload = (fromDay: number, days: number): Promise<void> =>
    device.upload({
      startTs: YEAR_START + fromDay * DAY_MS,
      stepMs: STEP_MS,
      samples: days * DAY_SAMPLES,
    });
  await upload(30, 335);
  await options.settle();
  const before = cpuMicros(pids);
  const backfillMs = await timedMs(1, 1, () => upload(0, 30).then(() => options.settle()));
  const micros = (cpuMicros(pids) - before) / (30 * DAY_SAMPLES);
  yield [
    'Backfill of a month of one key',
    `${(backfillMs / 1000).toFixed(1)} s, ${micros.toFixed(1)} µs of CPU a sample`,
  ];

  const [startTs, endTs] = [YEAR_START + 37 * 60_000, YEAR_START + 365 * DAY_MS];
  const query = `keys=temperature&startTs=${startTs}&endTs=${endTs}`;
  const chartMs = await timedMs(ROUNDS, 0.5, async () => {
    const { temperature } = await tenant.get<{ temperature: unknown[] }>(
      `${seriesPath(device.id)}?${query}&agg=AVG&interval=${DAY_MS}`,
    );
    if (temperature.length !== 365) throw new Error(`A year has ${temperature.length} days`);
  });
  const baselineMs = await baselineChartMs(database, device.id, startTs, endTs);
  yield [
    'Daily averages over a year',
    `${chartMs.toFixed(1)} ms; on the baseline table ${baselineMs.toFixed(0)} ms, ${(baselineMs / chartMs).toFixed(1)}× as long`,
  ];

  let lines = 0;
  const exportMs = await timedMs(1, 1, async () => {
    lines =
      (await tenant.request('GET', `${seriesPath(device.id)}/export?${query}`)).text.split('\n')
        .length - 2;
  });
  yield ['Export of that year', `${lines} rows in ${(exportMs / 1000).toFixed(1)} s`];
}

async function baselineChartMs(
  database: pg.Client,
  id: string,
  startTs: number,
  endTs: number,
): Promise<number> {
  await createBaselineTables(database);
  await database.query(
    `INSERT INTO baseline_history (entity, key, ts, dbl_v)
     SELECT $1, 1, ts, round(random() * 4000) / 100 FROM generate_series($2::bigint, $3, ${STEP_MS}) AS ts`,
    [id, YEAR_START, endTs],
  );
  await database.query('VACUUM ANALYZE baseline_history');
  return timedMs(ROUNDS, 0.5, () =>
    database.query(
      `SELECT (ts - $2) / ${DAY_MS}, avg(dbl_v) FROM baseline_history
       WHERE entity = $1 AND key = 1 AND ts >= $2 AND ts < $3 GROUP BY 1 ORDER BY 1`,
      [id, startTs, endTs],
    ),
  );
}

/** A two-decimal random walk, a counter that rises by 0 to 20, and a flag that is true 2% of the time. */
function sensor(): () => Values {
  let [hundredths, counter] = [2000, 0];
  return () => ({
    temperature: (hundredths += Math.floor(Math.random() * 51) - 25) / 100,
    counter: (counter += Math.floor(Math.random() * 21)),
    alert: Math.random() < 0.02,
  });
}

function only(key: string, next: () => Values): () => Values {
  return () => ({ [key]: next()[key] ?? 0 });
}

interface Uploader extends Member {
  /** Times are jittered by ±50 ms. Resolves once the last sample can be read back. */
  upload(history: History): Promise<void>;
}

async function uploaders(
  { tenant, transport }: StorageOptions,
  count: number,
  newSensor: () => () => Values,
): Promise<Uploader[]> {
  return (await createFleet(tenant, count, count)).map(({ id, token }) => {
    const next = newSensor();
    const upload = async ({ startTs, stepMs, samples }: History): Promise<void> => {
      let ts = startTs;
      for (let first = 0; first < samples; first += SAMPLES_PER_UPLOAD) {
        const body = Array.from(
          { length: Math.min(SAMPLES_PER_UPLOAD, samples - first) },
          (_, index) => {
            ts = startTs + (first + index) * stepMs + Math.floor(Math.random() * 101) - 50;
            return { ts, values: next() };
          },
        );
        await transport.post(`/api/v1/${token}/telemetry`, body);
      }
      const last = `${seriesPath(id)}?keys=temperature&startTs=${ts}&endTs=${ts + 1}`;
      while (!('temperature' in (await tenant.get<object>(last)))) await sleep(50);
    };
    return { id, token, upload };
  });
}
