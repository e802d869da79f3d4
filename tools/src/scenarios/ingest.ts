import { cpuMicros, measureBaseline, readStat, reportRows } from '@thornbill/bench';
import { startEmbeddedServer } from '@thornbill/database/embedded';
import pg from 'pg';
import { withClient } from '../servers.js';
import type { Load, Row, Testbed } from './testbed.js';

/** The default path under load, then the baseline on the same database. */
export async function* ingest(testbed: Testbed, load: Load): AsyncGenerator<Row> {
  const { deployment, processes } = testbed;
  const { DATABASE_URL: url, THORNBILL_DATA_DIR: dataDir = '' } = deployment.environment;
  const result = await testbed.ingest(load);
  await Promise.all(deployment.running().map((service) => service.stop()));

  const same = { devices: load.devices, messages: result.stored };
  const baseline =
    url === undefined
      ? await embeddedBaseline(dataDir, same)
      : await withClient(url, async (client) => {
          // Or the baseline would pay for cleaning up after the first run.
          await client.query('VACUUM ANALYZE');
          await client.query('CHECKPOINT');
          return measureBaseline(client, same, () => cpuMicros(processes.get('postgres') ?? []));
        });
  yield* reportRows(result, baseline);
}

async function embeddedBaseline(
  dataDir: string,
  load: { devices: number; messages: number },
): Promise<number> {
  const server = await startEmbeddedServer(
    dataDir,
    { onCrash: console.error },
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
