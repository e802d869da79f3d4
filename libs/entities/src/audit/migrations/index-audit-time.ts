import { sqlMigration } from '@thornbill/database';

export const indexAuditTime = sqlMigration(
  'IndexAuditTime1798762200000',
  'CREATE INDEX ON audit_log (created_time)',
);
