import { serviceEventCodec } from '@thornbill/messages';
import {
  GroupCommit,
  type Jobs,
  type Lifecycle,
  type Logger,
  type Outages,
  whenDone,
} from '@thornbill/runtime';
import { randomUUID } from 'node:crypto';
import pg from 'pg';
import { DATABASE_FORMAT } from '../database-format.js';
import { DISK_FULL, isOutage, outageError, serverErrorOf } from '../errors.js';
import { PoolWatch } from './pool-watch.js';

const BEAT_PERIOD_MS = 1000;
const ANSWER_TIMEOUT_MS = 5000;
/** A frozen process holds its row locks no longer than this. */
const IDLE_IN_TRANSACTION_TIMEOUT_MS = 10_000;
const DISK_FULL_STATE = '53100';

// The timeout is not a startup parameter, since PgBouncer refuses those that it does not know.
// With synchronous_commit off, a crash of the server would take back what it had confirmed.
const PREPARE_SESSION = `
  SELECT pg_backend_pid() AS pid, pg_is_in_recovery() AS "isStandby",
    set_config('idle_in_transaction_session_timeout', '${IDLE_IN_TRANSACTION_TIMEOUT_MS}', false) AS timeout,
    CASE current_setting('synchronous_commit') WHEN 'off' THEN set_config('synchronous_commit', 'on', false) END`;

const POSITION = `
  SELECT wal_timeline() AS timeline, (SELECT beat::float8 FROM service_heartbeat WHERE id = $1) AS beat,
    (SELECT version FROM database_format) AS format`;

const BEAT = `
  INSERT INTO service_heartbeat VALUES ($1, $2, wal_timeline(), now())
  ON CONFLICT (id) DO UPDATE SET beat = greatest(service_heartbeat.beat, $2), beat_at = now()
  RETURNING timeline`;

const REMOVE_LEFTOVERS = `
  DELETE FROM service_heartbeat WHERE timeline <> wal_timeline() OR beat_at < now() - interval '30 days'
  RETURNING timeline <> wal_timeline() AS "isBeforeFailover"`;

interface Position {
  readonly timeline: string | null;
  readonly beat: number;
}

/**
 * Guards a process against a server that goes silent or goes back in time.
 *
 * Much of a process's memory mirrors the database: key ids, entities, queue offsets, epochs, the
 * state of devices and nodes. After a failover or a restore none of it can be trusted. Either one
 * breaks every connection, so each new connection must first show this process's last heartbeat,
 * on the same timeline. If it cannot, nothing more is read or written, and the process ends.
 */
export class DatabaseHeartbeat {
  readonly pool = new PoolWatch();
  private readonly id = randomUUID();
  private readonly beats = new GroupCommit<undefined>({
    maxWeight: Infinity,
    write: () => this.write(),
  });
  private client: Promise<pg.Client> | undefined;
  private lastSent = 0;
  private confirmed: Position | undefined;
  private refusal: string | undefined;

  constructor(
    private readonly config: pg.ClientConfig,
    private readonly runtime: {
      lifecycle: Lifecycle;
      jobs: Jobs;
      logger: Logger;
      outages: Outages;
    },
  ) {}

  /** Runs on each new connection of the pool, before anything else does. */
  async admit(client: pg.Client): Promise<void> {
    this.pool.add(client, await this.verify(client));
  }

  async start(): Promise<void> {
    const { lifecycle, jobs } = this.runtime;
    lifecycle.add('connections', { stop: () => this.stop() });
    await this.use(async (client) => {
      const { rows } = await client.query<{ isBeforeFailover: boolean }>(REMOVE_LEFTOVERS);
      if (rows.some(({ isBeforeFailover }) => isBeforeFailover)) await invalidateCaches(client);
    });
    await this.write();
    // A newer release may have migrated just before this process took its lock.
    await this.use((client) => this.verify(client));
    jobs.add({
      name: 'database heartbeat',
      periodMs: BEAT_PERIOD_MS,
      scope: 'process',
      run: () => this.check(),
    });
  }

  /** Once this resolves, the loss of anything that was committed before the call will be noticed. */
  async beat(): Promise<void> {
    if (this.confirmed !== undefined) await whenDone((done) => this.beats.add(undefined, done));
  }

