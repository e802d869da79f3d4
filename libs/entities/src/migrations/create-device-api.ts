import { sqlMigration } from '@thornbill/database';

const packageColumns = (table: string): string => `
  ALTER TABLE ${table}
    ADD firmware_id uuid REFERENCES ota_package DEFERRABLE INITIALLY DEFERRED,
    ADD software_id uuid REFERENCES ota_package DEFERRABLE INITIALLY DEFERRED;
  CREATE INDEX ON ${table} (firmware_id) WHERE firmware_id IS NOT NULL;
  CREATE INDEX ON ${table} (software_id) WHERE software_id IS NOT NULL;`;

const QUEUE_AGAIN = `ON CONFLICT (device_id, type) DO UPDATE SET revision = DEFAULT, is_announced = false`;

export const createDeviceApi = sqlMigration(
  'CreateDeviceApi1798761910000',
  `
  CREATE INDEX device_credentials_user_name ON device_credentials ((credentials_value::json ->> 'userName'))
    WHERE credentials_type = 'MQTT_BASIC';

  CREATE TABLE rpc (
    id uuid PRIMARY KEY,
    position bigint GENERATED ALWAYS AS IDENTITY,
    created_time bigint NOT NULL,
    tenant_id uuid NOT NULL,
    device_id uuid NOT NULL REFERENCES device ON DELETE CASCADE,
    expiration_time bigint NOT NULL,
    method text NOT NULL,
    params text NOT NULL,
    is_oneway boolean NOT NULL,
    retries int,
    additional_info text,
    status text NOT NULL,
    is_final boolean NOT NULL DEFAULT false,
    number bigint,
    retries_used int NOT NULL DEFAULT 0,
    response text
  );
  CREATE INDEX ON rpc (device_id, position);
  CREATE INDEX ON rpc (device_id) WHERE NOT is_final;

  CREATE TABLE device_claim (
    device_id uuid PRIMARY KEY REFERENCES device ON DELETE CASCADE,
    secret_hash text NOT NULL,
    expiration_time bigint NOT NULL
  );

  CREATE TABLE ota_package (
    id uuid PRIMARY KEY, created_time bigint NOT NULL, version bigint NOT NULL,
    tenant_id uuid NOT NULL REFERENCES tenant ON DELETE CASCADE,
    device_profile_id uuid REFERENCES device_profile ON DELETE CASCADE,
    type text NOT NULL,
    title text NOT NULL,
    version_label text NOT NULL,
    tag text, url text, file_name text, content_type text, checksum_algorithm text, checksum text,
    data_size bigint,
    additional_info json,
    CONSTRAINT ota_package_title UNIQUE (tenant_id, title, version_label)
  );
  CREATE INDEX ON ota_package (device_profile_id);

  CREATE TABLE ota_piece (
    package_id uuid REFERENCES ota_package ON DELETE CASCADE,
    position int,
    bytes bytea NOT NULL,
    PRIMARY KEY (package_id, position)
  );
  ${packageColumns('device')}
  ${packageColumns('device_profile')}

  -- Devices whose package has changed, until they have been told. Triggers fill it, so that no way
  -- of saving a device or a profile can forget to.
  CREATE TABLE ota_update (
    device_id uuid REFERENCES device ON DELETE CASCADE,
    type text,
    revision bigserial,
    is_announced boolean NOT NULL DEFAULT false,
    PRIMARY KEY (device_id, type)
  );

  CREATE FUNCTION queue_device_updates() RETURNS trigger LANGUAGE plpgsql AS $$
  BEGIN
    INSERT INTO ota_update (device_id, type)
    SELECT NEW.id, change.type FROM device_profile now
      LEFT JOIN device_profile was ON was.id = OLD.device_profile_id,
      LATERAL (VALUES
        ('FIRMWARE', coalesce(OLD.firmware_id, was.firmware_id), coalesce(NEW.firmware_id, now.firmware_id)),
        ('SOFTWARE', coalesce(OLD.software_id, was.software_id), coalesce(NEW.software_id, now.software_id))
      ) change (type, before, after)
    WHERE now.id = NEW.device_profile_id AND before IS DISTINCT FROM after ${QUEUE_AGAIN};
    RETURN NULL;
  END $$;
  CREATE TRIGGER ota AFTER INSERT OR UPDATE OF firmware_id, software_id, device_profile_id ON device
    FOR EACH ROW EXECUTE FUNCTION queue_device_updates();

  CREATE FUNCTION queue_profile_updates() RETURNS trigger LANGUAGE plpgsql AS $$
  BEGIN
    INSERT INTO ota_update (device_id, type)
    SELECT id, 'FIRMWARE' FROM device WHERE device_profile_id = NEW.id AND firmware_id IS NULL
      AND NEW.firmware_id IS DISTINCT FROM OLD.firmware_id
    UNION ALL
    SELECT id, 'SOFTWARE' FROM device WHERE device_profile_id = NEW.id AND software_id IS NULL
      AND NEW.software_id IS DISTINCT FROM OLD.software_id ${QUEUE_AGAIN};
    RETURN NULL;
  END $$;
  CREATE TRIGGER ota AFTER UPDATE OF firmware_id, software_id ON device_profile
    FOR EACH ROW EXECUTE FUNCTION queue_profile_updates();
  `,
);
