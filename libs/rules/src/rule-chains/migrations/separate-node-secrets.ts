import { sqlMigration } from '@thornbill/database';

// Each configuration was encrypted whole. It stays so until a start splits it.
export const separateNodeSecrets = sqlMigration(
  'SeparateNodeSecrets1798915000000',
  `
  ALTER TABLE rule_node RENAME configuration TO secrets;
  ALTER TABLE rule_node ALTER secrets DROP NOT NULL, ADD configuration text;
  `,
);
