import { sqlMigration } from '@thornbill/database';

export const addImpersonator = sqlMigration(
  'AddImpersonator1798915200000',
  `
  ALTER TABLE audit_log ADD impersonator_id uuid, ADD impersonator_name text;
  CREATE INDEX ON audit_log (impersonator_id, created_time) WHERE impersonator_id IS NOT NULL;
  `,
);
