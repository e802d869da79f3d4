import { sqlMigration } from '@thornbill/database';
import { keptForTenant } from '../common/access.js';
import type { EntityKind } from '../common/entity-kind.js';
import { entityTable, type TenantEntity } from '../common/table.js';

/** Its time series count what one rule engine made of a tenant's messages from one queue. */
export interface QueueStats extends TenantEntity {
  readonly queueName: string;
  readonly serviceId: string;
}

export const queueStatsKind: EntityKind<QueueStats> = {
  type: 'QUEUE_STATS',
  label: 'Queue statistics',
  table: entityTable<QueueStats>('queue_stats', {
    tenantId: 'uuid',
    queueName: 'text',
    serviceId: 'text',
  }),
  access: keptForTenant(),
  nameProperty: 'queueName',
  searched: ['queueName'],
  tenantOf: ({ tenantId }) => tenantId,
};

export const createQueueStats = sqlMigration(
  'CreateQueueStats1798762010000',
  `
  CREATE TABLE queue_stats (
    id uuid PRIMARY KEY DEFAULT gen_random_uuid(),
    created_time bigint NOT NULL,
    version bigint NOT NULL DEFAULT 1,
    tenant_id uuid NOT NULL REFERENCES tenant ON DELETE CASCADE,
    queue_name text NOT NULL,
    service_id text NOT NULL,
    UNIQUE (tenant_id, queue_name, service_id)
  );
  `,
);
