import { sqlMigration } from '@thornbill/database';

const ENTITY = 'id uuid PRIMARY KEY, created_time bigint NOT NULL, version bigint NOT NULL';
const OF_TENANT = 'tenant_id uuid NOT NULL REFERENCES tenant ON DELETE CASCADE';

export const createEntities = sqlMigration(
  'CreateEntities1798761620000',
  `
  CREATE TABLE tenant_profile (
    ${ENTITY},
    name text NOT NULL CONSTRAINT tenant_profile_name UNIQUE,
    description text,
    is_default boolean NOT NULL,
    isolated_tb_rule_engine boolean NOT NULL,
    profile_data json NOT NULL
  );
  CREATE UNIQUE INDEX tenant_profile_default ON tenant_profile (is_default) WHERE is_default;

  CREATE TABLE tenant (
    ${ENTITY},
    title text NOT NULL,
    tenant_profile_id uuid NOT NULL CONSTRAINT tenant_has_profile REFERENCES tenant_profile,
    country text, state text, city text, address text, address2 text, zip text,
    phone text, email text,
    additional_info json
  );
  CREATE INDEX ON tenant (tenant_profile_id);

  -- No foreign key: a deleted tenant's queues stay until they are drained and removed.
  CREATE TABLE queue (
    ${ENTITY},
    tenant_id uuid,
    name text NOT NULL,
    topic text NOT NULL,
    poll_interval int NOT NULL,
    partitions int NOT NULL,
    consumer_per_partition boolean NOT NULL,
    pack_processing_timeout int NOT NULL,
    submit_strategy json NOT NULL,
    processing_strategy json NOT NULL,
    additional_info json,
    consumed_partitions int NOT NULL,
    existing_partitions int NOT NULL,
    shrunk_time bigint NOT NULL,
    CONSTRAINT queue_topic UNIQUE NULLS NOT DISTINCT (tenant_id, topic),
    CHECK (partitions <= consumed_partitions AND consumed_partitions <= existing_partitions)
  );

  CREATE TABLE app_user (
    ${ENTITY},
    tenant_id uuid CONSTRAINT app_user_has_tenant REFERENCES tenant ON DELETE CASCADE,
    email text NOT NULL CONSTRAINT app_user_email UNIQUE,
    authority text NOT NULL,
    first_name text, last_name text, phone text,
    additional_info json,
    CHECK ((authority = 'SYS_ADMIN') = (tenant_id IS NULL))
  );
  CREATE INDEX ON app_user (tenant_id);

  CREATE TABLE user_credentials (
    user_id uuid PRIMARY KEY REFERENCES app_user ON DELETE CASCADE,
    password_hash text,
    activation_token_hash text UNIQUE,
    activation_expiry_time bigint,
    last_login_time bigint
  );

  CREATE TABLE rule_chain (
    ${ENTITY},
    ${OF_TENANT},
    name text NOT NULL,
    type text NOT NULL,
    is_default boolean NOT NULL,
    first_rule_node_id uuid,
    debug_mode boolean NOT NULL,
    configuration json,
    additional_info json,
    CONSTRAINT rule_chain_root_is_core CHECK (type = 'CORE' OR NOT is_default)
  );
  CREATE INDEX ON rule_chain (tenant_id);
  CREATE UNIQUE INDEX rule_chain_default ON rule_chain (tenant_id) WHERE is_default;

  CREATE TABLE rule_node (
    id uuid PRIMARY KEY,
    created_time bigint NOT NULL,
    rule_chain_id uuid NOT NULL REFERENCES rule_chain ON DELETE CASCADE,
    position int NOT NULL,
    type text NOT NULL,
    name text NOT NULL,
    configuration text NOT NULL,
    configuration_version int NOT NULL,
    debug_settings json,
    singleton_mode boolean NOT NULL,
    queue_name text,
    additional_info json
  );
  CREATE INDEX ON rule_node (rule_chain_id);

  CREATE TABLE rule_link (
    rule_chain_id uuid NOT NULL REFERENCES rule_chain ON DELETE CASCADE,
    from_id uuid REFERENCES rule_node ON DELETE CASCADE,
    to_id uuid REFERENCES rule_node ON DELETE CASCADE,
    label text,
    PRIMARY KEY (from_id, to_id, label)
  );
  CREATE INDEX ON rule_link (rule_chain_id);
  CREATE INDEX ON rule_link (to_id);

  CREATE TABLE device_profile (
    ${ENTITY},
    ${OF_TENANT},
    name text NOT NULL,
    description text,
    image text,
    is_default boolean NOT NULL,
    transport_type text NOT NULL,
    provision_type text NOT NULL,
    provision_device_key text CONSTRAINT device_profile_provision_key UNIQUE,
    profile_data json NOT NULL,
    default_rule_chain_id uuid CONSTRAINT device_profile_has_chain REFERENCES rule_chain,
    default_queue_name text,
    CONSTRAINT device_profile_name UNIQUE (tenant_id, name),
    UNIQUE (id, name)
  );
  CREATE UNIQUE INDEX device_profile_default ON device_profile (tenant_id) WHERE is_default;
  CREATE INDEX ON device_profile (default_rule_chain_id);

  CREATE TABLE device (
    ${ENTITY},
    ${OF_TENANT},
    name text NOT NULL,
    type text NOT NULL,
    label text,
    device_profile_id uuid NOT NULL,
    device_data json NOT NULL,
    additional_info json,
    CONSTRAINT device_name UNIQUE (tenant_id, name),
    -- Renaming a profile rewrites the type of its devices.
    CONSTRAINT device_has_profile FOREIGN KEY (device_profile_id, type)
      REFERENCES device_profile (id, name) ON UPDATE CASCADE
  );
  CREATE INDEX ON device (tenant_id, created_time);
  CREATE INDEX ON device (device_profile_id);

  CREATE TABLE device_credentials (
    ${ENTITY},
    device_id uuid NOT NULL UNIQUE REFERENCES device ON DELETE CASCADE,
    credentials_type text NOT NULL,
    credentials_id text COLLATE "C" NOT NULL CONSTRAINT device_credentials_id UNIQUE,
    credentials_value text
  );

  CREATE TABLE tenant_usage (
    ${OF_TENANT},
    month int,
    counter text,
    total bigint NOT NULL,
    PRIMARY KEY (tenant_id, month, counter)
  );
  CREATE TABLE usage_offset (
    topic text PRIMARY KEY,
    next_offset bigint NOT NULL,
    newest_ts bigint NOT NULL
  );

  CREATE TABLE installation (
    is_only_row boolean PRIMARY KEY DEFAULT true CHECK (is_only_row),
    key_check bytea NOT NULL,
    installed_time bigint,
    sample_device_id uuid REFERENCES device ON DELETE SET NULL
  );
  `,
);
