import { sqlMigration } from '@thornbill/database';

// Version 0.1.0 took receive times from the system clock, and queued messages have later ones than
// those stored. If that clock was ahead, a day is added for them.
export const createPlatformClock = sqlMigration(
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
