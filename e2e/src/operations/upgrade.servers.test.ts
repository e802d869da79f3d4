import { eventually } from '@thornbill/runtime/testing/waiting';
import { httpEndpoint } from '@thornbill/runtime/testing/servers';
import { Deployment, SHAPES, withClient } from '@thornbill/tools';
import { succeed, thornbill } from '../harness/commands.js';
import { ownDeployment, refusal, sysadminOf, tenantOf } from '../harness/own-deployment.js';
import { deadLetters, upload } from '../harness/rule-chains.js';
import { STORED_DATA } from './support/stored-data.js';

/** The release 0.1.0. */
const RELEASED_COMMIT = '1b4bc91';

let released;
beforeAll(async () => {
  const cwd = (await succeed('tools/build-release.sh', [RELEASED_COMMIT])).trim();
  released = { command: [process.execPath, 'dist/thornbill/main.js', 'start'], cwd };
}, 600_000);

describe.each(SHAPES)('what 0.1.0 stored, in the shape %s', (shape) => {
  let deployment, endpoint;
  const checks = new Map();

  beforeAll(async () => {
    let isUpgraded = false;
    endpoint = await httpEndpoint(({ url, body }) => {
      if (isUpgraded) return [200, body];
      return url === '/failing' ? [500] : undefined;
    });
    // Not from the tests' template, so that the released build makes the embedded database too.
    deployment = await Deployment.create(shape, {
      THORNBILL_OUTBOUND_ALLOW: '127.0.0.1',
      ZOOKEEPER_SESSION_TIMEOUT_MS: '4000',
    });
    const old = await deployment.launch('thornbill', {}, released).ready;
    const [first, sysadmin] = [await tenantOf(deployment), await sysadminOf(deployment)];
    const platform = {
      sysadmin,
      endpoint,
      get tenant() {
        return first.at(deployment.endpoints.restUrl);
      },
      send: (device, body, kind?) => upload(deployment.endpoints.httpUrl, device, body, kind),
      drained: () =>
        eventually(async () => {
          const { partitions } = await sysadmin.get('/api/cluster');
          expect(partitions.filter(({ lag }) => lag !== 0)).toEqual([]);
        }),
    };
    for (const stage of STORED_DATA) {
      await Promise.all(
        Object.entries(stage).map(async ([name, store]) => checks.set(name, await store(platform))),
      );
    }
    // A kill, so that the queue keeps the calls that hang.
    await old.stop('SIGKILL');
    expect(endpoint.requests.filter(({ url }) => url === '/held')).toEqual([]);
    isUpgraded = true;
    await deployment.launch('thornbill', { TB_SERVICE_ID: 'upgraded' }).ready;
  }, 180_000);

  afterAll(async () => {
    await deployment.destroy();
    await endpoint.close();
  });

  test.each(STORED_DATA.flatMap(Object.keys))('%s', (name) => checks.get(name)(), 60_000);

  test('nothing else became a dead letter, and no error was logged', async () => {
    expect(await deadLetters(await sysadminOf(deployment))).toEqual([]);
    expect(deployment.logged('error')).toEqual([]);
  });

  test('0.1.0 no longer starts', async () => {
    await deployment.running()[0].stop();
    const old = deployment.launch('thornbill', {}, released);
    await expect(old.ready).rejects.toThrow('A newer Thornbill has upgraded this database');
  }, 60_000);
});

test('the database is not migrated under a running 0.1.0, and not used after a newer release', async () => {
  const deployment = await ownDeployment('postgres');
  const { DATABASE_URL } = deployment.environment;
  try {
    const old = await deployment.launch('thornbill', {}, released).ready;
    const { code, output } = await thornbill(['migrate'], { DATABASE_URL });
    expect([code, output]).toEqual([
      1,
      expect.stringContaining('An older Thornbill is still using'),
    ]);
    await (await tenantOf(deployment)).newDevice();

    await old.stop();
    expect(await thornbill(['migrate'], { DATABASE_URL })).toMatchObject({ code: 0 });
    await withClient(DATABASE_URL, (client) =>
      client.query(`UPDATE database_format SET version = version + 1, release = '9.0.0'`),
    );
    expect(await refusal(deployment, 'thornbill')).toContain('Thornbill 9.0.0 has upgraded');
  } finally {
    await deployment.destroy();
  }
}, 120_000);
