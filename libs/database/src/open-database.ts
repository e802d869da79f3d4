import {
  type Jobs,
  type Lifecycle,
  type Logger,
  type Outages,
  type Settings,
  StartupError,
} from '@thornbill/runtime';
import pg from 'pg';
import { DataSource } from 'typeorm';
import { MIGRATIONS_TABLE } from './database-format.js';
import { Database, poolOf } from './database.js';
import { startEmbeddedServer } from './embedded/embedded-server.js';
import { maintain, MAINTENANCE_PERIOD_MS } from './embedded/maintenance.js';
import { connectionError, DISK_FULL, OutageAwareClient } from './errors.js';
import { migrate } from './migrate.js';
import { platformSchema } from './platform-schema.js';
import { inRunningOrder, type Schema } from './schema.js';
import { DatabaseHeartbeat } from './server/database-heartbeat.js';
import { holdPresenceLock } from './server/presence-lock.js';
import { requireSessions } from './server/require-sessions.js';

export interface DatabaseContext {
  readonly settings: Settings;
  readonly lifecycle: Lifecycle;
  readonly jobs: Jobs;
  readonly logger: Logger;
  readonly outages: Outages;
  /** The embedded database's worker, where it is not beside the bundle. */
  readonly workerFile?: string;
}

const CONNECT_TIMEOUT_MS = 15_000;

// Our 64-bit columns are times, offsets and counts, all below 2^53. Tenants' integers travel as text.
const types = new pg.TypeOverrides();
types.setTypeParser(pg.types.builtins.INT8, Number);

/** Connects to the server or starts the embedded database, and brings its tables up to date. */
export async function openDatabase(
  schemas: readonly Schema[],
  context: DatabaseContext,
): Promise<Database> {
  const { settings, lifecycle, jobs, logger, outages } = context;
  const url = settings.DATABASE_URL;
  const config = url === undefined ? await startEmbedded(context) : serverConfig(url, settings);
  const heartbeat = url === undefined ? undefined : new DatabaseHeartbeat(config, context);
  const dataSource = new DataSource({
    type: 'postgres',
    driver: pg,
    installExtensions: false,
    entities: schemas.flatMap(({ entities }) => entities),
    migrationsTableName: MIGRATIONS_TABLE,
    extra: {
      ...config,
      types,
      connectionTimeoutMillis: CONNECT_TIMEOUT_MS,
      idleTimeoutMillis: 0,
      onConnect: heartbeat && ((client: pg.Client) => heartbeat.admit(client)),
    },
    poolErrorHandler: (err: unknown) => logger.debug({ err }, 'An idle database connection closed'),
  });
  await dataSource.initialize().catch((error: unknown) => {
    throw url === undefined ? error : connectionError(error);
  });
  lifecycle.add('connections', { stop: () => dataSource.destroy() });
  poolOf(dataSource)
    .on('acquire', (client) => {
      // A connection in use reports its loss to the statement, and also as an event that must have a listener.
      if (!client.listeners('error').includes(ignore)) client.on('error', ignore);
      heartbeat?.pool.setInUse(client, true);
    })
    .on('release', (_error, client) => heartbeat?.pool.setInUse(client, false));
  if (url !== undefined) await requireSessions(poolOf(dataSource));

  const lists = [platformSchema, ...schemas].map(({ migrations }) => migrations);
  const migrations = await migrate(dataSource, inRunningOrder(lists));
  if (migrations.length > 0) logger.info({ migrations }, 'Migrated the database');
  const database = new Database(dataSource, outages, heartbeat);
  if (url === undefined)
    jobs.add({
      name: 'database maintenance',
      periodMs: MAINTENANCE_PERIOD_MS,
      scope: 'process',
      run: (signal) => maintain(database, signal),
    });
  return database;
}

/** Refuses to share the database with processes that this one cannot talk to. */
export async function claimDatabase(
  database: Database,
  { settings, lifecycle, logger }: DatabaseContext,
): Promise<void> {
  if (settings.DATABASE_URL !== undefined) {
    const mode = settings.ZOOKEEPER_ENABLED ? 'shared' : 'alone';
    const release = await holdPresenceLock(
      serverConfig(settings.DATABASE_URL, settings),
      mode,
      logger,
    );
    lifecycle.add('connections', { stop: release });
    await database.heartbeat?.start();
  }
  if (settings.TB_QUEUE_TYPE === 'kafka' && (await holdsJournalledMessages(database))) {
    throw new StartupError(
      'The in-memory queue still holds acknowledged messages in this database. Start once with ' +
        'TB_QUEUE_TYPE=in-memory and no devices, let it drain and stop it; then switch to Kafka.',
    );
  }
}

export async function holdsJournalledMessages(database: Database): Promise<boolean> {
  return (await database.query('SELECT FROM queue_journal LIMIT 1')).length > 0;
}

async function startEmbedded({
  settings,
  lifecycle,
  outages,
  workerFile,
}: DatabaseContext): Promise<pg.PoolConfig> {
  const server = await startEmbeddedServer(
    settings.THORNBILL_DATA_DIR,
    {
      onCrash: (error) => lifecycle.failed.emit(error),
      onDiskFull: (isFull) =>
        isFull ? outages.begin('the database', DISK_FULL) : outages.end('the database'),
    },
    workerFile,
  );
  lifecycle.add('connections', { stop: () => server.close() });
  return server.poolConfig;
}

function serverConfig(url: string, settings: Settings): pg.PoolConfig {
  return {
    connectionString: url,
    Client: OutageAwareClient,
    max: settings.THORNBILL_DATABASE_POOL_SIZE,
    application_name: 'thornbill',
    keepAlive: true,
    keepAliveInitialDelayMillis: 10_000,
    connectionTimeoutMillis: CONNECT_TIMEOUT_MS,
  };
}

function ignore(): void {
  // The statement's own error says it all.
}
