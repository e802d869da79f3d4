import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import type pg from 'pg';
import { WebSocket } from 'ws';
import { inParallel } from './in-parallel.js';
import { MqttDevice } from './mqtt-device.js';
import type { RestClient } from './rest-client.js';
import { quantileOf, timedMs } from './timed.js';

const IMPORTED = 10_000;
const SEEDED = 90_000;
const SUBSCRIBERS = 1000;
const PUSH_ROUNDS = 5;
const TEMPERATURE = { type: 'TIME_SERIES', key: 'temperature' };

// Copies of imported devices, each with the latest values of its original.
const SEED = `
  WITH copies AS (
    SELECT gen_random_uuid() AS id, device, name || ' copy ' || copy AS name
    FROM device, generate_series(1, ${SEEDED / IMPORTED}) AS copy WHERE name LIKE 'Sensor %'
  ), devices AS (
    INSERT INTO device (id, name, created_time, version, tenant_id, type, device_profile_id, device_data)
    SELECT id, name, (device).created_time, 1, (device).tenant_id, (device).type,
      (device).device_profile_id, (device).device_data FROM copies
  )
  INSERT INTO ts_latest (entity_id, tenant_id, min_ts, max_ts, page, data)
  SELECT copies.id, tenant_id, min_ts, max_ts, page, data FROM copies JOIN ts_latest ON entity_id = (device).id`;

interface Listed {
  readonly data: { id: { id: string }; name: string }[];
}

/** The tenant API with 100,000 devices. `database` is the deployment's own, for the seeding. */
export async function* measureApi(
  tenant: RestClient,
  mqttUrl: string,
  database: pg.Client,
): AsyncGenerator<[string, string]> {
  yield [`Import of ${IMPORTED} devices`, await timed(1, 1, () => importDevices(tenant))];
  await database.query(SEED);
  await database.query('VACUUM ANALYZE');

  yield* measureLookUps(tenant, (round) => `sensor ${100 + round * 7}`);

  const find = (round: number): Promise<unknown> =>
    tenant.post('/api/entitiesQuery/find', {
      ...warmerThan(15 + round),
      entityFields: [{ type: 'ENTITY_FIELD', key: 'name' }],
      latestValues: [TEMPERATURE],
      pageLink: { pageSize: 20, sortOrder: { key: TEMPERATURE, direction: 'DESC' } },
    });
  yield ['Entity query by value, median', await timed(11, 0.5, find)];
  yield [
    `Publish to push, ${SUBSCRIBERS} subscribers, p99`,
    inMs(quantileOf(await pushLatencies(tenant, mqttUrl, database), 0.99)),
  ];
}

/** On the devices of a `GatewayFleet`. */
export async function* measureFleetQueries(
  tenant: RestClient,
  prefix: string,
): AsyncGenerator<[string, string]> {
  yield* measureLookUps(tenant, (round) => `${prefix}-${round}/${round + 10}`);
  const count = (round: number): Promise<unknown> =>
    tenant.post('/api/entitiesQuery/count', warmerThan(20 + round / 10));
  yield ['A count by value, median', await timed(5, 0.5, count)];
}

async function* measureLookUps(
  tenant: RestClient,
  searched: (round: number) => string,
): AsyncGenerator<[string, string]> {
  const search = (round: number): Promise<Listed> =>
    tenant.get(
      `/api/tenant/deviceInfos?page=0&pageSize=20&sortProperty=name&textSearch=${encodeURIComponent(searched(round))}`,
    );
  yield ['Devices by text search, p95', await timed(40, 0.95, search)];
  const { data } = await search(0);
  yield [
    'Latest values, p95',
    await timed(100, 0.95, (round) =>
      tenant.get(
        `/api/plugins/telemetry/DEVICE/${data[round % data.length]?.id.id ?? ''}/values/timeseries`,
      ),
    ),
  ];
}

function warmerThan(defaultValue: number): object {
  const predicate = { type: 'NUMERIC', operation: 'GREATER', value: { defaultValue } };
  return {
    entityFilter: { type: 'entityType', entityType: 'DEVICE' },
    keyFilters: [{ key: TEMPERATURE, predicate }],
  };
}

async function importDevices(tenant: RestClient): Promise<void> {
  const rows = Array.from(
    { length: IMPORTED },
    (_, index) => `Sensor ${index},token-${index},${((index * 7919) % 4000) / 100}`,
  );
  const columns = [
    { type: 'NAME' },
    { type: 'ACCESS_TOKEN' },
    { type: 'TIMESERIES', key: 'temperature' },
  ];
  const { created } = await tenant.post<{ created: number }>('/api/device/bulk_import', {
    file: rows.join('\n'),
    mapping: { columns },
  });
  if (created !== IMPORTED) throw new Error(`Only ${created} devices were imported`);
}

/** Each subscriber has a socket and a device of its own, which publishes about once a second. */
async function pushLatencies(
  tenant: RestClient,
  mqttUrl: string,
  database: pg.Client,
): Promise<number[]> {
  const { rows } = await database.query<{ id: string; token: string }>(
    `SELECT device_id AS id, credentials_id AS token FROM device_credentials WHERE credentials_id LIKE 'token-%' LIMIT ${SUBSCRIBERS}`,
  );
  const pairs = await inParallel(rows, 50, async ({ id, token }) => {
    const socket = new WebSocket(
      `${tenant.url.replace('http', 'ws')}/api/ws?token=${tenant.token ?? ''}`,
    );
    await once(socket, 'open');
    socket.send(
      JSON.stringify({
        cmds: [{ type: 'TIMESERIES', cmdId: 1, entityType: 'DEVICE', entityId: id }],
      }),
    );
    await once(socket, 'message');
    return { socket, device: await MqttDevice.connect(new URL(mqttUrl), id, token) };
  });
  const latencies: number[] = [];
  await Promise.all(
    pairs.map(async ({ socket, device }, index) => {
      for (let round = 0; round < PUSH_ROUNDS; round++) {
        await sleep(round === 0 ? (index * 1000) / SUBSCRIBERS : 1000);
        device.publish();
        await once(socket, 'message');
        latencies.push(performance.now() - device.sentAt);
      }
    }),
  );
  for (const { socket, device } of pairs) {
    socket.terminate();
    device.close();
  }
  return latencies;
}

async function timed(...measurement: Parameters<typeof timedMs>): Promise<string> {
  return inMs(await timedMs(...measurement));
}

function inMs(ms: number): string {
  return `${ms.toFixed(1)} ms`;
}
