import { sqlMigration } from '@thornbill/database';

export const addSourceTime = sqlMigration(
  'AddSourceTimeToEntityViews',
  'ALTER TABLE entity_view ADD source_time bigint',
);
