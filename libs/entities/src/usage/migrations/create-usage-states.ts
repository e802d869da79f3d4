import { sqlMigration } from '@thornbill/database';

export const createUsageStates = sqlMigration(
  'CreateUsageStates1798761810000',
  `
  -- states holds the features that are not ENABLED.
  CREATE TABLE api_usage_state (
    id uuid PRIMARY KEY DEFAULT gen_random_uuid(),
    created_time bigint NOT NULL,
    version bigint NOT NULL DEFAULT 1,
    tenant_id uuid NOT NULL UNIQUE REFERENCES tenant ON DELETE CASCADE,
    name text NOT NULL DEFAULT 'API usage',
    states jsonb NOT NULL DEFAULT '{}',
    published_states jsonb
  );
  INSERT INTO api_usage_state (created_time, tenant_id) SELECT created_time, id FROM tenant;

  -- The newest hour that has a count, as its start, and that count.
  ALTER TABLE tenant_usage
    ADD hour bigint NOT NULL DEFAULT 0,
    ADD hour_total bigint NOT NULL DEFAULT 0;
  `,
);
