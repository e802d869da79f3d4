import { openDatabase } from '@thornbill/database';
import { entitiesSchema } from '@thornbill/entities';
import { createLogger, Lifecycle, Outages, readSettings, StartupError } from '@thornbill/runtime';
import { telemetrySchema } from '@thornbill/telemetry';

/** Every start migrates by itself. This is for doing it first, as a step of a deployment. */
export async function migrate(): Promise<void> {
  let lifecycle: Lifecycle | undefined;
  try {
    const settings = readSettings(process.env);
    const logger = createLogger(settings.THORNBILL_LOG_LEVEL, 'migrate');
    lifecycle = new Lifecycle(logger);
    await openDatabase([telemetrySchema, entitiesSchema], {
      settings,
      lifecycle,
      logger,
      outages: new Outages(logger),
    });
    logger.info({}, 'The database is up to date');
  } catch (error) {
    console.error(error instanceof StartupError ? error.message : error);
    process.exitCode = 1;
  }
  await lifecycle?.stop();
}
