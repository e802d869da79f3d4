import { type DynamicModule, Module } from '@nestjs/common';
import { Jobs, Lifecycle, Logger, Outages, Settings } from '@thornbill/runtime';
import { Database } from './database.js';
import { claimDatabase, openDatabase } from './open-database.js';
import { Outbox } from './outbox.js';
import type { Schema } from './schema.js';

@Module({})
export class DatabaseModule {
  static with(schemas: readonly Schema[]): DynamicModule {
    const open = async (
      settings: Settings,
      lifecycle: Lifecycle,
      jobs: Jobs,
      logger: Logger,
      outages: Outages,
    ): Promise<Database> => {
      const context = { settings, lifecycle, jobs, logger, outages };
      const database = await openDatabase(schemas, context);
      await claimDatabase(database, context);
      return database;
    };
    return {
      module: DatabaseModule,
      global: true,
      providers: [
        {
          provide: Database,
          useFactory: open,
          inject: [Settings, Lifecycle, Jobs, Logger, Outages],
        },
        Outbox,
      ],
      exports: [Database, Outbox],
    };
  }
}
