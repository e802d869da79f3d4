import { moveDatabase } from '@thornbill/database';
import { openTestDatabase } from '@thornbill/database/testing';
import { serverVariable } from '@thornbill/runtime/testing/servers';
import { createDatabase, withClient } from '@thornbill/tools';
import { existsSync, mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { succeed, thornbill } from '../harness/commands.js';
import { ownDeployment, refusal, tenantOf } from '../harness/own-deployment.js';
import { Traffic } from '../harness/traffic.js';
import { KeyClient } from '../harness/users.js';

const folder = mkdtempSync(join(tmpdir(), 'thornbill-'));
const cleanUps = [];
afterAll(async () => {
  for (const cleanUp of cleanUps) await cleanUp();
  rmSync(folder, { recursive: true });
});

async function emptyDatabase() {
  const database = await createDatabase(serverVariable('DATABASE_URL'));
  cleanUps.push(database.drop);
  return database.url;
}

const query = (url, sql) => withClient(url, async (client) => (await client.query(sql)).rows);

/** As pg_dump sees it, a statement each. */
async function schemaOf(url) {
  const dump = await succeed('pg_dump', ['--schema-only', '--no-owner', url]);
  return dump
    .replace(/^(--|\\).*$/gm, '')
    .split(/;\n\n/)
    .map((statement) => statement.trim());
}

/** What no migration lists, and values that a careless copy would change. */
const MADE_AT_RUN_TIME = `
  CREATE TABLE "Odd parent" (n int GENERATED ALWAYS AS IDENTITY, part int, gone int, bytes bytea, note text, doc json,
    ratio float8, at timestamptz, list text[], PRIMARY KEY (part, n)) PARTITION BY LIST (part);
  ALTER TABLE "Odd parent" DROP gone;
  CREATE INDEX ON "Odd parent" (note);
  CREATE TABLE odd_1 PARTITION OF "Odd parent" FOR VALUES IN (1) WITH (fillfactor = 90, toast.autovacuum_enabled = false);
  CREATE TABLE odd_2 PARTITION OF "Odd parent" DEFAULT;
  CREATE INDEX odd_own ON odd_2 (ratio);
  CREATE SEQUENCE odd_unused; ALTER SEQUENCE odd_unused RESTART WITH 70;
  INSERT INTO "Odd parent" (part, bytes, note, doc, ratio, at, list) VALUES
    (1, '\\x00ff5c22', E'a,"b"\\\\ (c)\\n\\té🐦', '{"n": 9007199254740993,  "n": 25.0}', 0.1::float8 + 0.2, now(), '{NULL,"NULL",""}'),
    (1, '', '', 'null', 'NaN', 'infinity', '{}'), (1, NULL, NULL, NULL, NULL, NULL, NULL)`;
const MANY_AND_LARGE = `
  INSERT INTO "Odd parent" (part) SELECT 2 FROM generate_series(1, 12000);
  INSERT INTO "Odd parent" (part, bytes) SELECT 1, convert_to(repeat('x', 5000000), 'UTF8') FROM generate_series(1, 2)`;
const JOURNAL = 'SELECT topic, records FROM queue_journal ORDER BY topic, end_offset';
const ODD_VALUES = `SELECT n, md5(bytes), note, doc::text, ratio, extract(epoch FROM at)::text, list FROM odd_1 ORDER BY n`;

describe('an embedded database that was killed under load', () => {
  let deployment, tenant, traffic, dataDir, target, oddValues, secretKey;
  const move = (url) =>
    thornbill(['move-database'], { THORNBILL_DATA_DIR: dataDir, DATABASE_URL: url });
  const onSource = async (use) => {
    const { database, close } = await openTestDatabase([], dataDir);
    return use(database).finally(close);
  };
  const startOn = (DATABASE_URL) =>
    deployment.launch('thornbill', {
      DATABASE_URL,
      THORNBILL_DATA_DIR: folder,
      THORNBILL_SECRET_KEY: secretKey,
    }).ready;

  beforeAll(async () => {
    deployment = await (await ownDeployment('embedded')).start();
    cleanUps.push(() => deployment.destroy());
    dataDir = deployment.environment.THORNBILL_DATA_DIR;
    secretKey = readFileSync(join(dataDir, 'secret-key'), 'utf8').trim();
    [tenant, target] = [await tenantOf(deployment), await emptyDatabase()];
  }, 90_000);

  test('is not moved while it is in use', async () => {
    expect((await move(target)).output).toContain('Another Thornbill is using');
  });

  test('moves whole, with what was only in its journal', async () => {
    const { mqttUrl } = deployment.endpoints;
    traffic = await Traffic.start(tenant, 10, () => mqttUrl);
    await traffic.flowing(30);
    await deployment.running()[0].stop('SIGKILL');
    await traffic.stop();
    const journal = await onSource(async (database) => {
      await database.query(`${MADE_AT_RUN_TIME}; ${MANY_AND_LARGE}`);
      oddValues = await database.query(ODD_VALUES);
      return database.query(JOURNAL);
    });

    const { code, output } = await move(target);
    expect([code, output]).toEqual([0, expect.stringContaining(' 12000  odd_2\n')]);
    expect(await query(target, JOURNAL)).toEqual(journal);
    expect(output.includes('still queued')).toBe(journal.length > 0);
    const moved = await startOn(target);
    await traffic.verify(tenant.at(moved.url('http')));
    await tenant.at(moved.url('http')).newDevice();
    expect(await moved.stop()).toBe(0);
    expect(deployment.logged('error')).toEqual([]);
  }, 120_000);

  test('is then refused by the start and by each command, until its mark is deleted', async () => {
    const mark = join(dataDir, 'MOVED');
    const outputs = [await refusal(deployment, 'thornbill')];
    for (const command of [['backup', join(folder, 'stale')], ['migrate']])
      outputs.push((await thornbill(command, deployment.environment)).output);
    for (const output of outputs) {
      expect(output).toContain(`moved to ${new URL(target).host}${new URL(target).pathname} at`);
      expect(output).toContain(`delete ${mark}`);
    }
    rmSync(mark);
    expect(await onSource((database) => database.query(ODD_VALUES))).toEqual(oddValues);
  }, 60_000);

  test('moves into a database that has pg_trgm in another schema', async () => {
    const hosted = await emptyDatabase();
    await query(hosted, 'CREATE SCHEMA extensions; CREATE EXTENSION pg_trgm SCHEMA extensions');
    await onSource((database) =>
      moveDatabase(
        database,
        hosted,
        () => undefined,
        () => undefined,
      ),
    );

    expect(
      await query(hosted, `SELECT FROM pg_indexes WHERE indexdef ~ 'extensions.gin_trgm_ops'`),
    ).not.toEqual([]);
  }, 60_000);

  test('keeps its values and sequences', async () => {
    expect(await query(target, ODD_VALUES)).toEqual(oddValues);
    expect(
      await query(
        target,
        `INSERT INTO "Odd parent" (part) VALUES (3) RETURNING n, nextval('odd_unused')::int AS unused`,
      ),
    ).toEqual([{ n: 12_006, unused: 70 }]);
  });

  test('gets the schema that the same statements make on the server', async () => {
    const migrated = await emptyDatabase();
    expect((await thornbill(['migrate'], { DATABASE_URL: migrated })).code).toBe(0);
    await query(migrated, MADE_AT_RUN_TIME);
    const moved = await schemaOf(target);
    expect((await schemaOf(migrated)).filter((each) => !moved.includes(each))).toEqual([]);
  });

  test('is not moved into a database that has tables', async () => {
    expect(await move(target)).toMatchObject({
      code: 1,
      output: 'The database of DATABASE_URL has tables. Move into a new, empty one.\n',
    });
  });

  test('leaves nothing behind on a server that refuses a step', async () => {
    const url = await emptyDatabase();
    await query(url, 'CREATE VIEW odd_own AS SELECT 1');
    expect((await move(url)).output).toContain('Nothing was moved: relation "odd_own"');
    expect(await query(url, `SELECT FROM pg_tables WHERE schemaname = 'public'`)).toEqual([]);
    expect(existsSync(join(dataDir, 'MOVED'))).toBe(false);
  }, 60_000);

  test('is backed up while stopped, but never over another backup', async () => {
    const backUp = () => thornbill(['backup', join(folder, 'cold')], deployment.environment);
    expect((await backUp()).code).toBe(0);
    expect((await backUp()).output).toContain('exists. Name a new folder');
    const { database, close } = await openTestDatabase([], join(folder, 'cold'));
    expect(await database.query(ODD_VALUES).finally(close)).toEqual(oddValues);
  }, 60_000);

  test('is not moved in part, if it holds a kind of object that the move does not know', async () => {
    await onSource((database) => database.query(`CREATE TYPE mood AS ENUM ('calm')`));
    expect((await move(await emptyDatabase())).output).toContain('cannot be moved: type mood');
  });
});

test("the manual's pg_dump and pg_restore, under load, bring back all that was acknowledged", async () => {
  const manual = readFileSync('docs/operating/backup.md', 'utf8');
  const [dump, restore] = ['pg_dump', 'pg_restore'].map(
    (program) => (url) =>
      succeed('bash', ['-ec', new RegExp(`^${program} .*`, 'm').exec(manual)[0]], {
        cwd: folder,
        env: { ...process.env, DATABASE_URL: url },
      }),
  );
  const deployment = await (await ownDeployment('postgres')).start();
  cleanUps.push(() => deployment.destroy());
  const tenant = await tenantOf(deployment);
  const { mqttUrl } = deployment.endpoints;
  const traffic = await Traffic.start(tenant, 10, () => mqttUrl, 5);
  cleanUps.push(() => traffic.stop());
  await traffic.flowing(30);
  const before = structuredClone(traffic.devices);
  await dump(deployment.environment.DATABASE_URL);
  await traffic.stop();
  await deployment.running()[0].stop('SIGKILL');

  const DATABASE_URL = await emptyDatabase();
  await restore(DATABASE_URL);
  expect(
    await refusal(deployment, 'thornbill', { DATABASE_URL, THORNBILL_DATA_DIR: folder }),
  ).toContain('This database has a secret key');
  const restored = await deployment.launch('thornbill', { DATABASE_URL }).ready;
  await traffic.verify(tenant.at(restored.url('http')), before);
  await restored.stop();
}, 120_000);

test('`rotate-key` waits for the services to stop, and then costs only the sessions', async () => {
  const deployment = await ownDeployment('postgres', { THORNBILL_SECRET_KEY: '' });
  cleanUps.push(() => deployment.destroy());
  const [running] = (await deployment.start()).running();
  expect(running.output).toContain(join(deployment.environment.THORNBILL_DATA_DIR, 'secret-key'));
  const tenant = await tenantOf(deployment);
  const { id } = await tenant.post('/api/ruleChain', { name: 'Out' });
  const nodes = [{ type: 'com.example.Odd', name: 'odd', configuration: { key: 'hunter2' } }];
  await tenant.post('/api/ruleChain/metadata', { ruleChainId: id, nodes });
  const { value } = await tenant.post('/api/apiKey', {
    userId: (await tenant.get('/api/auth/user')).id,
    description: 'Script',
    enabled: true,
  });

  const newKey = 'n'.repeat(32);
  const rotate = () =>
    thornbill(['rotate-key'], { ...deployment.environment, THORNBILL_NEW_SECRET_KEY: newKey });
  expect(await rotate()).toMatchObject({ code: 1, output: expect.stringContaining('still using') });
  await running.stop();
  expect(await rotate()).toMatchObject({ code: 0, output: expect.stringContaining('is changed') });

  const url = (await deployment.launch('thornbill', { THORNBILL_SECRET_KEY: newKey }).ready).url(
    'http',
  );
  expect((await tenant.at(url).request('GET', '/api/auth/user')).status).toBe(401);
  const stored = await new KeyClient(url, value).get(`/api/ruleChain/${id.id}/metadata`);
  expect(stored.nodes).toMatchObject(nodes);
}, 120_000);
