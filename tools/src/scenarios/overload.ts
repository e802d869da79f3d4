import { createFleet, memoryBytes, MqttDevice, withDescendants } from '@thornbill/bench';
import { setTimeout as sleep } from 'node:timers/promises';
import { type Load, type Row, TENANT, type Testbed } from './testbed.js';

const FLOODERS = 100;
const RUN_MS = 20;
const PAUSE_MS = 9 * RUN_MS;
const PERIODS = 5;

/** Devices send flat out, at QoS 0 and 1, while the database runs for a tenth of the time. */
export async function* overload(testbed: Testbed, load: Load): AsyncGenerator<Row> {
  if (process.env.DATABASE_URL !== undefined || !testbed.processes.has('postgres'))
    throw new Error(
      'This scenario pauses its own database server: use --shape postgres or cluster, without DATABASE_URL',
    );
  const mqttUrl = new URL(testbed.deployment.endpoints.mqttUrl);
  const fleet = await createFleet(await testbed.logIn(TENANT), FLOODERS, 0);
  const peaks = Array<number>(PERIODS).fill(0);

  const alongside = async (): Promise<void> => {
    const flooders = await Promise.all(
      fleet.map(({ id, token }) => MqttDevice.connect(mqttUrl, id, token)),
    );
    for (const flooder of flooders) flooder.flood();
    const startedAt = performance.now();
    const period = (): number =>
      Math.floor(((performance.now() - startedAt) * PERIODS) / (load.seconds * 1000));
    for (let at = period(); at < PERIODS; at = period()) {
      peaks[at] = Math.max(peaks[at] ?? 0, memoryBytes(testbed.servicePids));
      await throttle(testbed.processes.get('postgres') ?? []);
    }
    for (const flooder of flooders) flooder.close();
  };
  const { acknowledged, stored, seconds } = await testbed.ingest({
    ...load,
    alongside,
    settle: undefined,
  });
  yield [
    'Peak memory in each fifth',
    peaks.map((bytes) => `${Math.round(bytes / 1e6)} MB`).join(', '),
  ];
  yield [
    'Stored',
    `${stored} of ${acknowledged} acknowledged, ${Math.round(seconds - load.seconds)} s after the end`,
  ];
}

/** For a second. */
async function throttle(roots: readonly number[]): Promise<void> {
  const signal = (pids: readonly number[], name: NodeJS.Signals): void => {
    for (const pid of pids) {
      try {
        process.kill(pid, name);
      } catch {
        // A backend has ended.
      }
    }
  };
  const pids = [...withDescendants(roots).keys()];
  const resume = (): void => signal(pids, 'SIGCONT');
  process.on('exit', resume);
  for (let ms = 0; ms < 1000; ms += RUN_MS + PAUSE_MS) {
    signal(pids, 'SIGSTOP');
    await sleep(PAUSE_MS);
    resume();
    await sleep(RUN_MS);
  }
  process.off('exit', resume);
}
