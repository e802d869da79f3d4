import { type Logger, retry, StartupError } from '@thornbill/runtime';
import pg from 'pg';
import type { QueryRunner } from 'typeorm';
import { serverErrorOf } from '../errors.js';

const PRESENCE = `hashtext('thornbill presence'), hashtext(current_schema())`;
/** Long enough for the server to notice that a killed predecessor has gone. */
const WAIT = '3s';
const LOCK_NOT_AVAILABLE = '55P03';

/** Keeps services out until the transaction ends. If one is there, answers false and fails it. */
export async function excludeServices(transaction: QueryRunner): Promise<boolean> {
  try {
    await transaction.query(
      `SET LOCAL lock_timeout = '${WAIT}'; SELECT pg_advisory_xact_lock(${PRESENCE});
       SET LOCAL lock_timeout TO DEFAULT`,
    );
    return true;
  } catch (error) {
    if (serverErrorOf(error)?.code !== LOCK_NOT_AVAILABLE) throw error;
    return false;
  }
}

/**
 * Tells the database that this process is using it: a lone monolith exclusively, the members of a
 * cluster together. Returns the function that lets go.
 */
export async function holdPresenceLock(
  config: pg.ClientConfig,
  mode: 'alone' | 'shared',
  logger: Logger,
): Promise<() => Promise<void>> {
  let holder: pg.Client | undefined;
  let isReleased = false;

  async function take(): Promise<void> {
    const client = new pg.Client(config).on('error', () => undefined);
    await client.connect();
    try {
      // The keep-alives free the lock of a machine that vanished.
      await client.query(
        `SET lock_timeout = '${WAIT}'; SET idle_session_timeout = 0;
         SET tcp_keepalives_idle = 10; SET tcp_keepalives_interval = 3; SET tcp_keepalives_count = 3;
         SELECT pg_advisory_lock${mode === 'shared' ? '_shared' : ''}(${PRESENCE})`,
      );
    } catch (error) {
      await client.end();
      throw error;
    }
    holder = client.once('end', () => {
      if (isReleased) return;
      logger.warn({}, 'Lost the connection that holds the database lock');
      retry(take, () => !isReleased).catch(() => undefined);
    });
    if (isReleased) await client.end();
  }

  await take().catch((error: unknown) => {
    if (serverErrorOf(error)?.code !== LOCK_NOT_AVAILABLE) throw error;
    throw new StartupError(
      'Another Thornbill is using this database. Processes can share one only as a cluster: ' +
        'set TB_QUEUE_TYPE=kafka and ZOOKEEPER_ENABLED=true on all of them.',
    );
  });
  return async () => {
    isReleased = true;
    await holder?.end();
  };
}
