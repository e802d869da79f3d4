import { sqlMigration } from '@thornbill/database';

// No foreign keys: a check per point would cost more than the write. Purging an entity cleans up.
export const createTelemetryTables = sqlMigration(
  'CreateTelemetryTables1798761610000',
  `
  CREATE TABLE ts_key (
    id int GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    tenant_id uuid NOT NULL,
    name text COLLATE "C" NOT NULL,
    UNIQUE (tenant_id, name)
  );

  -- One row. The position says how far the sealed generation is compacted.
  CREATE TABLE ts_generation (
    open int NOT NULL DEFAULT 0,
    opened_at bigint NOT NULL DEFAULT extract(epoch FROM now()) * 1000,
    sealed_is text NOT NULL DEFAULT 'gone',
    entity_id uuid NOT NULL DEFAULT '00000000-0000-0000-0000-000000000000',
    ts bigint NOT NULL DEFAULT -9007199254740992,
    received_us bigint NOT NULL DEFAULT 0
  );
  INSERT INTO ts_generation DEFAULT VALUES;

  -- Sealing waits for the transactions that have called this. Being volatile, it sees a seal that it waited for.
  CREATE FUNCTION open_generation() RETURNS int LANGUAGE plpgsql AS $$
  BEGIN
    PERFORM pg_advisory_xact_lock_shared(hashtext('ts_generation'));
    RETURN (SELECT open FROM ts_generation);
  END $$;

  -- New readers queue behind a waiting TRUNCATE, so it gives up soon.
  CREATE FUNCTION truncate_unless_busy(target regclass) RETURNS boolean LANGUAGE plpgsql
  SET lock_timeout = '200ms' AS $$
  BEGIN
    EXECUTE 'TRUNCATE ' || target;
    RETURN true;
  EXCEPTION WHEN lock_not_available THEN
    RETURN false;
  END $$;

  -- A row per message, appended. data is {"<key id>": value}, and ttl is in seconds, or 0.
  CREATE TABLE ts_head (
    entity_id uuid NOT NULL,
    ts bigint NOT NULL,
    received_us bigint NOT NULL,
    generation int NOT NULL,
    ttl int NOT NULL,
    data jsonb NOT NULL
  ) PARTITION BY LIST ((generation % 2));
  -- Its rows are soon compacted and truncated: compressing or vacuuming them would be wasted.
  ALTER TABLE ts_head ALTER data SET STORAGE EXTERNAL;
  CREATE TABLE ts_head_0 PARTITION OF ts_head FOR VALUES IN (0) WITH (autovacuum_enabled = false, toast_tuple_target = 8160);
  CREATE TABLE ts_head_1 PARTITION OF ts_head FOR VALUES IN (1) WITH (autovacuum_enabled = false, toast_tuple_target = 8160);
  CREATE INDEX ts_head_position ON ts_head (entity_id, ts, received_us);

  -- Consecutive points of one series. kind, min, max and sum are their summary, if they have one.
  -- The expiries are the earliest and the latest among the points that have a TTL.
  CREATE TABLE ts_chunk (
    entity_id uuid NOT NULL,
    first_ts bigint NOT NULL,
    last_ts bigint NOT NULL,
    first_expiry bigint,
    last_expiry bigint,
    min float8,
    max float8,
    sum float8,
    key_id int NOT NULL,
    count smallint NOT NULL,
    kind "char",
    data bytea NOT NULL,
    PRIMARY KEY (entity_id, key_id, first_ts)
  ) WITH (toast_tuple_target = 8160, autovacuum_vacuum_scale_factor = 0.05);
  ALTER TABLE ts_chunk ALTER data SET STORAGE EXTERNAL;
  CREATE INDEX ts_chunk_expiry ON ts_chunk (last_expiry) WHERE last_expiry IS NOT NULL;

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
