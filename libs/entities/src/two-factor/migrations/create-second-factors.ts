import { sqlMigration } from '@thornbill/database';

export const createSecondFactors = sqlMigration(
  'CreateSecondFactors',
  `
  CREATE TABLE second_factor (
    user_id uuid NOT NULL REFERENCES app_user ON DELETE CASCADE,
    type text NOT NULL,
    is_default boolean NOT NULL,
    contact text,
    secrets bytea,
    used_steps json NOT NULL,
    proven_in uuid,
    proven_time bigint,
    PRIMARY KEY (user_id, type)
  );

  CREATE TABLE sent_code (
    user_id uuid NOT NULL REFERENCES app_user ON DELETE CASCADE,
    type text NOT NULL,
    sent_time bigint NOT NULL,
    code_hash text NOT NULL,
    PRIMARY KEY (user_id, type)
  );
  `,
);
