import { mkdir, mkdtemp, readFile, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { isDataFault, isOutage } from '../errors.js';
import { checkFence, claimFence, isFencedOut } from '../fence.js';
import { openTestDatabase } from '../testing/test-database.js';
import { newDataDir } from '../testing/data-dir.js';
import { lockDirectory } from './directory-lock.js';
import { POSTGRES_VERSION } from './embedded-server.js';
import { maintain } from './maintenance.js';

let context, database;
beforeAll(async () => {
  context = await openTestDatabase();
  database = context.database;
}, 60_000);
afterAll(() => context.close());

const errorOf = (work) =>
  work.then(
    () => 'no error',
    (error) => error,
  );

test.each([
  ['a short', 'x'],
  ['a very long', 'x'.repeat(150)],
])('a folder with %s path has one holder at a time', async (_, name) => {
  const parent = await mkdtemp(join(tmpdir(), 'lock-'));
  const folder = join(parent, name);
  await mkdir(folder);
  const release = await lockDirectory(folder);
  await expect(lockDirectory(folder)).rejects.toThrow('Another Thornbill is using');
  await release();
  await (
    await lockDirectory(folder)
  )();
  await rm(parent, { recursive: true });
});

test("a transaction's rollback takes no statement of another caller with it", async () => {
  await database.query('CREATE TABLE kept (n int)');
  let outside;
  const failing = database.transaction(async (transaction) => {
    await transaction.query('INSERT INTO kept VALUES (1)');
    outside = database.query('INSERT INTO kept VALUES (2)');
    await transaction.query('SELECT 1 / 0');
  });
  expect(isDataFault(await errorOf(failing))).toBe(true);
  await outside;
  expect(await database.query('SELECT n FROM kept')).toEqual([{ n: 2 }]);
});

test('after an outage the connection is replaced, and named statements work again', async () => {
  const named = { name: 'twice', text: 'SELECT $1::bigint AS n' };
  await database.query(named, [1]);
  const full = database.query(`DO $$ BEGIN RAISE 'disk full' USING ERRCODE = '53100'; END $$`);
  expect(isOutage(await errorOf(full))).toBe(true);
  expect(await database.query(named, [2])).toEqual([{ n: 2 }]);
});

test('thousands of failed statements leave it working', async () => {
  for (let attempt = 0; attempt < 3000; attempt++)
    await errorOf(database.query('SELECT 1 / $1::int', [0]));
  expect(await database.query('SELECT 1 AS n')).toEqual([{ n: 1 }]);
});

test('a folder of another PostgreSQL version is refused', async () => {
  const dataDir = await newDataDir();
  const file = join(dataDir, 'postgres/PG_VERSION');
  expect(await readFile(file, 'utf8')).toBe(`${POSTGRES_VERSION}\n`);
  await writeFile(file, '17\n');
  await expect(openTestDatabase([], dataDir)).rejects.toThrow(
    `is of PostgreSQL 17, and this Thornbill embeds PostgreSQL ${POSTGRES_VERSION}`,
  );
  await rm(dataDir, { recursive: true });
});

test('a PANIC stops the process, and nothing is answered as if it had worked', async () => {
  const dataDir = await newDataDir();
  const own = await openTestDatabase([], dataDir);
  const failure = new Promise((resolve) => own.lifecycle.failed.on(resolve));
  // A checkpoint that cannot write this file panics.
  await rm(join(dataDir, 'postgres/global/pg_control'));
  expect(await errorOf(own.database.query('CHECKPOINT'))).toBeInstanceOf(Error);
  expect(await failure).toMatchObject({ message: 'The embedded database stopped' });
  await own.close();
  await rm(dataDir, { recursive: true });
});

test('a statement that nests too deeply fails alone', async () => {
  expect(isDataFault(await errorOf(database.query(`SELECT ${'1 + '.repeat(50_000)}1`)))).toBe(true);
  expect(await database.query('SELECT 1 AS n')).toEqual([{ n: 1 }]);
});

test('a newer claim fences out the older one', async () => {
  const [older, newer] = [await claimFence(database, 'p'), await claimFence(database, 'p')];
  await checkFence(database, newer);
  expect(isFencedOut(await errorOf(checkFence(database, older)))).toBe(true);
});

test('maintenance lets a table that churns reuse its space, and ends with a checkpoint', async () => {
  await database.query('CREATE TABLE churn (filler text)');
  const sizes = [];
  for (let round = 0; round < 3; round++) {
    await database.query(
      `INSERT INTO churn SELECT repeat('x', 1000) FROM generate_series(1, 3000)`,
    );
    sizes.push((await database.query(`SELECT pg_relation_size('churn') AS size`))[0].size);
    await database.query('DELETE FROM churn');
    await maintain(database);
  }
  expect(sizes[2]).toBeLessThan(sizes[0] * 1.1);
  const [{ bytes }] = await database.query(
    'SELECT (pg_current_wal_lsn() - redo_lsn)::bigint AS bytes FROM pg_control_checkpoint()',
  );
  expect(bytes).toBeLessThan(100_000);
});
