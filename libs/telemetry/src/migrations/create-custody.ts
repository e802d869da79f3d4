import { sqlMigration } from '@thornbill/database';

export const createCustody = sqlMigration(
  'CreateCustody1798913000001',
  `
  -- A period in which an entity was a customer's. Its readers are that customer, and those that it
  -- was handed over to. The current period ends at 2^53.
  CREATE TABLE ts_custody (
    entity_id uuid NOT NULL,
    tenant_id uuid NOT NULL,
    start_ts bigint NOT NULL,
    end_ts bigint NOT NULL,
    readers uuid[] NOT NULL
  );
  CREATE INDEX ON ts_custody (entity_id, end_ts);

  -- One row. Nobody knows whose an entity was before this time.
  CREATE TABLE ts_custody_start AS SELECT (extract(epoch FROM now()) * 1000)::bigint AS ts;
  `,
);
