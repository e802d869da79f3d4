import {
  type IngestOptions,
  type IngestResult,
  readStat,
  RestClient,
  runIngest,
} from '@thornbill/bench';
import type pg from 'pg';
import type { Deployment } from '../deployment.js';
import { type ServerName, servers, withClient } from '../servers.js';

export type Row = readonly [label: string, value: string];

export interface Load {
  readonly devices: number;
  readonly seconds: number;
  readonly rate?: number | undefined;
}

/** Gives the rows of its report as it measures them. */
export type Scenario = (testbed: Testbed, load: Load) => AsyncIterable<Row>;

export const TENANT = 'tenant@thornbill.local';

/** A running deployment, and the processes whose CPU counts. */
export class Testbed {
  private constructor(
    readonly deployment: Deployment,
    /** The services and their servers, by name. */
    readonly processes: ReadonlyMap<string, readonly number[]>,
  ) {}

  static async start(deployment: Deployment, brokers: readonly ServerName[]): Promise<Testbed> {
    await deployment.start();
    const url = deployment.environment.DATABASE_URL;
    const processes = new Map<string, number[]>(
      deployment.running().map(({ app, pid }) => [app, [pid]]),
    );
    if (url !== undefined) processes.set('postgres', [await withClient(url, postmasterPid)]);
    for (const name of brokers) processes.set(name, [Number(await servers('pid', name))]);
    return new Testbed(deployment, processes);
  }

  get pids(): number[] {
    return [...this.processes.values()].flat();
  }

  get servicePids(): number[] {
    return this.deployment.running().map(({ pid }) => pid);
  }

  get databaseUrl(): string {
    const url = this.deployment.environment.DATABASE_URL;
    if (url === undefined) throw new Error('This scenario needs --shape postgres or cluster');
    return url;
  }

  logIn(username: string): Promise<RestClient> {
    const { restUrl, password } = this.deployment.endpoints;
    return RestClient.login(restUrl, username, password);
  }

  /** Does the background work that writes leave behind, and gives the bytes that time series then take. */
  async settle(): Promise<number> {
    const sysadmin = await this.logIn('sysadmin@thornbill.local');
    const sizes = await sysadmin.post<
      Record<`${'head' | 'chunk' | 'latest'}Bytes`, number> & { complete: boolean }
    >('/api/storage/compact');
    if (!sizes.complete) throw new Error('Compaction was held up');
    // The embedded database is vacuumed every few seconds as it is.
    if (this.deployment.shape !== 'embedded')
      await withClient(this.databaseUrl, (client) =>
        client.query('VACUUM ts_chunk, ts_latest, queue_journal, attribute'),
      );
    return sizes.headBytes + sizes.chunkBytes + sizes.latestBytes;
  }

  async ingest(options: Load & Partial<IngestOptions>): Promise<IngestResult> {
    const result = await runIngest({
      ...this.deployment.endpoints,
      username: TENANT,
      processes: this.processes,
      deleteDevices: false,
      settle: () => this.settle(),
      ...options,
    });
    if (result.stored < result.acknowledged) throw new Error('Acknowledged messages are missing');
    return result;
  }
}

async function postmasterPid(client: pg.Client): Promise<number> {
  const { rows } = await client.query<{ pid: number }>('SELECT pg_backend_pid() AS pid');
  const parent = readStat(rows[0]?.pid ?? 0)?.parent;
  if (parent === undefined)
    throw new Error('The database must run on this machine for its CPU to be measured');
  return parent;
}