  private async check(): Promise<void> {
    const { logger, outages } = this.runtime;
    try {
      await this.beat();
      if (await this.use((client) => this.pool.hasDeadConnection(client))) {
        logger.warn({}, 'A connection to the database went silent. Replacing them all');
        this.pool.closeAll();
      }
      outages.end('the database');
    } catch (error) {
      const isFull = serverErrorOf(error)?.code === DISK_FULL_STATE;
      const reason = isFull ? DISK_FULL : 'The database is not taking writes';
      outages.begin('the database', reason, error);
    }
  }

  private write(): Promise<void> {
    return this.use(async (client) => {
      const beat = ++this.lastSent;
      const { rows } = await client.query<Pick<Position, 'timeline'>>(BEAT, [this.id, beat]);
      this.confirmed = { timeline: rows[0]?.timeline ?? null, beat };
    });
  }

  private async stop(): Promise<void> {
    this.confirmed = undefined;
    await this.beats.idle();
    const client = await this.client?.catch(() => undefined);
    await client
      ?.query('DELETE FROM service_heartbeat WHERE id = $1', [this.id])
      .catch(() => undefined);
    client?.connection.stream.destroy();
  }

  /** A connection of its own, so that a busy pool does not look like an outage. */
  private async use<Result>(work: (client: pg.Client) => Promise<Result>): Promise<Result> {
    const client = (this.client ??= this.connect());
    try {
      return await work(await client);
    } catch (error) {
      if (this.client === client) this.client = undefined;
      (await client).connection.stream.destroy();
      throw error;
    }
  }

  private async connect(): Promise<pg.Client> {
    const client = new pg.Client({
      ...this.config,
      connectionTimeoutMillis: ANSWER_TIMEOUT_MS,
      query_timeout: ANSWER_TIMEOUT_MS,
    }).on('error', () => undefined);
    try {
      await client.connect();
      await this.verify(client);
      // Or beats would pile up on the server, behind one that waits for a standby.
      await client.query(`SET lock_timeout = ${ANSWER_TIMEOUT_MS / 2}`);
      return client;
    } catch (error) {
      client.connection.stream.destroy();
      throw error;
    }
  }

  /** Resolves with the id of the connection's process on the server. */
  private async verify(client: pg.ClientBase): Promise<number> {
    const session = await ask<{ pid: number; isStandby: boolean }>(client, PREPARE_SESSION);
    if (session.isStandby) throw outageError('The server is a standby');
    if (this.confirmed !== undefined && this.refusal === undefined) {
      const reason = await this.reasonToRefuse(client, this.confirmed);
      if (reason !== undefined) await this.refuse(client, reason);
    }
    if (this.refusal !== undefined) throw outageError(this.refusal);
    return session.pid;
  }

  private async reasonToRefuse(
    client: pg.ClientBase,
    expected: Position,
  ): Promise<string | undefined> {
    const found = await ask<Position & { format: number }>(client, POSITION, [this.id]).catch(
      (error: unknown) => {
        if (isOutage(error)) throw error;
        // It went back to before these tables were made.
        return undefined;
      },
    );
    if (found !== undefined && found.format > DATABASE_FORMAT)
      return 'A newer Thornbill has upgraded the database';
    if (found !== undefined && found.timeline !== expected.timeline)
      return 'The database has failed over or been restored, and may lack recent writes';
    if ((found?.beat ?? 0) < expected.beat)
      return 'The database has gone back in time, and lacks recent writes';
    return undefined;
  }

  private async refuse(client: pg.ClientBase, reason: string): Promise<void> {
    if (this.refusal !== undefined) return;
    this.refusal = reason;
    this.pool.closeAll();
    await invalidateCaches(client).catch(() => undefined);
    this.runtime.lifecycle.failed.emit(new Error(`${reason}. This process must start again.`));
  }
}

async function ask<Row>(client: pg.ClientBase, text: string, values?: unknown[]): Promise<Row> {
  const statement = { text, values, query_timeout: ANSWER_TIMEOUT_MS };
  return (await client.query(statement)).rows[0] as Row;
}

/** Transports cache entities too, and never see the database. The outbox takes this to them. */
async function invalidateCaches(client: pg.ClientBase): Promise<void> {
  await ask(
    client,
    `INSERT INTO outbox (due_at, codec, payload) VALUES (now(), 'notification', $1)`,
    [serviceEventCodec.encode({ kind: 'cachesStale' })],
  );
}
