import { sqlMigration } from '@thornbill/database';

const ENTITY = 'id uuid PRIMARY KEY, created_time bigint NOT NULL, version bigint NOT NULL';
const OF_TENANT = 'tenant_id uuid NOT NULL REFERENCES tenant ON DELETE CASCADE';
const OF_CUSTOMER = 'customer_id uuid REFERENCES customer ON DELETE SET NULL';

export const createTenantEntities = sqlMigration(
  'CreateTenantEntities1798761700000',
  `
  CREATE TABLE customer (
    ${ENTITY},
    ${OF_TENANT},
    title text NOT NULL,
    is_public boolean NOT NULL,
    country text, state text, city text, address text, address2 text, zip text,
    phone text, email text,
    additional_info json,
    CONSTRAINT customer_title UNIQUE (tenant_id, title)
  );

  ALTER TABLE app_user
    ADD customer_id uuid CONSTRAINT app_user_has_customer REFERENCES customer ON DELETE CASCADE,
    ADD read_only boolean NOT NULL DEFAULT false,
    ADD CHECK ((authority = 'CUSTOMER_USER') = (customer_id IS NOT NULL));
  CREATE INDEX ON app_user (customer_id);

  CREATE TABLE dashboard (
    ${ENTITY},
    ${OF_TENANT},
    title text NOT NULL,
    image text,
    mobile_hide boolean NOT NULL,
    mobile_order int,
    customer_ids jsonb NOT NULL,
    configuration json
  );
  CREATE INDEX ON dashboard (tenant_id);

  ALTER TABLE device ADD ${OF_CUSTOMER};
  CREATE INDEX ON device (customer_id) WHERE customer_id IS NOT NULL;
  ALTER TABLE device_profile ADD default_dashboard_id uuid REFERENCES dashboard ON DELETE SET NULL;
  CREATE INDEX ON device_profile (default_dashboard_id);

  CREATE TABLE asset_profile (
    ${ENTITY},
    ${OF_TENANT},
    name text NOT NULL,
    description text,
    image text,
    is_default boolean NOT NULL,
    default_rule_chain_id uuid CONSTRAINT asset_profile_has_chain REFERENCES rule_chain,
    default_dashboard_id uuid REFERENCES dashboard ON DELETE SET NULL,
    default_queue_name text,
    CONSTRAINT asset_profile_name UNIQUE (tenant_id, name),
    UNIQUE (id, name)
  );
  CREATE UNIQUE INDEX asset_profile_default ON asset_profile (tenant_id) WHERE is_default;
  CREATE INDEX ON asset_profile (default_rule_chain_id);
  CREATE INDEX ON asset_profile (default_dashboard_id);
  INSERT INTO asset_profile (id, created_time, version, tenant_id, name, description, is_default)
  SELECT gen_random_uuid(), created_time, 1, id, 'default', 'Default asset profile', true FROM tenant;

  CREATE TABLE asset (
    ${ENTITY},
    ${OF_TENANT},
    ${OF_CUSTOMER},
    name text NOT NULL,
    type text NOT NULL,
    label text,
    asset_profile_id uuid NOT NULL,
    additional_info json,
    CONSTRAINT asset_name UNIQUE (tenant_id, name),
    CONSTRAINT asset_has_profile FOREIGN KEY (asset_profile_id, type)
      REFERENCES asset_profile (id, name) ON UPDATE CASCADE
  );
  CREATE INDEX ON asset (tenant_id, created_time);
  CREATE INDEX ON asset (asset_profile_id);
  CREATE INDEX ON asset (customer_id) WHERE customer_id IS NOT NULL;

  -- Both ends are of one tenant, or both are the system's.
  CREATE TABLE relation (
    tenant_id uuid REFERENCES tenant ON DELETE CASCADE,
    from_id uuid NOT NULL,
    to_id uuid NOT NULL,
    version bigint NOT NULL,
    from_type text NOT NULL,
    to_type text NOT NULL,
    type_group text NOT NULL,
    relation_type text NOT NULL,
    additional_info json,
    PRIMARY KEY (from_id, type_group, relation_type, to_id)
  );
  CREATE INDEX ON relation (to_id);
  CREATE INDEX ON relation (tenant_id);

  CREATE TABLE alarm (
    ${ENTITY},
    ${OF_TENANT},
    ${OF_CUSTOMER},
    originator_id uuid NOT NULL,
    assignee_id uuid REFERENCES app_user ON DELETE SET NULL,
    start_ts bigint NOT NULL,
    end_ts bigint NOT NULL,
    ack_ts bigint NOT NULL,
    clear_ts bigint NOT NULL,
    assign_ts bigint NOT NULL,
    acknowledged boolean NOT NULL,
    cleared boolean NOT NULL,
    propagate boolean NOT NULL,
    propagate_to_owner boolean NOT NULL,
    propagate_to_tenant boolean NOT NULL,
    originator_type text NOT NULL,
    type text NOT NULL,
    severity text NOT NULL,
    status text NOT NULL,
    propagate_relation_types json NOT NULL,
    details json
  );
  CREATE UNIQUE INDEX alarm_active ON alarm (originator_id, type) WHERE NOT cleared;
  CREATE INDEX ON alarm (originator_id, created_time);
  CREATE INDEX ON alarm (tenant_id, created_time);
  CREATE INDEX ON alarm (tenant_id, type);
  CREATE INDEX ON alarm (customer_id, created_time) WHERE customer_id IS NOT NULL;
  CREATE INDEX ON alarm (assignee_id) WHERE assignee_id IS NOT NULL;

  -- The entities under which an alarm is listed: its originator, and those that it propagates to.
  CREATE TABLE entity_alarm (
    entity_id uuid,
    alarm_id uuid REFERENCES alarm ON DELETE CASCADE,
    PRIMARY KEY (entity_id, alarm_id)
  );
  CREATE INDEX ON entity_alarm (alarm_id);

  CREATE TABLE alarm_comment (
    id uuid PRIMARY KEY,
    created_time bigint NOT NULL,
    alarm_id uuid NOT NULL REFERENCES alarm ON DELETE CASCADE,
    user_id uuid,
    type text NOT NULL,
    comment json NOT NULL
  );
  CREATE INDEX ON alarm_comment (alarm_id);

  CREATE TABLE audit_log (
    id uuid PRIMARY KEY,
    created_time bigint NOT NULL,
    tenant_id uuid REFERENCES tenant ON DELETE CASCADE,
    customer_id uuid,
    entity_id uuid NOT NULL,
    user_id uuid NOT NULL,
    entity_type text NOT NULL,
    entity_name text,
    user_name text NOT NULL,
    action_type text NOT NULL,
    action_status text NOT NULL,
    action_failure_details text NOT NULL,
    action_data json NOT NULL
  );
  CREATE INDEX ON audit_log (tenant_id, created_time);
  CREATE INDEX ON audit_log (entity_id);
  `,
);
