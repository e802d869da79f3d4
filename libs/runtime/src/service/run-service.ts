import 'reflect-metadata';
import { type DynamicModule, type LoggerService, Module, type Type } from '@nestjs/common';
import { NestFactory } from '@nestjs/core';
import type { NestFastifyApplication } from '@nestjs/platform-fastify';
import type { Role, TransportName } from '@thornbill/model';
import { hostname } from 'node:os';
import { getHeapStatistics, setFlagsFromString } from 'node:v8';
import { CertificateFiles } from '../certificate-files.js';
import { Jobs } from '../jobs.js';
import { Lifecycle } from '../lifecycle.js';
import { createLogger, type Logger } from '../logger.js';
import { Metrics } from '../metrics.js';
import { checkShape } from '../settings/check-shape.js';
import { readSettings, type Settings } from '../settings/settings.js';
import { StartupError } from '../startup-error.js';
import { addHttpListener, createHttpAdapter } from './http-listener.js';
import { NestHost } from './nest-host.js';
import { type Process, RuntimeModule } from './runtime.module.js';

export interface ServiceDefinition {
  readonly roles: readonly Role[];
  readonly transports?: readonly TransportName[];
  readonly modules: readonly (Type | DynamicModule)[];
  /** Runs once every listener accepts. */
  onReady?(app: NestFastifyApplication): Promise<void>;
}

const STOP_SIGNALS = ['SIGINT', 'SIGTERM'];
const GARBAGE_BYTES = 256 * 1024 * 1024;
const GARBAGE_CHECK_MS = 5000;

@Module({})
class ServiceModule {}

/** The whole life of a server process: settings, start, signals, drain and exit. */
export async function runService(
  define: (settings: Settings) => ServiceDefinition | Promise<ServiceDefinition>,
): Promise<void> {
  tuneGarbageCollector();
  // As the first process of a container, it would otherwise ignore a signal during its start.
  for (const signal of STOP_SIGNALS) process.once(signal, abandonStart);
  let running: Process | undefined;
  try {
    const settings = readSettings(process.env);
    const definition = await define(settings);
    checkShape(settings, definition.roles);
    running = createProcess(settings, definition);
    await start(running, definition);
  } catch (error) {
    console.error('Thornbill cannot start.');
    console.error(error instanceof StartupError ? error.message : error);
    if (running === undefined) process.exit(1);
    await stopAndExit(running, 1);
  }
}

/**
 * A message outlives a few young collections while it waits for its write, and then dies. V8 takes
 * that for long life and allocates the next ones in the old space, which doubles the heap. Its
 * parallel scavenges cost more CPU than they save time.
 */
function tuneGarbageCollector(): void {
  setFlagsFromString('--no-allocation-site-pretenuring --no-parallel-scavenge');
  boundGarbage();
  setInterval(boundGarbage, GARBAGE_CHECK_MS).unref();
}

/** V8 would let the heap grow to four times what is live. A small one may double, and a large one grow by a fifth. */
function boundGarbage(): void {
  const percent = (100 * GARBAGE_BYTES) / getHeapStatistics().used_heap_size;
  setFlagsFromString(`--heap-growing-percent=${Math.round(Math.min(Math.max(percent, 20), 100))}`);
}

function abandonStart(): never {
  process.exit(1);
}

function createProcess(settings: Settings, { roles, transports = [] }: ServiceDefinition): Process {
  const serviceId = settings.TB_SERVICE_ID ?? hostname();
  const logger = createLogger(settings.THORNBILL_LOG_LEVEL, serviceId);
  const self = { serviceId, roles, transports, tenantId: settings.TB_SERVICE_TENANT_ID };
  const [lifecycle, metrics] = [new Lifecycle(logger), new Metrics()];
  return { settings, self, logger, lifecycle, metrics, jobs: new Jobs(lifecycle, metrics, logger) };
}

async function start(running: Process, definition: ServiceDefinition): Promise<void> {
  const { settings, logger, lifecycle, jobs } = running;
  // Without a drain, which would act on the very state that can no longer be trusted.
  lifecycle.failed.on((err) => {
    logger.error({ err }, 'Cannot go on');
    process.exit(1);
  });
  const app = await NestFactory.create<NestFastifyApplication>(
    { module: ServiceModule, imports: [RuntimeModule.of(running), ...definition.modules] },
    createHttpAdapter(
      settings,
      settings.SSL_ENABLED ? new CertificateFiles('SSL', settings, jobs) : undefined,
    ),
    // eslint-disable-next-line @typescript-eslint/no-unsafe-class-instance-assignment -- Nest declares its options as a class.
    { logger: false, abortOnError: false, bodyParser: false },
  );
  app.useLogger(nestLogger(logger));
  await app.get(NestHost).applyTo(app);
  addHttpListener(app);
  await app.init();
  await lifecycle.start();

  let stopping: Promise<void> | undefined;
  // npm forwards a terminal's Ctrl-C, so the same signal often arrives twice.
  const stop = (): void => void (stopping ??= stopAndExit(running, 0));
  for (const signal of STOP_SIGNALS) process.on(signal, stop).off(signal, abandonStart);

  await definition.onReady?.(app);
  logger.info({ roles: definition.roles, startedInMs: Math.round(performance.now()) }, 'Ready');
}

async function stopAndExit(
  { settings, logger, lifecycle }: Process,
  exitCode: number,
): Promise<void> {
  logger.info({}, 'Stopping');
  setTimeout(() => {
    logger.error({}, 'The stop timed out. Acknowledged messages stay queued for the next start');
    process.exit(1);
  }, settings.THORNBILL_SHUTDOWN_TIMEOUT_MS);
  await lifecycle.stop();
  process.exit(exitCode);
}

function nestLogger(logger: Logger): LoggerService {
  return {
    log: () => undefined,
    warn: (warning: unknown) => logger.warn({ warning }, 'Nest warning'),
    error: (err: unknown) => logger.error({ err }, 'Nest error'),
  };
}
