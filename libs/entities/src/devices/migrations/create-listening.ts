import { sqlMigration } from '@thornbill/database';

export const createListening = sqlMigration(
  'CreateListening1798900200003',
  `
  -- One row. Devices could be heard up to until_ts, except in the outages, each [start, end].
  CREATE TABLE platform_listening (until_ts bigint NOT NULL, outages jsonb NOT NULL);
  INSERT INTO platform_listening VALUES (0, '[]');
  `,
);
