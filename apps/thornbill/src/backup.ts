import { backUpDataFolder } from '@thornbill/database';
import { secretKeyFile } from '@thornbill/entities';
import { StartupError } from '@thornbill/runtime';
import { existsSync } from 'node:fs';
import { runCommand } from './run-command.js';

export function backup(folder: string): Promise<void> {
  return runCommand('backup', async ({ settings }) => {
    if (settings.DATABASE_URL !== undefined)
      throw new StartupError('DATABASE_URL is set: back a PostgreSQL server up with pg_dump.');
    await backUpDataFolder(settings.THORNBILL_DATA_DIR, folder);
    console.log(
      existsSync(secretKeyFile(folder))
        ? `${folder} now holds the database and its secret key.`
        : `${folder} now holds the database. It opens only with its THORNBILL_SECRET_KEY: keep that too.`,
    );
  });
}
