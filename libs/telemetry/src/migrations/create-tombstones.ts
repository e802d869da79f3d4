import { sqlMigration } from '@thornbill/database';

export const createTombstones = sqlMigration(
  'CreateTombstones1798900200002',
  `
  -- A deleted range of one series or, without a key, a deleted entity. It hides the writes received
  -- before received_us. One with moved_to hides nothing: it forwards tenant_id's writes to that tenant.
  CREATE TABLE ts_tombstone (
    id bigint GENERATED ALWAYS AS IDENTITY,
    entity_id uuid NOT NULL,
    tenant_id uuid NOT NULL,
    start_ts bigint NOT NULL,
    end_ts bigint NOT NULL,
    received_us bigint NOT NULL,
    hides_latest boolean NOT NULL,
    key text COLLATE "C",
    moved_to uuid,
    PRIMARY KEY (entity_id, received_us, id)
  );
  CREATE INDEX ON ts_tombstone (entity_id, key, start_ts);

  -- One row. Writes received from this time on need not look for tombstones.
  CREATE TABLE ts_tombstone_horizon (received_us bigint NOT NULL, is_only boolean PRIMARY KEY DEFAULT true);
  INSERT INTO ts_tombstone_horizon VALUES (0);

  -- A deletion waits for the transactions that have called any of these. Being volatile, they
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

  CREATE FUNCTION forwards_among(entities uuid[], since_us bigint)
  RETURNS TABLE (moved_id uuid, from_id uuid, to_id uuid, until_us bigint) LANGUAGE plpgsql ROWS 1
  SET enable_seqscan = off SET plan_cache_mode = force_generic_plan AS $$
  BEGIN
    PERFORM pg_advisory_xact_lock_shared(hashtext('ts_generation'));
    IF since_us < (SELECT received_us FROM ts_tombstone_horizon WHERE is_only) THEN
      RETURN QUERY SELECT entity_id, tenant_id, moved_to, received_us FROM ts_tombstone
        WHERE entity_id = ANY(entities) AND received_us > since_us AND moved_to IS NOT NULL;
    END IF;
  END $$;

  CREATE FUNCTION deleted_among(entities uuid[]) RETURNS uuid[] LANGUAGE plpgsql
  SET enable_seqscan = off SET plan_cache_mode = force_generic_plan AS $$
  BEGIN
    PERFORM pg_advisory_xact_lock_shared(hashtext('ts_generation'));
    RETURN ARRAY(SELECT entity_id FROM ts_tombstone WHERE entity_id = ANY(entities) AND received_us = 9007199254740992);
  END $$;
  `,
);
