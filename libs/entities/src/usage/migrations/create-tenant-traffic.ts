import { sqlMigration } from '@thornbill/database';

export const createTenantTraffic = sqlMigration(
  'CreateTenantTraffic1798762100000',
  `
  -- A ring of the last hour: slot is the minute within its hour, and minute counts from 1970.
  CREATE TABLE tenant_traffic (
    tenant_id uuid NOT NULL REFERENCES tenant ON DELETE CASCADE,
    slot int,
    minute int NOT NULL,
    messages bigint NOT NULL,
    PRIMARY KEY (tenant_id, slot)
  );
  `,
);
