import { openTestDatabase } from '@thornbill/database/testing';
import { StartupError } from '@thornbill/runtime';
import { readFile, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { schemasOf } from '../entities-schema.js';
import { loadSecretKey } from './secret-key.js';

let context, file, key;
beforeAll(async () => {
  context = await openTestDatabase(schemasOf([]));
  file = join(context.settings.THORNBILL_DATA_DIR, 'secret-key');
  key = await load();
}, 60_000);
afterAll(() => context.close());

const load = (settings = {}) =>
  loadSecretKey({ ...context.settings, ...settings }, context.database);

test('a generated key is private, and is the same at the next start', async () => {
  expect((await stat(file)).mode & 0o777).toBe(0o600);
  expect((await load()).derive('a')).toEqual(key.derive('a'));
  expect(key.derive('a')).not.toEqual(key.derive('b'));
});

test('the text of the file works as the setting, for a move to a cluster', async () => {
  const THORNBILL_SECRET_KEY = (await readFile(file, 'utf8')).trim();
  expect((await load({ THORNBILL_SECRET_KEY })).derive('a')).toEqual(key.derive('a'));
});

test('the database refuses another key, and the lack of its own', async () => {
  await expect(load({ THORNBILL_SECRET_KEY: 'x'.repeat(32) })).rejects.toThrow(StartupError);
  await expect(load({ THORNBILL_DATA_DIR: `${file}-elsewhere` })).rejects.toThrow(/is missing/);
});
