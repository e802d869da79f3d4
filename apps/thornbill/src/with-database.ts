import { type Database, openDatabase } from '@thornbill/database';
import { entitiesSchema, NotFoundError } from '@thornbill/entities';
import {
  createLogger,
  Lifecycle,
  type Logger,
  Outages,
  readSettings,
  StartupError,
} from '@thornbill/runtime';
import { telemetrySchema } from '@thornbill/telemetry';

/** Runs a command on the database, whose tables are first brought up to date. */
export async function withDatabase(
  command: string,
  work: (database: Database, logger: Logger) => void | Promise<void>,
): Promise<void> {
  let lifecycle: Lifecycle | undefined;
  try {
    const settings = readSettings(process.env);
    const logger = createLogger(settings.THORNBILL_LOG_LEVEL, command);
    lifecycle = new Lifecycle(logger);
    const context = { settings, lifecycle, logger, outages: new Outages(logger) };
    await work(await openDatabase([telemetrySchema, entitiesSchema], context), logger);
  } catch (error) {
    const isExplained = error instanceof StartupError || error instanceof NotFoundError;
    console.error(isExplained ? error.message : error);
    process.exitCode = 1;
  }
  await lifecycle?.stop();
}
