import { holdsJournalledMessages, markAsMoved, moveDatabase } from '@thornbill/database';
import { requireEmbeddedDatabase } from '@thornbill/database/embedded';
import { secretKeyFile } from '@thornbill/entities';
import { StartupError } from '@thornbill/runtime';
import { existsSync } from 'node:fs';
import { openMigratedDatabase, runCommand } from './run-command.js';

export function moveToServer(): Promise<void> {
  return runCommand('move-database', async (context) => {
    const { DATABASE_URL: url, THORNBILL_DATA_DIR: dataDir } = context.settings;
    if (url === undefined)
      throw new StartupError('Set DATABASE_URL to the empty database to move into.');
    requireEmbeddedDatabase(dataDir);
    const settings = Object.assign({}, context.settings, { DATABASE_URL: undefined });
    const source = await openMigratedDatabase({ ...context, settings });
    await moveDatabase(
      source,
      url,
      (table, rows) => console.log(`${String(rows).padStart(12)}  ${table}`),
      // Before, so that a kill never leaves both in use.
      () => markAsMoved(dataDir, url),
    );

    const keyFile = secretKeyFile(dataDir);
    const key = existsSync(keyFile) ? `the contents of ${keyFile}` : 'what it was';
    console.log(
      `\nMoved and verified. Start Thornbill with this DATABASE_URL, and THORNBILL_SECRET_KEY set to ${key}.`,
    );
    console.log(`The database in ${dataDir} is marked as moved, and no longer starts.`);
    if (await holdsJournalledMessages(source)) {
      console.log(
        'Some messages are still queued. Let one monolith process them before you switch to Kafka.',
      );
    }
  });
}
