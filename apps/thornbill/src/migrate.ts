import { withDatabase } from './with-database.js';

/** Every start migrates by itself. This is for doing it first, as a step of a deployment. */
export function migrate(): Promise<void> {
  return withDatabase('migrate', (_, logger) => logger.info({}, 'The database is up to date'));
}
