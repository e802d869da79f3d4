import { sqlMigration } from '@thornbill/database';

// No foreign key, so that writing a dead letter can fail for no reason but an outage.
export const createDeadLetters = sqlMigration(
  'CreateDeadLetters1798761630000',
  `
  CREATE TABLE dead_letter (
    id uuid PRIMARY KEY,
    created_time bigint NOT NULL,
    tenant_id uuid,
    rule_chain_id uuid,
    rule_node_id uuid,
    topic text NOT NULL,
    cause text NOT NULL,
    record bytea NOT NULL
  );
  CREATE INDEX ON dead_letter (tenant_id, created_time, id);
  CREATE INDEX ON dead_letter (created_time);
  `,
);
