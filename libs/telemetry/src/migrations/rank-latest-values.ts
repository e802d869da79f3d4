import { sqlMigration } from '@thornbill/database';

// A cell of ts_latest is now [ts, received_us, value, rank], without the rank where it equals ts,
// and min_ts and max_ts bound the ranks. See rankOf. A held rank is in the future only if the clock
// was set back, or if version 0.1.0 wrote it.
export const rankLatestValues = sqlMigration(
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
