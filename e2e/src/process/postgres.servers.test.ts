import { eventually } from '@thornbill/runtime/testing/waiting';
import { withClient } from '@thornbill/tools';
import { exec } from 'node:child_process';
import { promisify } from 'node:util';
import mqtt from 'mqtt';
import { metric, ownDeployment, refusal, tenantOf } from '../harness/own-deployment.js';
import { crashSuite } from './crash-suite.js';

crashSuite('postgres');

describe('a monolith on a PostgreSQL server', () => {
  let deployment, tenant, monolith;
  beforeAll(async () => {
    deployment = await (
      await ownDeployment('postgres', { THORNBILL_QUEUE_MAX_BACKLOG: '300' })
    ).start();
    [monolith] = deployment.running();
    tenant = await tenantOf(deployment);
  }, 60_000);
  afterAll(() => deployment.destroy());

  const withTableLocked = (table, use) =>
    withClient(deployment.environment.DATABASE_URL, async (client) => {
      await client.query(`BEGIN; LOCK ${table}`);
      return use(client);
    });

  test('the printed commands work when pasted into a shell', async () => {
    const lines = monolith.output
      .split('\n')
      .filter((line) => /^ {2}(mosquitto_pub|curl|coap-client|JWT=)/.test(line));
    const run = (script) =>
      promisify(exec)(script, {
        shell: 'bash',
        env: { ...process.env, PASSWORD: deployment.password },
      });
    for (const [index, send] of lines.slice(0, 3).entries()) {
      await run(
        send.replace('temperature', `key${index}`).replace('coap-client', 'coap-client-notls'),
      );
    }
    await eventually(async () => {
      expect(Object.keys(JSON.parse((await run(lines.slice(3).join('\n'))).stdout))).toEqual([
        'key0',
        'key1',
        'key2',
      ]);
    });
  });

  test('while storage stalls and connections are cut, acknowledgements stop at the bound, and then all 1,000 are stored', async () => {
    const { id, token } = await tenant.newDevice();
    const client = await mqtt.connectAsync(deployment.endpoints.mqttUrl, {
      username: token,
      reconnectPeriod: 0,
    });
    let acknowledged = 0;
    await withTableLocked('ts_head', async (locker) => {
      for (let n = 0; n < 1000; n++)
        client.publish('v1/devices/me/telemetry', `{n:${n}}`, { qos: 1 }, () => acknowledged++);
      await eventually(() => expect(acknowledged).toBeGreaterThanOrEqual(300));
      await locker.query(
        `SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE datname = current_database() AND application_name = 'thornbill'`,
      );
      await eventually(() => expect(monolith.output).toContain('Waiting for the database'));
      expect(await metric(monolith, 'thornbill_consumer_lag')).toBeLessThan(600);
      expect(acknowledged).toBeLessThan(600);
    });
    await eventually(async () =>
      expect([acknowledged, (await tenant.history(id, 'n')).length]).toEqual([1000, 1000]),
    );
    await client.endAsync();
  });

  test('a second monolith on the same database is refused', async () => {
    expect(await refusal(deployment, 'thornbill')).toContain(
      'Another Thornbill is using this database',
    );
  });

  test('a switch to Kafka is refused while the journal holds acknowledged messages', async () => {
    const { id, token } = await tenant.newDevice();
    await withTableLocked('ts_key', async () => {
      await fetch(`${deployment.endpoints.httpUrl}/api/v1/${token}/telemetry`, {
        method: 'POST',
        body: '{waiting:1}',
      });
      await monolith.stop('SIGKILL');
    });
    expect(await refusal(deployment, 'thornbill', { TB_QUEUE_TYPE: 'kafka' })).toContain(
      'still holds acknowledged messages',
    );
    const { restUrl } = (await deployment.start()).endpoints;
    await eventually(async () =>
      expect(await tenant.at(restUrl).latest(id)).toEqual({ waiting: 1 }),
    );
  });
});
