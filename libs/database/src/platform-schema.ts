import { type Schema, sqlMigration } from './schema.js';

const createPlatformTables = sqlMigration(
  'CreatePlatformTables1798761600000',
  `
  CREATE TABLE ownership_epoch (name text PRIMARY KEY, epoch bigint NOT NULL);

  -- The share lock makes a new owner's claim wait for the writes of the old one that passed.
  CREATE FUNCTION check_epoch(owned text, claimed bigint) RETURNS boolean LANGUAGE plpgsql AS $$
  BEGIN
    PERFORM FROM ownership_epoch WHERE name = owned AND epoch = claimed FOR SHARE;
    IF NOT FOUND THEN
      RAISE EXCEPTION '% has a newer owner', owned USING ERRCODE = 'TB001';
    END IF;
    RETURN true;
  END $$;

  CREATE TABLE queue_journal (
    topic text COLLATE "C" NOT NULL,
    first_offset bigint NOT NULL,
    end_offset bigint NOT NULL,
    records bytea NOT NULL,
    PRIMARY KEY (topic, end_offset)
  );
  -- Rows live for a second and are rarely read: compressing them would be wasted.
  ALTER TABLE queue_journal ALTER records SET STORAGE EXTERNAL;

  CREATE TABLE queue_offset (topic text COLLATE "C" PRIMARY KEY, committed bigint NOT NULL);

  CREATE TABLE outbox (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    due_at timestamptz NOT NULL,
    codec text NOT NULL,
    topic text,
    payload bytea NOT NULL
  );
  `,
);

const addDatabaseFormat = sqlMigration(
  'AddDatabaseFormat1798900100000',
  `
  CREATE TABLE database_format (version int PRIMARY KEY, release text NOT NULL);
  INSERT INTO database_format VALUES (1, '0.1.0');

  -- Release 0.1.0 checks no format, but reads the table of this name first of all.
  CREATE FUNCTION refuse_first_release() RETURNS boolean LANGUAGE plpgsql AS $$
  BEGIN
    RAISE EXCEPTION 'A newer Thornbill has upgraded this database, and 0.1.0 cannot run on it. Run the newer one, or restore a backup from before the upgrade.';
  END $$;
  CREATE VIEW migrations AS SELECT 0 AS id WHERE refuse_first_release();
  `,
);

const addServiceHeartbeat = sqlMigration(
  'AddServiceHeartbeat1798900100001',
  `
  CREATE TABLE service_heartbeat (
    id uuid PRIMARY KEY,
    beat bigint NOT NULL,
    timeline text,
    beat_at timestamptz NOT NULL
  );

  -- Each promotion of a standby starts a new timeline. Hosts with a log of their own do not tell.
  CREATE FUNCTION wal_timeline() RETURNS text LANGUAGE plpgsql AS $$
  BEGIN
    RETURN left(pg_walfile_name(pg_current_wal_lsn()), 8);
  EXCEPTION WHEN feature_not_supported OR object_not_in_prerequisite_state OR insufficient_privilege THEN
    RETURN NULL;
  END $$;
  `,
);

export const platformSchema: Schema = {
  entities: [],
  migrations: [createPlatformTables, addDatabaseFormat, addServiceHeartbeat],
};
