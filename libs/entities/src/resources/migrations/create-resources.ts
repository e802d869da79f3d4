import { sqlMigration } from '@thornbill/database';

export const createResources = sqlMigration(
  'CreateResources',
  `
  CREATE TABLE resource (
    id uuid PRIMARY KEY,
    created_time bigint NOT NULL,
    version bigint NOT NULL,
    tenant_id uuid REFERENCES tenant ON DELETE CASCADE,
    title text NOT NULL,
    resource_type text NOT NULL,
    resource_sub_type text,
    resource_key text COLLATE "C" NOT NULL,
    file_name text NOT NULL,
    etag text NOT NULL,
    data_size bigint NOT NULL,
    descriptor json,
    is_public boolean NOT NULL,
    public_resource_key text UNIQUE,
    UNIQUE (tenant_id, resource_type, resource_key)
  );
  CREATE UNIQUE INDEX ON resource (resource_type, resource_key) WHERE tenant_id IS NULL;
  CREATE INDEX ON resource (tenant_id, etag);

  CREATE TABLE resource_piece (
    resource_id uuid NOT NULL REFERENCES resource ON DELETE CASCADE,
    etag text NOT NULL,
    position int NOT NULL,
    tenant_id uuid,
    bytes bytea NOT NULL,
    PRIMARY KEY (resource_id, etag, position)
  );
  CREATE INDEX ON resource_piece (tenant_id);
  `,
);
