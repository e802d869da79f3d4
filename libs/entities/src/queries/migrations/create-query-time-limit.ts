import { sqlMigration } from '@thornbill/database';

export const createQueryTimeLimit = sqlMigration(
  'CreateQueryTimeLimit1798900300001',
  `
  CREATE FUNCTION end_slow_query() RETURNS boolean LANGUAGE plpgsql PARALLEL SAFE COST 1 AS $$
    BEGIN RAISE EXCEPTION 'The query is too slow' USING ERRCODE = 'TB030'; END
  $$;
  `,
);
