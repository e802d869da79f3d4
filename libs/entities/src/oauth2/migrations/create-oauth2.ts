import { sqlMigration } from '@thornbill/database';

export const createOAuth2 = sqlMigration(
  'CreateOAuth2',
  `
  CREATE TABLE oauth2_client (
    id uuid PRIMARY KEY,
    created_time bigint NOT NULL,
    version bigint NOT NULL,
    tenant_id uuid REFERENCES tenant ON DELETE CASCADE,
    title text NOT NULL,
    required_for text NOT NULL,
    has_own_callback boolean NOT NULL,
    configuration json NOT NULL,
    secrets bytea,
    additional_info json
  );
  CREATE INDEX ON oauth2_client (tenant_id);

  CREATE TABLE external_account (
    client_id uuid NOT NULL REFERENCES oauth2_client ON DELETE CASCADE,
    subject text NOT NULL,
    user_id uuid NOT NULL REFERENCES app_user ON DELETE CASCADE,
    PRIMARY KEY (client_id, subject),
    UNIQUE (user_id, client_id)
  );

  CREATE TABLE unconfirmed_address (user_id uuid PRIMARY KEY REFERENCES app_user ON DELETE CASCADE);

  CREATE TABLE domain (
    id uuid PRIMARY KEY,
    created_time bigint NOT NULL,
    version bigint NOT NULL,
    name text NOT NULL CONSTRAINT domain_name UNIQUE,
    oauth2_enabled boolean NOT NULL,
    propagate_to_edge boolean NOT NULL,
    client_ids jsonb NOT NULL
  );
  `,
);
