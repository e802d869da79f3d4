import { testRuntime } from '@thornbill/runtime/testing';
import { createHash } from 'node:crypto';
import { cpSync, rmSync } from 'node:fs';
import { openDatabase } from '../open-database.js';
import { platformSchema } from '../platform-schema.js';
import type { Schema } from '../schema.js';
import { copyOf, emptyTemplate, template, WORKER_FILE } from './data-dir.js';

/** The real embedded database. With a `dataDir` of the caller's, `close` leaves the data in place. */
export async function openTestDatabase(schemas: readonly Schema[] = [], dataDir?: string) {
  const folder = dataDir ?? (await copyOf(await migratedTemplate(schemas)));
  const runtime = testRuntime({ THORNBILL_DATA_DIR: folder });
  const database = await openDatabase(schemas, { ...runtime, workerFile: WORKER_FILE });
  const close = async () => {
    await runtime.lifecycle.stop();
    if (dataDir === undefined) rmSync(folder, { recursive: true });
  };
  return { ...runtime, database, close };
}

/** The template is named after its migrations, so a change to one makes a new template. */
function migratedTemplate(schemas: readonly Schema[]): Promise<string> {
  const migrations = [platformSchema, ...schemas].flatMap((schema) => schema.migrations);
  const digest = createHash('sha256')
    .update(
      JSON.stringify(
        migrations.map(({ name, sql, after }) => [name, sql, after.map((each) => each.name)]),
      ),
    )
    .digest('hex');
  return template(`database-${digest.slice(0, 16)}`, async (folder) => {
    cpSync(await emptyTemplate(), folder, { recursive: true });
    await (await openTestDatabase(schemas, folder)).close();
  });
}
