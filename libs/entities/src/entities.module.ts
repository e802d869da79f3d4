import { type DynamicModule, Module, type Provider } from '@nestjs/common';
import { DatabaseModule } from '@thornbill/database';
import { EntityStateModule } from '@thornbill/entity-state';
import { TelemetryModule } from '@thornbill/telemetry';
import { Changes } from './common/changes.js';
import { Custody } from './common/custody.js';
import { Persistence } from './common/entity-service.js';
import { FeatureRegistry } from './common/feature-registry.js';
import type { Feature } from './common/feature.js';
import { Lookups } from './common/lookups.js';
import { Quotas } from './common/quotas.js';
import { TableCleaner } from './common/table-cleaner.js';
import { schemasOf } from './entities-schema.js';
import { EntityDirectory } from './entity-directory.js';

export function providersOf(features: readonly Feature[]): Provider[] {
  return [
    { provide: FeatureRegistry, useValue: new FeatureRegistry(features) },
    Changes,
    Custody,
    EntityDirectory,
    Lookups,
    Persistence,
    Quotas,
    TableCleaner,
    ...features.flatMap(({ services, jobs }) => [...services, ...jobs]),
  ];
}

@Module({})
export class EntitiesModule {
  /** Opens the database with the features' tables, and offers their services to every module. */
  static of(features: readonly Feature[]): DynamicModule {
    const providers = providersOf(features);
    return {
      module: EntitiesModule,
      global: true,
      imports: [DatabaseModule.with(schemasOf(features)), TelemetryModule, EntityStateModule],
      providers,
      exports: providers,
    };
  }
}
