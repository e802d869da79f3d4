import 'reflect-metadata';
import { NestFactory } from '@nestjs/core';
import { Database, JournalModule, Outbox } from '@thornbill/database';
import { openTestDatabase } from '@thornbill/database/testing';
import { EntityStateModule } from '@thornbill/entity-state';
import { QueueModule } from '@thornbill/queue';
import {
  Addresses,
  Jobs,
  Lifecycle,
  Logger,
  Metrics,
  Outages,
  Self,
  Settings,
} from '@thornbill/runtime';
import { HISTORY_WORKER_FILE, TelemetryModule } from '@thornbill/telemetry';
import { schemasOf } from '../entities-schema.js';
import { providersOf } from '../entities.module.js';
import {
  DeadLetterLimits,
  ENTITY_FEATURES,
  Feature,
  QueueAssignment,
  QueueRoutes,
} from '../index.js';

/** Stands in for the library `rules`, which this one cannot import: one queue, and no dead letters. */
const withoutRules = new Feature({
  services: [
    {
      provide: QueueRoutes,
      useValue: {
        read: async () => [{ name: 'Main', topic: 'tb_rule_engine.main', partitions: 10 }],
      },
    },
    { provide: QueueAssignment, useValue: { installDefaults() {}, assign() {} } },
    { provide: DeadLetterLimits, useValue: { fullKindsSql: `'{}'::text[]` } },
  ],
});

export const TEST_FEATURES = [...ENTITY_FEATURES, withoutRules];

/** The entity services and the in-memory queue, installed on a new embedded database. */
export async function openTestEntities(
  extraProviders = [],
  features = TEST_FEATURES,
  overrides = {},
) {
  const context = await openTestDatabase(schemasOf(features));
  const settings = {
    ...context.settings,
    THORNBILL_SYSADMIN_PASSWORD: 'sysadmin password',
    THORNBILL_TENANT_PASSWORD: 'tenant password',
    ...overrides,
  };
  const providers = [
    { provide: Settings, useValue: settings },
    { provide: Addresses, useValue: context.addresses },
    { provide: Self, useValue: context.self },
    { provide: Logger, useValue: context.logger },
    { provide: Lifecycle, useValue: context.lifecycle },
    { provide: Jobs, useValue: context.jobs },
    { provide: Metrics, useValue: context.metrics },
    { provide: Outages, useValue: context.outages },
    { provide: Database, useValue: context.database },
    { provide: HISTORY_WORKER_FILE, useValue: './dist/thornbill/history-worker.js' },
    Outbox,
    ...providersOf(features),
    ...extraProviders,
  ];
  const testModule = { module: class TestModule {}, global: true, providers, exports: providers };
  const app = await NestFactory.createApplicationContext(
    {
      module: class Root {},
      imports: [testModule, QueueModule, JournalModule, TelemetryModule, EntityStateModule],
    },
    { logger: false, abortOnError: false },
  );
  await context.lifecycle.start();
  return { ...context, settings, get: (token) => app.get(token) };
}
