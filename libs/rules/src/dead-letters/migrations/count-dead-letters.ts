import { sqlMigration } from '@thornbill/database';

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
