import { sqlMigration } from '../schema.js';

export const addServiceHeartbeat = sqlMigration(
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
