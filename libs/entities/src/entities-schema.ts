import type { Schema } from '@thornbill/database';
import { entityStateSchema } from '@thornbill/entity-state';
import { telemetrySchema } from '@thornbill/telemetry';
import type { Feature } from './common/feature.js';
import { createAccounts } from './migrations/create-accounts.js';
import { createDeviceApi } from './migrations/create-device-api.js';
import { createEntities } from './migrations/create-entities.js';
import { createTenantEntities } from './migrations/create-tenant-entities.js';
import { indexEntitySearch } from './migrations/index-entity-search.js';

/** Each of these made tables for several features. A new migration belongs to one feature. */
const firstTables: Schema = {
  entities: [],
  migrations: [
    createEntities,
    createTenantEntities,
    indexEntitySearch,
    createAccounts,
    createDeviceApi,
  ],
};

/** All tables, in the order in which they are migrated. */
export function schemasOf(features: readonly Feature[]): Schema[] {
  const own = features.map(({ kinds, tables, migrations }) => ({
    entities: [...kinds, ...tables].flatMap(({ table }) =>
      typeof table === 'string' ? [] : table,
    ),
    migrations,
  }));
  return [telemetrySchema, firstTables, entityStateSchema, ...own];
}
