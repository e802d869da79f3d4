import { sqlMigration } from '@thornbill/database';

export const createEntityTtl = sqlMigration(
  'CreateEntityTtl1798913000003',
  `
  -- The TTL that expiry last found on an entity, in seconds. Until due_ts, it also keeps what
  -- former_ttl keeps. An entity without a TTL has no row.
  CREATE TABLE entity_ttl (
    tenant_id uuid NOT NULL,
    entity_id uuid NOT NULL,
    ttl float8 NOT NULL,
    former_ttl float8 NOT NULL,
    due_ts bigint NOT NULL,
    PRIMARY KEY (tenant_id, entity_id)
  );
  `,
);
