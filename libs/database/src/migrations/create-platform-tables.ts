import { sqlMigration } from '../schema.js';

export const createPlatformTables = sqlMigration(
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
