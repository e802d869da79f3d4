import { existsSync, mkdtempSync, readdirSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { thornbill } from '../harness/commands.js';
import { ownDeployment, tenantOf } from '../harness/own-deployment.js';
import { Traffic } from '../harness/traffic.js';

const folder = mkdtempSync(join(tmpdir(), 'thornbill-'));
afterAll(() => rmSync(folder, { recursive: true }));

test('a backup taken under load holds all that was acknowledged before it, and the server goes on', async () => {
  const deployment = await (await ownDeployment('embedded')).start();
  const backup = join(folder, 'nightly', 'first');
  let traffic;
  try {
    const tenant = await tenantOf(deployment);
    const { mqttUrl } = deployment.endpoints;
    traffic = await Traffic.start(tenant, 4, () => mqttUrl, 10);
    await traffic.flowing(20);
    const before = structuredClone(traffic.devices);

    const { output } = await thornbill(['backup', backup], deployment.environment);
    expect(output).toContain('the database and its secret key');
    await traffic.flowing();
    await traffic.stop();
    expect(deployment.logged('error')).toEqual([]);
    await deployment.running()[0].stop('SIGKILL');

    const restored = await deployment.launch('thornbill', { THORNBILL_DATA_DIR: backup }).ready;
    await traffic.verify(tenant.at(restored.url('http')), before);
  } finally {
    await deployment.destroy();
    await traffic?.stop();
  }
}, 120_000);

test('a folder without a database is refused, and none is made in it', async () => {
  const empty = mkdtempSync(join(folder, 'empty-'));
  const { code, output } = await thornbill(['backup', `${empty}.copy`], {
    THORNBILL_DATA_DIR: empty,
  });
  expect([code, output]).toEqual([1, expect.stringContaining('There is no database in')]);
  expect([readdirSync(empty), existsSync(`${empty}.copy`)]).toEqual([[], false]);
});
