import { execFile } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { parseEnv, promisify } from 'node:util';
import pg from 'pg';
import type { Environment } from './service-process.js';

export type ServerName = 'postgres' | 'kafka' | 'zookeeper' | 'redis';

/** Runs `tools/servers.sh`, and gives what it printed. */
export async function servers(
  command: 'install' | 'start' | 'stop' | 'restart' | 'env' | 'pid' | 'clean',
  ...names: ServerName[]
): Promise<string> {
  return (
    await promisify(execFile)('bash', ['tools/servers.sh', command, ...names], { env: process.env })
  ).stdout.trim();
}

export async function serverEnvironment(): Promise<Environment> {
  return parseEnv(await servers('env')) as Environment;
}

export async function withClient<Result>(
  url: string,
  use: (client: pg.Client) => Promise<Result>,
): Promise<Result> {
  const client = new pg.Client(url).on('error', () => undefined);
  await client.connect();
  return use(client).finally(() => client.end());
}

export interface ScratchDatabase {
  readonly name: string;
  readonly url: string;
  drop(): Promise<unknown>;
}

/** A new, empty database on the server of `serverUrl`. */
export async function createDatabase(serverUrl: string): Promise<ScratchDatabase> {
  const name = `thornbill_${randomBytes(4).toString('hex')}`;
  await withClient(serverUrl, (client) => client.query(`CREATE DATABASE ${name}`));
  const url = new URL(serverUrl);
  url.pathname = name;
  return {
    name,
    url: url.href,
    drop: () => withClient(serverUrl, (client) => client.query(`DROP DATABASE ${name} (FORCE)`)),
  };
}
