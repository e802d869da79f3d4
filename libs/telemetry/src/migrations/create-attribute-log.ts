import { sqlMigration } from '@thornbill/database';

export const createAttributeLog = sqlMigration(
  'CreateAttributeLog',
  `
  -- The attributes that each recent transaction of a cluster has written. Null stands for any.
  CREATE TABLE ts_attribute_log (xid xid8 NOT NULL DEFAULT pg_current_xact_id(), identities text[]);
  CREATE INDEX ON ts_attribute_log (xid);
  `,
);
