import { sqlMigration } from '@thornbill/database';

export const addSignIn = sqlMigration(
  'AddSignIn',
  `
  ALTER TABLE app_user ADD may_operate boolean NOT NULL DEFAULT false;
  ALTER TABLE api_key ADD may_operate boolean NOT NULL DEFAULT false;

  ALTER TABLE user_credentials
    ADD password_time bigint NOT NULL DEFAULT (extract(epoch FROM now()) * 1000)::bigint,
    ADD former_passwords json NOT NULL DEFAULT '[]',
    ADD failed_logins int NOT NULL DEFAULT 0,
    ADD failed_codes int NOT NULL DEFAULT 0,
    ADD failed_code_times json NOT NULL DEFAULT '[]';

  CREATE TABLE security_settings (key text PRIMARY KEY, value json NOT NULL);

  CREATE TABLE login_session (
    id uuid PRIMARY KEY,
    user_id uuid NOT NULL REFERENCES app_user ON DELETE CASCADE,
    token_epoch int NOT NULL,
    created_time bigint NOT NULL,
    renewed_time bigint NOT NULL,
    expiry_time bigint NOT NULL,
    client_address text NOT NULL,
    user_agent text,
    provider_name text,
    impersonator_name text
  );
  CREATE INDEX ON login_session (user_id, renewed_time);
  CREATE INDEX ON login_session (expiry_time);
  `,
);
