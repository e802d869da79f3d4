import { eventually } from '@thornbill/runtime/testing/waiting';
import { succeed } from '../harness/commands.js';
import { ownDeployment, readiness, tenantOf } from '../harness/own-deployment.js';
import { Traffic } from '../harness/traffic.js';

// A limit on file size needs no privilege to set, and fails writes as a full disk does.
const limitFiles = ({ pid }, bytes) => succeed('prlimit', [`--pid=${pid}`, `--fsize=${bytes}:`]);

test('on a full disk the embedded database acknowledges nothing, says so, and comes back whole', async () => {
  const deployment = await ownDeployment('embedded');
  let traffic;
  try {
    const tenant = await tenantOf(await deployment.start());
    let { mqttUrl } = deployment.endpoints;
    traffic = await Traffic.start(tenant, 10, () => mqttUrl);
    const [first] = deployment.running();
    const fillDisk = async () => {
      await traffic.flowing();
      await limitFiles(first, 4096);
      await eventually(async () =>
        expect(await readiness(first)).toEqual([503, "The database's disk is full"]),
      );
      await expect(traffic.flowing(2, 500)).rejects.toThrow();
    };

    await fillDisk();
    expect(first.output).toContain('disk is full');
    await limitFiles(first, 'unlimited');
    await traffic.storing(() => tenant);
    expect(await readiness(first)).toEqual([200, undefined]);

    await fillDisk();
    await first.stop('SIGKILL');
    ({ mqttUrl } = (await deployment.start()).endpoints);
    await traffic.flowing();
    await traffic.stop();
    await traffic.verify(tenant.at(deployment.endpoints.restUrl));
  } finally {
    await deployment.destroy();
    await traffic?.stop();
  }
}, 120_000);
