import { sqlMigration } from '../schema.js';

export const addDatabaseFormat = sqlMigration(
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
