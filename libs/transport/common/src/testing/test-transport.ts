import type { Protocol } from '@thornbill/model';
import 'reflect-metadata';
import { Module, type Type } from '@nestjs/common';
import { NestFactory } from '@nestjs/core';
import { FastifyAdapter, type NestFastifyApplication } from '@nestjs/platform-fastify';
import { coreMessageCodec, ruleMessageCodec, usageReportCodec } from '@thornbill/messages';
import { Journal, ServiceBus, Queue, QueueModule } from '@thornbill/queue';
import {
  Addresses,
  Jobs,
  Lifecycle,
  Logger,
  Metrics,
  NestHost,
  Outages,
  Self,
  Settings,
} from '@thornbill/runtime';
import { testRuntime } from '@thornbill/runtime/testing';
import type { AddressInfo } from 'node:net';
import { FakeCore } from './fake-core.js';
import { TestJournal } from './test-journal.js';

export type TestTransport = Awaited<ReturnType<typeof startTransport>>;

@Module({})
class TestModule {}

/** A protocol's real module on loopback, over a journal that can stall and a tb-core that can fail. */
export async function startTransport(module: Type, environment: NodeJS.ProcessEnv = {}) {
  const { settings, self, lifecycle, jobs, metrics, addresses } = testRuntime({
    MQTT_BIND_ADDRESS: '127.0.0.1',
    MQTT_BIND_PORT: '0',
    COAP_BIND_ADDRESS: '127.0.0.1',
    COAP_BIND_PORT: '0',
    ...environment,
  });
  const journal = new TestJournal();
  const logged: string[] = [];
  const log = (fields: object, message: string) => logged.push(message + JSON.stringify(fields));
  const providers = [
    { provide: Settings, useValue: settings },
    { provide: Self, useValue: self },
    { provide: Logger, useValue: { debug: log, info: log, warn: log, error: log } },
    { provide: Lifecycle, useValue: lifecycle },
    { provide: Jobs, useValue: jobs },
    { provide: Metrics, useValue: metrics },
    { provide: Addresses, useValue: addresses },
    { provide: Journal, useValue: journal },
    NestHost,
    Outages,
  ];
  const app = await NestFactory.create<NestFastifyApplication>(
    {
      module: TestModule,
      global: true,
      imports: [QueueModule, module],
      providers,
      exports: providers,
    },
    new FastifyAdapter({ routerOptions: { maxParamLength: 2048 }, forceCloseConnections: true }),
    { logger: false, abortOnError: false, bodyParser: false },
  );
  await app.get(NestHost).applyTo(app);
  await app.listen(0, '127.0.0.1');
  addresses.add('http', app.getHttpServer().address() as AddressInfo);
  const queue = app.get(Queue);
  const core = new FakeCore(queue, app.get(ServiceBus));
  const stop = async () => {
    await lifecycle.stop();
    await app.close();
  };
  await lifecycle.start().catch(async (error: unknown) => {
    await stop();
    throw error;
  });

  /** The tasks of one kind that are durable for a device's tb-core. */
  const tasks = (device: { id: string }, kind: string) =>
    journal
      .recordsOf('tb_core')
      .map(({ bytes }) => coreMessageCodec.decode(bytes))
      .filter(({ entityId, task }) => entityId.id === device.id && task.kind === kind)
      .map(({ task }) => task);
  /** Sends to the device's latest session, as its actor would. */
  const push = (device: { id: string; tenantId: string }, push) => {
    const { sessionId } = tasks(device, 'sessionReport').at(-1);
    const { tenantId, id: deviceId } = device;
    return core.bus.broadcast([{ kind: 'toSession', tenantId, deviceId, sessionId, push }]);
  };

  return {
    core,
    journal,
    logged,
    stop,
    port: (listener: Protocol) => addresses.bound.get(listener)!.port,
    /** What is durable for a device, in order. */
    stored: (device: { id: string }) =>
      journal
        .recordsOf('tb_rule_engine')
        .map(({ topic, bytes }) => ({ topic, ...ruleMessageCodec.decode(bytes) }))
        .filter(({ originator }) => originator.id === device.id),
    tasks,
    push,
    call(device, number: number, expiresAt = Date.now() + 60_000) {
      const call = { id: crypto.randomUUID(), method: 'm', params: '1', expiresAt };
      return push(device, { kind: 'rpcPush', call, number, wantsProgress: true });
    },
    /** The numbers of the calls that tb-core was told had reached this step. */
    calls: (device, step: string) =>
      tasks(device, 'rpcProgress').flatMap((task) => (task.step === step ? [task.number] : [])),
    usage: () => journal.recordsOf('tb_usage').map(({ bytes }) => usageReportCodec.decode(bytes)),
    /** The sum of a metric over its labels. */
    async metric(name: string) {
      const metric = await metrics.registry.getSingleMetric(`thornbill_${name}`)?.get();
      return (metric?.values ?? []).reduce((sum, { value }) => sum + value, 0);
    },
    /** Commits a partition's backlog, as a rule engine would. */
    drain: (topic: string) => queue.remove([topic]),
  };
}
