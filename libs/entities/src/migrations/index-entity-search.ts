import { sqlMigration } from '@thornbill/database';

// In lower case already, since ILIKE spends most of its time on lowering each row.
const searchable = (table: string): string => `
  ALTER TABLE ${table} ADD search_text text
    GENERATED ALWAYS AS (lower(name || E'\\n' || coalesce(label, ''))) STORED;
  CREATE INDEX ON ${table} USING gin (search_text gin_trgm_ops) WITH (gin_pending_list_limit = 512);`;

export const indexEntitySearch = sqlMigration(
  'IndexEntitySearch1798761710000',
  `
  CREATE EXTENSION IF NOT EXISTS pg_trgm;
  ${searchable('device')}
  ${searchable('asset')}
  `,
);
