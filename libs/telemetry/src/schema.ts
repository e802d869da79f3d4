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

// Version 0.1.0 took receive times from the system clock, and queued messages have later ones than
// those stored. If that clock was ahead, a day is added for them.
const createPlatformClock = sqlMigration(
  'CreatePlatformClock1798900200000',
  `
  -- One row. No receive time so far is above reserved_us.
  CREATE TABLE platform_clock (reserved_us bigint NOT NULL, expiry_time bigint);
  INSERT INTO platform_clock
  SELECT CASE WHEN newest_us > extract(epoch FROM now()) * 1e6 THEN newest_us + 86400e6 ELSE coalesce(newest_us, 0) END,
    newest_us / 1000
  FROM greatest(
    (SELECT max(received_us) FROM attribute),
    (SELECT max(received_us) FROM ts_head),
    (SELECT max((cell.value -> 1)::bigint) FROM ts_latest, jsonb_each(data) AS cell),
    (SELECT opened_at * 1000 FROM ts_generation WHERE open > 0)
  ) AS newest_us;

  -- The receive time of the write that set last_update_ts. If null, last_update_ts stands for it.
  ALTER TABLE attribute ADD changed_us bigint;
  `,
);

// A cell of ts_latest is now [ts, received_us, value, rank], without the rank where it equals ts,
// and min_ts and max_ts bound the ranks. See rankOf. A held rank is in the future only if the clock
// was set back, or if version 0.1.0 wrote it.
const rankLatestValues = sqlMigration(
  'RankLatestValues1798900200001',
  `
  CREATE FUNCTION merge_latest(held jsonb, incoming jsonb, now_ms bigint) RETURNS jsonb LANGUAGE sql IMMUTABLE AS $$
    SELECT held || coalesce(jsonb_object_agg(key, value), '{}')
    FROM jsonb_each(incoming), LATERAL (SELECT held -> key AS cell OFFSET 0) AS rival,
      LATERAL (SELECT coalesce(cell -> 3, cell -> 0)::bigint AS held_rank) AS ranked
    WHERE cell IS NULL OR CASE WHEN value -> 0 = cell -> 0 THEN value -> 1 >= cell -> 1
      ELSE (coalesce(value -> 3, value -> 0)::bigint, value -> 0)
        > (CASE WHEN held_rank > now_ms + 10000 THEN 2 * now_ms - held_rank ELSE held_rank END, cell -> 0) END
  $$;
  `,
);

const createTombstones = sqlMigration(
  'CreateTombstones1798900200002',
  `
  -- A deleted range of one series or, without a key, a deleted entity. It hides the writes received
  -- before received_us.
  CREATE TABLE ts_tombstone (
    id bigint GENERATED ALWAYS AS IDENTITY,
    entity_id uuid NOT NULL,
    tenant_id uuid NOT NULL,
    start_ts bigint NOT NULL,
    end_ts bigint NOT NULL,
    received_us bigint NOT NULL,
    hides_latest boolean NOT NULL,
    key text COLLATE "C",
    PRIMARY KEY (entity_id, received_us, id)
  );
  CREATE INDEX ON ts_tombstone (entity_id, key, start_ts);

  -- One row. Writes received from this time on need not look for tombstones.
  CREATE TABLE ts_tombstone_horizon (received_us bigint NOT NULL, is_only boolean PRIMARY KEY DEFAULT true);
  INSERT INTO ts_tombstone_horizon VALUES (0);

  -- A deletion waits for the transactions that have called either of these. Being volatile, they
  -- see a tombstone that they waited for. Their plans must outlast an empty table.
  CREATE FUNCTION newest_tombstone(entities uuid[], since_us bigint) RETURNS bigint LANGUAGE plpgsql
  SET enable_seqscan = off SET plan_cache_mode = force_generic_plan AS $$
  BEGIN
    PERFORM pg_advisory_xact_lock_shared(hashtext('ts_generation'));
    IF since_us >= (SELECT received_us FROM ts_tombstone_horizon WHERE is_only) THEN
      RETURN 0;
    END IF;
    RETURN (SELECT coalesce(max(id), 0) FROM ts_tombstone WHERE entity_id = ANY(entities) AND received_us > since_us);
  END $$;

  CREATE FUNCTION deleted_among(entities uuid[]) RETURNS uuid[] LANGUAGE plpgsql
  SET enable_seqscan = off SET plan_cache_mode = force_generic_plan AS $$
  BEGIN
    PERFORM pg_advisory_xact_lock_shared(hashtext('ts_generation'));
    RETURN ARRAY(SELECT entity_id FROM ts_tombstone WHERE entity_id = ANY(entities) AND received_us = 9007199254740992);
  END $$;
  `,
);

const boundReads = sqlMigration(
  'BoundReads1798900200004',
  `
  CREATE FUNCTION refuse_read() RETURNS boolean LANGUAGE plpgsql AS $$
  BEGIN
    RAISE EXCEPTION 'The values are too large for one read' USING ERRCODE = 'TB020';
  END $$;
  `,
);

export const telemetrySchema: Schema = {
  entities: [],
  migrations: [
    createTelemetryTables,
    createPlatformClock,
    rankLatestValues,
    createTombstones,
    boundReads,
  ],
};
