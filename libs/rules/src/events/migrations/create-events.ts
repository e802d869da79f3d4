import { sqlMigration } from '@thornbill/database';

// No foreign key: events are written in batches, for entities of any type. Purging an entity removes them.
export const createEvents = sqlMigration(
  'CreateEvents1798761640000',
  `
  CREATE TABLE event (
    id uuid NOT NULL,
    tenant_id uuid NOT NULL,
    entity_id uuid NOT NULL,
    created_us bigint NOT NULL,
    expires_at bigint,
    type text COLLATE "C" NOT NULL,
    body jsonb NOT NULL
  );
  CREATE INDEX ON event (tenant_id, entity_id, type, created_us);
  CREATE INDEX ON event (expires_at) WHERE expires_at IS NOT NULL;
  `,
);
