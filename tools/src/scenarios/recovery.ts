import { cpuMicros, inParallel, memoryBytes, RestClient, timedMs } from '@thornbill/bench';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Deployment } from '../deployment.js';
import type { Row, Testbed } from './testbed.js';

const IDLE_SETTLE_MS = 20_000;
const IDLE_MS = 20_000;
/** Enough to fall in every partition. */
const WITNESSES = 60;

/** How quickly a deployment is back at work, and what it costs while there is none. */
export async function* recovery({ deployment }: Testbed): AsyncGenerator<Row> {
  await sleep(IDLE_SETTLE_MS);
  const idle = deployment.running().map(({ app, pid }) => ({ app, pid, before: cpuMicros([pid]) }));
  await sleep(IDLE_MS);
  for (const { app, pid, before } of idle) {
    yield [
      `Idle ${app}`,
      `${((cpuMicros([pid]) - before) / IDLE_MS / 10).toFixed(1)}% of a core, ${Math.round(memoryBytes([pid]) / 1e6)} MB`,
    ];
  }

  const roundTrip = deployment.shape === 'cluster' ? await witnesses(deployment) : undefined;
  for (const signal of ['SIGTERM', 'SIGKILL'] as const) {
    if (roundTrip === undefined) {
      await deployment.running()[0]?.stop(signal);
      yield [`Ready after ${signal}`, await timed(() => deployment.start())];
      continue;
    }
    await deployment.start(['tb-rule-engine']);
    await roundTrip();
    const stopped = deployment.running('tb-rule-engine')[0]?.stop(signal);
    // Sent once the old owner has gone, or it might be the one that stored them.
    const handOver = async (): Promise<void> => {
      await stopped;
      await roundTrip();
    };
    yield [`Storing after ${signal}`, await timed(handOver)];
  }
}

/** Gives a function that sends a reading for each of many devices, and waits until all are stored. */
async function witnesses({ endpoints }: Deployment): Promise<() => Promise<unknown>> {
  const rest = await RestClient.login(
    endpoints.restUrl,
    'tenant@thornbill.local',
    endpoints.password,
  );
  const transport = new RestClient(endpoints.httpUrl);
  const devices = await inParallel([...Array(WITNESSES).keys()], 4, async (index) => {
    const token = `witness-${index}`;
    return {
      token,
      id: (
        await rest.post<{ id: { id: string } }>(`/api/device?accessToken=${token}`, { name: token })
      ).id.id,
    };
  });
  let round = 0;
  return async () => {
    const n = String(++round);
    await Promise.all(
      devices.map(({ token }) => transport.post(`/api/v1/${token}/telemetry`, { n })),
    );
    return inParallel(devices, 4, async ({ id }) => {
      const path = `/api/plugins/telemetry/DEVICE/${id}/values/timeseries?keys=n`;
      while ((await rest.get<{ n: [{ value: string }] }>(path)).n[0].value !== n) await sleep(25);
    });
  };
}

async function timed(work: () => Promise<unknown>): Promise<string> {
  return `${((await timedMs(1, 1, work)) / 1000).toFixed(1)} s`;
}
