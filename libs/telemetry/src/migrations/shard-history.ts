import { sqlMigration } from '@thornbill/database';

// A compaction that was under way starts again, which changes nothing that it has done.
export const shardHistory = sqlMigration(
  'ShardHistory',
  `
  -- A slot is a table of the head, which holds one generation at a time.
  ALTER TABLE ts_head DETACH PARTITION ts_head_0;
  ALTER TABLE ts_head DETACH PARTITION ts_head_1;
  DROP TABLE ts_head;
  ALTER TABLE ts_head_0 ADD slot smallint NOT NULL DEFAULT 0;
  ALTER TABLE ts_head_1 ADD slot smallint NOT NULL DEFAULT 1;
  CREATE TABLE ts_head (LIKE ts_head_0 INCLUDING STORAGE) PARTITION BY LIST (slot);
  CREATE INDEX ts_head_position ON ts_head (entity_id, ts, received_us);
  ALTER TABLE ts_head ATTACH PARTITION ts_head_0 FOR VALUES IN (0);
  ALTER TABLE ts_head ATTACH PARTITION ts_head_1 FOR VALUES IN (1);

  -- The slots that hold rows, and of those the ones that are all in chunks. No row of either is ever
  -- updated, so its xmin tells which snapshots are older than it.
  CREATE TABLE ts_slot (slot smallint PRIMARY KEY, opened_time timestamptz NOT NULL DEFAULT now());
  CREATE TABLE ts_retiring_slot (slot smallint PRIMARY KEY);
  -- How far each shard of the sealed slot is compacted. A shard that is done has no row.
  CREATE TABLE ts_compaction (shard smallint PRIMARY KEY, entity_id uuid, ts bigint, received_us bigint);

  ALTER TABLE ts_generation ADD open_slot smallint NOT NULL DEFAULT 0, ADD sealed_slot smallint;
  UPDATE ts_generation SET open_slot = open % 2, sealed_slot = CASE WHEN sealed_is <> 'gone' THEN 1 - open % 2 END;
  INSERT INTO ts_slot SELECT slot, '-infinity' FROM ts_generation, unnest(ARRAY[open_slot, sealed_slot]) AS slot
  WHERE slot IS NOT NULL;
  INSERT INTO ts_compaction SELECT generate_series(0, 63) FROM ts_generation WHERE sealed_is = 'compacting';
  ALTER TABLE ts_generation DROP sealed_is, DROP entity_id, DROP ts, DROP received_us;

  -- Sealing waits for the transactions that have called this. Being volatile, it sees a seal that it waited for.
  DROP FUNCTION open_generation;
  CREATE FUNCTION open_generation(OUT generation int, OUT slot smallint) LANGUAGE plpgsql AS $$
  BEGIN
    PERFORM pg_advisory_xact_lock_shared(hashtext('ts_generation'));
    SELECT open, open_slot INTO generation, slot FROM ts_generation;
  END $$;

  -- Others queue behind a statement that waits for a whole table, so it gives up soon.
  DROP FUNCTION truncate_unless_busy;
  CREATE FUNCTION run_unless_busy(statement text) RETURNS boolean LANGUAGE plpgsql
  SET lock_timeout = '200ms' AS $$
  BEGIN
    EXECUTE statement;
    RETURN true;
  EXCEPTION WHEN lock_not_available THEN
    RETURN false;
  END $$;

  DROP INDEX ts_chunk_expiry;
  CREATE INDEX ts_chunk_expiry ON ts_chunk ((get_byte(uuid_send(entity_id), 0) >> 2), last_expiry)
    WHERE last_expiry IS NOT NULL;
  `,
);
