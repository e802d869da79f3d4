import { addDatabaseFormat } from './migrations/add-database-format.js';
import { addServiceHeartbeat } from './migrations/add-service-heartbeat.js';
import { createPlatformTables } from './migrations/create-platform-tables.js';
import type { Schema } from './schema.js';

export const platformSchema: Schema = {
  entities: [],
  migrations: [createPlatformTables, addDatabaseFormat, addServiceHeartbeat],
};
