import { eventually } from '@thornbill/runtime/testing/waiting';
import { ownServer, portAboveShared, silenceableProxy } from '@thornbill/runtime/testing/servers';
import { withClient } from '@thornbill/tools';
import { renameSync, rmSync, writeFileSync } from 'node:fs';
import { succeed } from '../harness/commands.js';
import { ownDeployment, readiness, tenantOf } from '../harness/own-deployment.js';

const PORT = portAboveShared(20);
const SERVER_URL = `postgres://postgres@127.0.0.1:${PORT}/postgres`;
const server = ownServer('postgres', PORT);
const [data, copy] = [`${server.folder}/postgres/data`, `${server.folder}/postgres/copy`];
const onServer = (sql) => withClient(SERVER_URL, (client) => client.query(sql));

beforeAll(() => server.run('start'), 60_000);
afterAll(() => server.destroy());

async function takeBaseBackup() {
  await succeed('pg_basebackup', ['-d', SERVER_URL, '-D', copy, '-c', 'fast', '--no-sync']);
  await succeed('chown', ['-R', `--reference=${data}`, copy]);
}

/** The base backup takes the primary's address. */
async function replacePrimary({ asStandby }) {
  await server.run('stop');
  rmSync(data, { recursive: true });
  renameSync(copy, data);
  if (asStandby) writeFileSync(`${data}/standby.signal`, '');
  await server.run('start');
}

const upload = (deployment, { token }, values) =>
  fetch(`${deployment.endpoints.httpUrl}/api/v1/${token}/telemetry`, {
    method: 'POST',
    body: JSON.stringify(values),
  }).then(({ status }) => status);

const isReady = (service, expected) =>
  eventually(async () => expect((await readiness(service))[0] === 200).toBe(expected), 30_000);

describe('a monolith', () => {
  let deployment, proxy, tenant;
  const monolith = () => deployment.running()[0];
  const stores = async (device, values, expected = values) => {
    expect(await upload(deployment, device, values)).toBe(200);
    const reader = tenant.at(deployment.endpoints.restUrl);
    await eventually(async () => expect(await reader.latest(device.id)).toEqual(expected));
  };
  const newDevice = () => tenant.at(deployment.endpoints.restUrl).newDevice();

  beforeAll(async () => {
    proxy = await silenceableProxy(PORT);
    deployment = await ownDeployment('postgres', {
      DATABASE_URL: SERVER_URL.replace(`${PORT}`, `${proxy.port}`),
    });
    tenant = await tenantOf(await deployment.start());
  }, 60_000);
  afterAll(async () => {
    await deployment.destroy();
    proxy.close();
  });

  test.each([
    ['a standby that lagged is promoted', true, 'has failed over'],
    ['a backup is restored on the same timeline', false, 'has gone back in time'],
  ])(
    'starts again, and stores each key under its own name, when %s',
    async (_, asStandby, reason) => {
      const [old, device] = [monolith(), await newDevice()];
      const [lost, fresh] = [`lost ${reason}`, `fresh ${reason}`];
      await takeBaseBackup();
      await stores(device, { [lost]: 1 });

      await replacePrimary({ asStandby });
      const unanswered = upload(deployment, device, { [lost]: 2 }).catch(() => 'not acknowledged');
      if (asStandby) {
        await eventually(() => expect(old.output).toContain('Waiting for the database'));
        await isReady(old, false);
        await onServer('SELECT pg_promote()');
      }
      expect(await old.exited).toBe(1);
      expect(old.output).toContain(reason);
      expect(await unanswered).toBe('not acknowledged');

      await deployment.start();
      await stores(device, { [fresh]: 3 });
      await stores(device, { [lost]: 4 }, { [fresh]: 3, [lost]: 4 });
    },
    90_000,
  );

  test('goes on when the server crashes and recovers all that it had', async () => {
    const [same, device] = [monolith(), await newDevice()];
    await server.signal('SIGQUIT');
    await isReady(same, false);
    await server.run('restart');
    await stores(device, { afterCrash: 1 });
    await isReady(same, true);
  }, 60_000);

  test('is not ready while the server is silent, and then replaces its dead connections', async () => {
    const [same, device] = [monolith(), await newDevice()];
    await stores(device, { n: 1 });
    proxy.silence(true);
    const stored = stores(device, { n: 2 });
    await isReady(same, false);
    proxy.silence(false);
    await stored;
    await isReady(same, true);
  }, 90_000);
});

test("a cluster's transport forgets a device that a failover took away", async () => {
  const deployment = await ownDeployment('cluster', {
    DATABASE_URL: SERVER_URL,
    ZOOKEEPER_SESSION_TIMEOUT_MS: '3000',
  });
  try {
    const tenant = await tenantOf(await deployment.start(['tb-core', 'transport-http']));
    await takeBaseBackup();
    const device = await tenant.newDevice();
    expect(await upload(deployment, device, { n: 1 })).toBe(200);

    const [core] = deployment.running('tb-core');
    await replacePrimary({ asStandby: true });
    await onServer('SELECT pg_promote()');
    expect(await core.exited).toBe(1);
    await deployment.launch('tb-core', { TB_SERVICE_ID: 'next' }).ready;
    await eventually(async () => expect(await upload(deployment, device, { n: 2 })).toBe(401));
  } finally {
    await deployment.destroy();
  }
}, 120_000);
