import { sqlMigration } from '@thornbill/database';

export const createAccounts = sqlMigration(
  'CreateAccounts1798761720000',
  `
  ALTER TABLE tenant ADD deleting_since bigint;

  ALTER TABLE user_credentials
    ADD enabled boolean NOT NULL DEFAULT true,
    ADD token_epoch int NOT NULL DEFAULT 0,
    ADD reset_token_hash text UNIQUE,
    ADD reset_expiry_time bigint;

  CREATE TABLE revoked_session (id uuid PRIMARY KEY, expiry_time bigint NOT NULL);
  CREATE INDEX ON revoked_session (expiry_time);

  CREATE TABLE api_key (
    id uuid PRIMARY KEY,
    created_time bigint NOT NULL,
    version bigint NOT NULL,
    tenant_id uuid,
    user_id uuid NOT NULL REFERENCES app_user ON DELETE CASCADE,
    expiration_time bigint NOT NULL,
    enabled boolean NOT NULL,
    read_only boolean NOT NULL,
    description text NOT NULL,
    value_hash text NOT NULL UNIQUE
  );
  CREATE INDEX ON api_key (user_id);

  CREATE TABLE admin_settings (
    key text PRIMARY KEY,
    id uuid NOT NULL,
    created_time bigint NOT NULL,
    json_value json NOT NULL,
    secrets bytea NOT NULL
  );
  `,
);
