import { type Schema, sqlMigration } from '@thornbill/database';

// No foreign keys: a check per point would cost more than the write. Purging an entity cleans up.
const createTelemetryTables = sqlMigration(
  'CreateTelemetryTables1798761610000',
  `
  CREATE TABLE ts_key (
    id int GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    tenant_id uuid NOT NULL,
    name text COLLATE "C" NOT NULL,
    UNIQUE (tenant_id, name)
  );

  -- A row per message, appended. data is {"<key id>": value}.
  CREATE TABLE ts_head (
    entity_id uuid NOT NULL,
    ts bigint NOT NULL,
    received_us bigint NOT NULL,
    data jsonb NOT NULL
  );
  CREATE INDEX ts_head_entity_ts ON ts_head (entity_id, ts);

  -- A row per entity and page of 16 key ids. data is {"<key id>": [ts, received_us, value]}, and
  -- min_ts and max_ts bound its times. Half of each block stays free, so that updates stay in it.
  CREATE TABLE ts_latest (
    entity_id uuid NOT NULL,
    tenant_id uuid NOT NULL,
    min_ts bigint NOT NULL,
    max_ts bigint NOT NULL,
    page int NOT NULL,
    data jsonb NOT NULL,
    PRIMARY KEY (entity_id, page)
  ) WITH (fillfactor = 50);

  CREATE FUNCTION merge_latest(held jsonb, incoming jsonb) RETURNS jsonb LANGUAGE sql IMMUTABLE AS $$
    SELECT held || coalesce(jsonb_object_agg(key, value), '{}') FROM jsonb_each(incoming)
    WHERE NOT held ? key OR (value -> 0, value -> 1) >= (held -> key -> 0, held -> key -> 1)
  $$;

  -- A null value marks a deletion, so that a replayed older write cannot bring the attribute back.
  CREATE TABLE attribute (
    entity_id uuid NOT NULL,
    tenant_id uuid NOT NULL,
    last_update_ts bigint NOT NULL,
    received_us bigint NOT NULL,
    scope text COLLATE "C" NOT NULL,
    key text COLLATE "C" NOT NULL,
    value jsonb,
    PRIMARY KEY (entity_id, scope, key)
  ) WITH (fillfactor = 70);
  `,
);

export const telemetrySchema: Schema = { entities: [], migrations: [createTelemetryTables] };
