import { sqlMigration } from '@thornbill/database';

export const boundReads = sqlMigration(
  'BoundReads1798900200004',
  `
  CREATE FUNCTION refuse_read() RETURNS boolean LANGUAGE plpgsql AS $$
  BEGIN
    RAISE EXCEPTION 'The values are too large for one read' USING ERRCODE = 'TB020';
  END $$;
  `,
);
