import { sqlMigration } from '@thornbill/database';

// The hash cannot be worked out in SQL, so a row starts without a layout, and tb-core fills it in.
export const createDevicePartitions = sqlMigration(
  'CreateDevicePartitions',
  `
  CREATE TABLE device_partition (
    device_id uuid PRIMARY KEY REFERENCES device ON DELETE CASCADE,
    layout text COLLATE "C" NOT NULL DEFAULT '',
    partition int NOT NULL DEFAULT 0
  );
  INSERT INTO device_partition SELECT id FROM device;
  CREATE INDEX ON device_partition (layout, partition, device_id);

  CREATE FUNCTION add_device_partitions() RETURNS trigger LANGUAGE plpgsql AS $$
  BEGIN
    INSERT INTO device_partition SELECT id FROM added;
    RETURN NULL;
  END $$;
  CREATE TRIGGER add_partitions AFTER INSERT ON device REFERENCING NEW TABLE AS added
    FOR EACH STATEMENT EXECUTE FUNCTION add_device_partitions();
  `,
);
