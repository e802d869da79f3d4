import { sqlMigration } from '@thornbill/database';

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
