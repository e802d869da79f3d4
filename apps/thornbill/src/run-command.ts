import { type Database, type DatabaseContext, openDatabase } from '@thornbill/database';
import { NotFoundError, schemasOf } from '@thornbill/entities';
import { FEATURES } from '@thornbill/rules';
import {
  createLogger,
  Jobs,
  Lifecycle,
  Metrics,
  Outages,
  readSettings,
  StartupError,
} from '@thornbill/runtime';

/** Runs a command that ends by itself, and turns its failure into a message and an exit code. */
export async function runCommand(
  command: string,
  work: (context: DatabaseContext) => Promise<void>,
): Promise<void> {
  let lifecycle: Lifecycle | undefined;
  try {
    const settings = readSettings(process.env);
    const logger = createLogger(settings.THORNBILL_LOG_LEVEL, command);
    lifecycle = new Lifecycle(logger);
    lifecycle.failed.on(({ message }) => {
      console.error(message);
      process.exit(1);
    });
    const jobs = new Jobs(lifecycle, new Metrics(), logger);
    await work({ settings, lifecycle, jobs, logger, outages: new Outages(logger) });
  } catch (error) {
    const isExplained = error instanceof StartupError || error instanceof NotFoundError;
    console.error(isExplained ? error.message : error);
    process.exitCode = 1;
  }
  await lifecycle?.stop();
}

export function openMigratedDatabase(context: DatabaseContext): Promise<Database> {
  return openDatabase(schemasOf(FEATURES), context);
}
