import { sqlMigration } from '@thornbill/database';

// Not unique, since stored addresses may differ only by case.
export const indexEmailCase = sqlMigration(
  'IndexEmailCase1798915100000',
  `CREATE INDEX app_user_email_ascii ON app_user (lower(regexp_replace(email COLLATE "C", '[^!-~]', '', 'g')))`,
);
