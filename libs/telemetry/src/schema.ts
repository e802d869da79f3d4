import type { Schema } from '@thornbill/database';
import { boundReads } from './migrations/bound-reads.js';
import { createAttributeLog } from './migrations/create-attribute-log.js';
import { createCustody } from './migrations/create-custody.js';
import { createPlatformClock } from './migrations/create-platform-clock.js';
import { createTelemetryTables } from './migrations/create-telemetry-tables.js';
import { createTombstones } from './migrations/create-tombstones.js';
import { inheritCustody } from './migrations/inherit-custody.js';
import { rankLatestValues } from './migrations/rank-latest-values.js';
import { shardHistory } from './migrations/shard-history.js';

export const telemetrySchema: Schema = {
  entities: [],
  migrations: [
    createTelemetryTables,
    createPlatformClock,
    rankLatestValues,
    createTombstones,
    boundReads,
    createCustody,
    inheritCustody,
    shardHistory,
    createAttributeLog,
  ],
};
