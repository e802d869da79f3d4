import { claimDatabase, isOutage, openDatabase, sqlMigration } from '@thornbill/database';
import { newCertificate, testRuntime } from '@thornbill/runtime/testing';
import { ownServer, portAboveShared, serverVariable } from '@thornbill/runtime/testing/servers';
import { eventually } from '@thornbill/runtime/testing/waiting';
import { createDatabase, withClient } from '@thornbill/tools';
import { chmodSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

const SERVER_URL = serverVariable('DATABASE_URL');
const BASE_PORT = portAboveShared(170);
const pooler = ownServer('pgbouncer', BASE_PORT);
const trusted = newCertificate(pooler.folder, 'trusted');
const searchable = {
  entities: [],
  migrations: [
    sqlMigration(
      'CreateThings',
      `CREATE EXTENSION IF NOT EXISTS pg_trgm;
       CREATE TABLE thing (name text); CREATE INDEX ON thing USING gin (name gin_trgm_ops);`,
    ),
    sqlMigration('DropOthers', 'DROP TABLE IF EXISTS other'),
  ],
};
const lifecycles = [];
let scratch;

async function open(DATABASE_URL, schemas = []) {
  const runtime = testRuntime({ DATABASE_URL });
  lifecycles.push(runtime.lifecycle);
  const database = await openDatabase(schemas, runtime);
  return { ...runtime, database, claim: () => claimDatabase(database, runtime) };
}

const administer = (sql) => withClient(scratch.url, (client) => client.query(sql));
const pooled = (query = '') =>
  `postgres://postgres@127.0.0.1:${BASE_PORT + 5}/${scratch.name}?${query}`;

async function restartPooler(mode, { certFile, keyFile } = trusted) {
  const settings = join(pooler.folder, 'extra.ini');
  chmodSync(keyFile, 0o644);
  writeFileSync(
    settings,
    `pool_mode = ${mode}
client_tls_sslmode = allow
client_tls_cert_file = ${certFile}
client_tls_key_file = ${keyFile}
[databases]
* = host=127.0.0.1 port=${new URL(SERVER_URL).port}
`,
  );
  await pooler.run('restart', { THORNBILL_PGBOUNCER_SETTINGS: settings });
}

beforeEach(async () => {
  scratch = await createDatabase(SERVER_URL);
});
afterEach(async () => {
  for (const lifecycle of lifecycles.splice(0)) await lifecycle.stop();
  await scratch.drop();
});
afterAll(() => pooler.destroy());

describe('PgBouncer', () => {
  test('in session mode keeps the timeout of idle transactions, and the lock of a lone monolith', async () => {
    await restartPooler('session');
    const first = await open(pooled(), [searchable]);
    await first.claim();
    const timeout = { name: 'timeout', text: 'SHOW idle_in_transaction_session_timeout' };

    expect(await first.database.query(timeout)).toEqual([
      { idle_in_transaction_session_timeout: '10s' },
    ]);
    const second = await open(pooled());
    await expect(second.claim()).rejects.toThrow('Another Thornbill is using');
    await first.lifecycle.stop();
    await second.claim();
  });

  test('in transaction mode is refused', async () => {
    await restartPooler('transaction');

    await expect(open(pooled())).rejects.toThrow('pool_mode = session');
  });
});

describe('a certificate that nobody vouches for', () => {
  test('stops a start, which says what sslmode=require means', async () => {
    await restartPooler('session');

    await expect(open(pooled('sslmode=require'))).rejects.toThrow(
      /self-signed certificate.*sslmode=require.*verify-full.*sslrootcert/,
    );
  });

  test('is an outage for a running process, which waits it out', async () => {
    await restartPooler('session');
    const { database } = await open(pooled(`sslmode=verify-full&sslrootcert=${trusted.certFile}`));
    await restartPooler('session', newCertificate(pooler.folder, 'stranger'));

    for (const work of [() => database.query('SELECT'), () => database.transaction(() => 1)]) {
      await eventually(async () => {
        const error = await work().catch((failure) => failure);
        expect([error.code, isOutage(error)]).toEqual(['DEPTH_ZERO_SELF_SIGNED_CERT', true]);
      });
    }
    const waiting = database.retryDuringOutage(() => database.query('SELECT 1 AS n'));
    await restartPooler('session');
    expect(await waiting).toEqual([{ n: 1 }]);
  });
});

describe('pg_trgm', () => {
  test("is found in another schema, whose tables are not taken for Thornbill's", async () => {
    await administer(
      'CREATE SCHEMA "Add-ons"; CREATE EXTENSION pg_trgm SCHEMA "Add-ons"; CREATE TABLE "Add-ons".other ()',
    );
    const { database } = await open(scratch.url, [searchable]);

    expect(await database.query('SELECT FROM public.thing, "Add-ons".other')).toEqual([]);
  });

  test('is asked for, where the user may not create it', async () => {
    const url = Object.assign(new URL(scratch.url), { username: scratch.name });
    await administer(`CREATE USER ${scratch.name}; GRANT ALL ON SCHEMA public TO ${scratch.name}`);

    await expect(open(url.href, [searchable])).rejects.toThrow('run CREATE EXTENSION pg_trgm');
    await administer('CREATE EXTENSION pg_trgm');
    await open(url.href, [searchable]);
  });
});
