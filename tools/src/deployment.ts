import { type Protocol, PROTOCOLS } from '@thornbill/model';
import { randomBytes } from 'node:crypto';
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createDatabase, type ScratchDatabase, serverEnvironment } from './servers.js';
import { type App, type Environment, type Launch, ServiceProcess } from './service-process.js';

export const SHAPES = ['embedded', 'postgres', 'cluster'] as const;
export type Shape = (typeof SHAPES)[number];

/** What a client needs to use a deployment, whatever its shape. */
export interface Endpoints {
  readonly shape: Shape;
  readonly restUrl: string;
  /** The HTTP device API. In a cluster it is not where REST is. */
  readonly httpUrl: string;
  readonly mqttUrl: string;
  readonly coapUrl: string;
  /** Of both first logins. */
  readonly password: string;
}

export const CLUSTER_APPS: readonly App[] = [
  'tb-core',
  'tb-rule-engine',
  ...PROTOCOLS.map((protocol) => `transport-${protocol}` as const),
];

/** A throwaway Thornbill on this machine, with data of its own. The servers that it needs must be running. */
export class Deployment {
  readonly password = randomBytes(9).toString('hex');
  private readonly processes: ServiceProcess[] = [];

  private constructor(
    readonly shape: Shape,
    readonly environment: Environment,
    private readonly dataDir: string,
    private readonly database?: ScratchDatabase,
  ) {}

  /** Starts no process yet. A `DATABASE_URL` among the overrides names the server, not the database. */
  static async create(shape: Shape, overrides: Environment = {}): Promise<Deployment> {
    const dataDir = overrides.THORNBILL_DATA_DIR ?? (await mkdtemp(join(tmpdir(), 'thornbill-')));
    const own = { THORNBILL_DATA_DIR: dataDir, ...overrides };
    if (shape === 'embedded') return new Deployment(shape, own, dataDir);
    const servers = await serverEnvironment();
    const database = await createDatabase(overrides.DATABASE_URL ?? servers.DATABASE_URL ?? '');
    const cluster = {
      ...servers,
      TB_QUEUE_TYPE: 'kafka',
      TB_QUEUE_PREFIX: database.name,
      ZOOKEEPER_ENABLED: 'true',
      ZOOKEEPER_NODES_DIR: `/${database.name}`,
      CACHE_TYPE: 'redis',
      THORNBILL_SECRET_KEY: randomBytes(24).toString('hex'),
    };
    const environment = {
      ...(shape === 'cluster' ? cluster : {}),
      ...own,
      DATABASE_URL: database.url,
    };
    return new Deployment(shape, environment, dataDir, database);
  }

  get endpoints(): Endpoints {
    const urlOf = (app: App, listener: Protocol): string =>
      (this.running(app)[0] ?? this.running('thornbill')[0])?.url(listener) ?? '';
    return {
      shape: this.shape,
      restUrl: urlOf('tb-core', 'http'),
      httpUrl: urlOf('transport-http', 'http'),
      mqttUrl: urlOf('transport-mqtt', 'mqtt'),
      coapUrl: urlOf('transport-coap', 'coap'),
      password: this.password,
    };
  }

  /** By default the monolith, or one of each service. They all start at the same moment. */
  async start(
    apps: readonly App[] = this.shape === 'cluster' ? CLUSTER_APPS : ['thornbill'],
  ): Promise<this> {
    await Promise.all(apps.map((app) => this.launch(app).ready));
    return this;
  }

  /** Unless the overrides name it, a process gets the lowest id that no running one has. */
  launch(app: App, overrides: Environment = {}, launch?: Launch): ServiceProcess {
    const taken = this.running(app).map(({ environment }) => environment.TB_SERVICE_ID);
    let index = 0;
    while (taken.includes(`${app}-${index}`)) index++;
    const service = new ServiceProcess(
      app,
      {
        TB_SERVICE_ID: `${app}-${index}`,
        THORNBILL_SYSADMIN_PASSWORD: this.password,
        THORNBILL_TENANT_PASSWORD: this.password,
        ...this.environment,
        ...overrides,
      },
      launch,
    );
    this.processes.push(service);
    return service;
  }

  running(app?: App): ServiceProcess[] {
    return this.processes.filter(
      (service) => service.isRunning && service.app === (app ?? service.app),
    );
  }

  /** The lines of every process's log at these levels. */
  logged(...levels: string[]): string[] {
    return this.processes.flatMap(({ output }) =>
      output
        .split('\n')
        .filter((line) => levels.some((level) => line.startsWith(`{"level":"${level}"`))),
    );
  }

  async destroy(): Promise<void> {
    await Promise.all(this.running().map((service) => service.stop('SIGKILL')));
    await this.database?.drop();
    await rm(this.dataDir, { recursive: true, force: true });
  }
}
