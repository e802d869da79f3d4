import { type Outages, retry } from '@thornbill/runtime';
import type pg from 'pg';
import type { DataSource, EntityManager } from 'typeorm';
import { isOutage } from './errors.js';
import type { DatabaseHeartbeat } from './server/database-heartbeat.js';

/** A named statement is planned once per connection. Name those on the per-message path. */
export type Statement = string | { readonly name: string; readonly text: string };

/** Where statements run: the pool, or one transaction. */
export interface Sql {
  readonly manager: EntityManager;
  /** `bigint` columns come back as numbers. */
  query<Row = unknown>(statement: Statement, values?: unknown[]): Promise<Row[]>;
}

/**
 * The embedded database has one connection. So inside a transaction, use only that transaction,
 * wait for nothing else that needs the database (the queue included), and keep it short.
 */
export interface Transaction extends Sql {
  beforeCommit(step: () => Promise<void>): void;
  /** Runs once the connection is free again, before `transaction` resolves. */
  afterCommit(step: () => void | Promise<void>): void;
  /** The same for a failure, before `transaction` rejects. */
  afterRollback(step: (error: unknown) => Promise<void>): void;
}

export class Database implements Sql {
  readonly manager: EntityManager;
  private readonly pool: pg.Pool;

  constructor(
    private readonly dataSource: DataSource,
    private readonly outages: Outages,
    /** A server has one. The embedded database cannot go back under a running process. */
    readonly heartbeat?: DatabaseHeartbeat,
  ) {
    this.manager = dataSource.manager;
    this.pool = poolOf(dataSource);
  }

  async query<Row = unknown>(statement: Statement, values?: unknown[]): Promise<Row[]> {
    const client = await this.pool.connect();
    let isBroken = false;
    try {
      return await run<Row>(client, statement, values);
    } catch (error) {
      // After a failover the old primary may still answer, read-only: only a new connection helps.
      isBroken = isOutage(error);
      throw error;
    } finally {
      client.release(isBroken);
    }
  }

  async transaction<Result>(work: (transaction: Transaction) => Promise<Result>): Promise<Result> {
    const before: (() => Promise<void>)[] = [];
    const after: (() => void | Promise<void>)[] = [];
    const afterFailure: ((error: unknown) => Promise<void>)[] = [];
    const outcome = this.dataSource.transaction(async (manager) => {
      const client = (await manager.queryRunner?.connect()) as pg.PoolClient;
      const value = await work({
        manager,
        query: (statement, values) => run(client, statement, values),
        beforeCommit: (step) => before.push(step),
        afterCommit: (step) => after.push(step),
        afterRollback: (step) => afterFailure.push(step),
      });
      for (const step of before) await step();
      return value;
    });
    const result = await outcome.catch(async (error: unknown) => {
      for (const step of afterFailure) await step(error);
      throw error;
    });
    for (const step of after) await step();
    return result;
  }

  /** Waits out an outage. The work must be safe to repeat: a commit's answer may have been lost. */
  retryDuringOutage<Result>(work: () => Promise<Result>): Promise<Result> {
    return this.outages.waitOut('the database', isOutage, work);
  }

  /** The same for work that may take long, which stops no deadline unless the database is away. */
  async retrying<Result>(work: () => Promise<Result>): Promise<Result> {
    return retry(async () => {
      try {
        return await work();
      } catch (error) {
        if (isOutage(error)) await this.retryDuringOutage(() => this.query('SELECT'));
        throw error;
      }
    }, isOutage);
  }
}

export function poolOf({ driver }: DataSource): pg.Pool {
  return (driver as typeof driver & { master: pg.Pool }).master;
}

async function run<Row>(
  client: pg.PoolClient,
  statement: Statement,
  values: unknown[] | undefined,
): Promise<Row[]> {
  const config = typeof statement === 'string' ? { text: statement } : statement;
  return (await client.query({ ...config, values })).rows as Row[];
}
