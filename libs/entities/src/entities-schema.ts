import type { Schema } from '@thornbill/database';
import { entityStateSchema } from '@thornbill/entity-state';
import { commentTable } from './alarms/alarm-comment.js';
import { apiKeyKind } from './api-keys/api-key.js';
import { auditTable } from './audit/action.js';
import { countDeadLetters, createDeadLetters } from './dead-letters/dead-letter-table.js';
import { credentialsTable } from './devices/device-credentials.js';
import { ENTITY_KINDS } from './entity-kinds.js';
import { createEvents } from './events/event-table.js';
import { createDeviceApi } from './migrations/create-device-api.js';
import { createEntities } from './migrations/create-entities.js';
import { createListening } from './migrations/create-listening.js';
import { createTenantEntities } from './migrations/create-tenant-entities.js';
import { createTenantTraffic } from './migrations/create-tenant-traffic.js';
import { createUsageStates } from './migrations/create-usage-states.js';
import { createAccounts } from './migrations/create-accounts.js';
import { indexAuditTime } from './migrations/index-audit-time.js';
import { indexEntitySearch } from './migrations/index-entity-search.js';
import { moveNodeStates } from './migrations/move-node-states.js';
import { createQueryTimeLimit } from './queries/time-limit.js';
import { createQueueStats } from './queues/queue-stats.js';
import { ruleLinkTable, ruleNodeTable } from './rule-chains/rule-chain.js';
import { userCredentialsTable } from './users/user.js';

export const entitiesSchema: Schema = {
  entities: [
    ...ENTITY_KINDS.map(({ table }) => table),
    apiKeyKind.table,
    auditTable,
    commentTable,
    credentialsTable,
    ruleLinkTable,
    ruleNodeTable,
    userCredentialsTable,
  ],
  migrations: [
    ...entityStateSchema.migrations,
    moveNodeStates,
    createDeviceApi,
    createListening,
    createTenantEntities,
    indexAuditTime,
    indexEntitySearch,
    createAccounts,
    createEntities,
    createDeadLetters,
    countDeadLetters,
    createQueryTimeLimit,
    createUsageStates,
    createQueueStats,
    createTenantTraffic,
    createEvents,
  ],
};
