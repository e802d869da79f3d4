import {
  type EntityKind,
  entityTable,
  keptForTenant,
  type TenantEntity,
} from '@thornbill/entities';

/** Its time series count what one rule engine made of a tenant's messages from one queue. */
export interface QueueStats extends TenantEntity {
  readonly queueName: string;
  readonly serviceId: string;
}

export const queueStatsKind = {
  type: 'QUEUE_STATS',
  label: 'Queue statistics',
  table: entityTable<QueueStats>('queue_stats', {
    tenantId: 'uuid',
    queueName: 'text',
    serviceId: 'text',
  }),
  references: { tenantId: 'TENANT', serviceId: null },
  customer: 'none',
  deletion: 'cascade',
  access: keptForTenant(),
  nameProperty: 'queueName',
  queryFields: ['queueName', 'serviceId'],
  searched: ['queueName'],
  tenantOf: ({ tenantId }) => tenantId,
  json: ({ version, ...typed }, { serviceId }) => ({ ...typed, serviceId }),
} satisfies EntityKind<QueueStats>;
