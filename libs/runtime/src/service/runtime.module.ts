import { type DynamicModule, Module } from '@nestjs/common';
import type { ServiceInfo } from '@thornbill/model';
import { Addresses } from '../addresses.js';
import { Jobs } from '../jobs.js';
import { Lifecycle } from '../lifecycle.js';
import { Logger } from '../logger.js';
import { MetricsServer } from '../metrics-server.js';
import { Metrics } from '../metrics.js';
import { Outages } from '../outages.js';
import { Settings } from '../settings/settings.js';
import { NestHost } from './nest-host.js';
import { Self } from './self.js';

/** What exists before Nest does, so that a failed start can still be logged and undone. */
export interface Process {
  readonly settings: Settings;
  readonly self: ServiceInfo;
  readonly logger: Logger;
  readonly lifecycle: Lifecycle;
  readonly metrics: Metrics;
  readonly jobs: Jobs;
}

@Module({})
export class RuntimeModule {
  static of({ settings, self, logger, lifecycle, metrics, jobs }: Process): DynamicModule {
    const providers = [
      { provide: Settings, useValue: settings },
      { provide: Self, useValue: self },
      { provide: Logger, useValue: logger },
      { provide: Lifecycle, useValue: lifecycle },
      { provide: Metrics, useValue: metrics },
      { provide: Jobs, useValue: jobs },
      ...[Addresses, MetricsServer, NestHost, Outages],
    ];
    return { module: RuntimeModule, global: true, providers, exports: providers };
  }
}
