import { randomUUID } from 'node:crypto';
import type pg from 'pg';
import { Sensor } from './sensor.js';

const BATCH_MESSAGES = 1000;
const COLUMNS =
  'entity uuid NOT NULL, key int NOT NULL, ts bigint NOT NULL, bool_v boolean, str_v text, long_v bigint, dbl_v double precision, json_v json';
const VALUES =
  'bool_v = excluded.bool_v, str_v = excluded.str_v, long_v = excluded.long_v, dbl_v = excluded.dbl_v, json_v = excluded.json_v';
const POINTS = `(entity, key, ts, bool_v, long_v, dbl_v)
  SELECT * FROM unnest($1::uuid[], $2::int[], $3::bigint[], $4::boolean[], $5::bigint[], $6::float8[])`;
const UPSERTS = [
  `INSERT INTO baseline_history ${POINTS} ON CONFLICT (entity, key, ts) DO UPDATE SET ${VALUES}`,
  `INSERT INTO baseline_latest ${POINTS} ON CONFLICT (entity, key) DO UPDATE SET ts = excluded.ts, ${VALUES}`,
];

export async function createBaselineTables(client: pg.Client): Promise<void> {
  await client.query(`CREATE TABLE baseline_history (${COLUMNS}, PRIMARY KEY (entity, key, ts));
                      CREATE TABLE baseline_latest (${COLUMNS}, PRIMARY KEY (entity, key))`);
}

/**
 * The database's CPU per message for storing a row per point in a history and a latest table, as
 * ThingsBoard lays them out, with the best SQL for it and no server in front. This yardstick is fixed.
 */
export async function measureBaseline(
  client: pg.Client,
  load: { readonly devices: number; readonly messages: number },
  databaseCpuMicros: () => number,
): Promise<number> {
  // A batch may touch each latest row only once.
  const devices = Array.from({ length: Math.max(load.devices, BATCH_MESSAGES) }, () => ({
    id: randomUUID(),
    sensor: new Sensor(),
  }));
  const batches = Math.ceil(load.messages / BATCH_MESSAGES);
  await createBaselineTables(client);
  const before = databaseCpuMicros();
  const firstTs = Date.now();
  for (let batch = 0; batch < batches; batch++) {
    const points = Array.from({ length: BATCH_MESSAGES }).flatMap((_, index) => {
      const { id, sensor } = devices[
        (batch * BATCH_MESSAGES + index) % devices.length
      ] as (typeof devices)[number];
      const { alert, counter, temperature } = sensor.next();
      const ts = firstTs + batch;
      return [
        [id, 1, ts, alert, null, null],
        [id, 2, ts, null, counter, null],
        [id, 3, ts, null, null, temperature],
      ];
    });
    const columns = [0, 1, 2, 3, 4, 5].map((column) => points.map((point) => point[column]));
    for (const upsert of UPSERTS) await client.query(upsert, columns);
  }
  const spent = databaseCpuMicros() - before;
  await client.query('DROP TABLE baseline_history, baseline_latest');
  return spent / (batches * BATCH_MESSAGES);
}
