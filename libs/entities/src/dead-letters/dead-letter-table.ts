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

/**
 * `readings` never expire. `refused` is a payload that a transport acknowledged and could not use.
 * `unknown` was written by version 0.1.0, and only its record tells whether it holds readings.
 */
export type LetterKind = 'readings' | 'refused' | 'other' | 'unknown';

export const countDeadLetters = sqlMigration(
  'CountDeadLetters1798900300000',
  `
  ALTER TABLE dead_letter
    ADD kind text NOT NULL DEFAULT 'unknown',
    ADD sender_id uuid,
    ADD counted_bytes int NOT NULL DEFAULT 0,
    ADD received_us bigint;
  CREATE INDEX ON dead_letter (received_us);
  CREATE INDEX dead_letter_oldest ON dead_letter (tenant_id, coalesce(received_us, 0));
  DROP INDEX dead_letter_created_time_idx;
  CREATE INDEX dead_letter_expiring ON dead_letter (created_time, id) WHERE kind <> 'readings';

  CREATE TABLE dead_letter_total (
    sender_id uuid NOT NULL,
    tenant_id uuid NOT NULL,
    kind text NOT NULL,
    bytes bigint NOT NULL,
    is_full boolean NOT NULL DEFAULT false,
    PRIMARY KEY (sender_id, tenant_id, kind)
  );
  `,
);
