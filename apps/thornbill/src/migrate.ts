import { openMigratedDatabase, runCommand } from './run-command.js';

/** Every start migrates by itself. This is for doing it first, as a step of a deployment. */
export function migrate(): Promise<void> {
  return runCommand('migrate', async (context) => {
    await openMigratedDatabase(context);
    context.logger.info({}, 'The database is up to date');
  });
}
