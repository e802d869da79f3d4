import { arrayLiteral, type Database } from '@thornbill/database';
import type { AttributeScope, Value } from '@thornbill/model';
import { receiveClock } from '@thornbill/runtime';
import type { Owner } from '../owner.js';
import { toStored } from '../stored-value.js';
import type { AttributeLog } from './attribute-log.js';

export interface AttributeWrite extends Owner {
  readonly scope: AttributeScope;
  /** Between two writes of one attribute, the higher wins, whichever arrives last. */
  readonly receivedUs: number;
  /** The system clock's time at ingress, which becomes `lastUpdateTs`. Now, if absent. */
  readonly receivedAt?: number;
  /** `null` deletes. The caller has checked the keys with `keyProblem`. */
  readonly values: ReadonlyMap<string, Value | null>;
  /** As in `SeriesWrite`. */
  readonly followsTransfer?: boolean;
  /** An equal value leaves `lastUpdateTs` as it was. */
  readonly onlyOnChange?: boolean;
}

export interface PendingWrite {
  readonly write: AttributeWrite;
  readonly applied: Map<string, Value | null>;
}

const IS_UNCHANGED = '$7 AND held.value::text = excluded.value::text';

// An unchanged value still moves received_us, or a replay of the write before it would win.
// A replay of the write that changed it counts as a change again: nobody may have been told yet.
const WRITE = {
  name: 'attribute_write',
  text: `
    WITH logged AS (INSERT INTO ts_attribute_log (identities) SELECT $10 WHERE cardinality($10::text[]) > 0)
    INSERT INTO attribute AS held (entity_id, scope, key, tenant_id, received_us, changed_us, last_update_ts, value)
    SELECT entity_id, scope, key, coalesce(to_id, tenant_id), received_us, received_us, ts, nullif(value, 'null')
    FROM ROWS FROM (
      unnest($1::uuid[]), unnest($2::text[]), unnest($3::text[]), unnest($4::uuid[]), unnest($5::bigint[]),
      unnest($8::bigint[]), jsonb_array_elements($6), unnest($9::int[])
    ) AS incoming (entity_id, scope, key, tenant_id, received_us, ts, value, follows)
    LEFT JOIN forwards_among($1, (SELECT min(us) FROM unnest($5) AS us))
      ON follows = 1 AND moved_id = entity_id AND from_id = tenant_id AND received_us < until_us
    WHERE entity_id <> ALL ((SELECT deleted_among($1))::uuid[]) ORDER BY 1, 2, 3
    ON CONFLICT (entity_id, scope, key) DO UPDATE SET
      value = excluded.value,
      received_us = excluded.received_us,
      changed_us = CASE WHEN ${IS_UNCHANGED} THEN held.changed_us ELSE excluded.changed_us END,
      last_update_ts = CASE WHEN ${IS_UNCHANGED} OR held.changed_us = excluded.changed_us
                            THEN held.last_update_ts ELSE excluded.last_update_ts END
    WHERE excluded.received_us >= held.received_us AND excluded.tenant_id = held.tenant_id
    RETURNING CASE WHEN coalesce(changed_us = received_us, last_update_ts = received_us / 1000)
                   THEN entity_id || scope || key END AS changed`,
};

/** Fills each write's `applied`, and gives the identities of the rows that it may have changed. */
export async function writeAttributes(
  database: Database,
  batch: readonly PendingWrite[],
  onlyOnChange: boolean,
  log: AttributeLog | undefined,
): Promise<Iterable<string>> {
  const newest = newestOfEach(batch);
  const rows = [...newest.values()];
  const now = Date.now();
  for (const { write } of batch) receiveClock.advanceTo(write.receivedUs);
  const values = [
    arrayLiteral(rows.map(({ write }) => write.entityId)),
    arrayLiteral(rows.map(({ write }) => write.scope)),
    rows.map(({ key }) => key),
    arrayLiteral(rows.map(({ write }) => write.tenantId)),
    arrayLiteral(rows.map(({ write }) => write.receivedUs)),
    `[${rows.map(({ value }) => (value === null ? 'null' : toStored(value))).join()}]`,
    onlyOnChange,
    arrayLiteral(rows.map(({ write }) => write.receivedAt ?? now)),
    arrayLiteral(rows.map(({ write }) => Number(write.followsTransfer ?? false))),
    log && [...newest.keys()].filter((identity) => log.covers(identity)),
  ];
  const written = await database.retryDuringOutage(() =>
    database.query<{ changed: string | null }>(WRITE, values),
  );
  for (const { changed } of written) {
    for (let row = newest.get(changed ?? ''); row; row = row.superseded)
      row.applied.set(row.key, row.value);
  }
  return newest.keys();
}

interface Row extends PendingWrite {
  readonly key: string;
  readonly value: Value | null;
  /** The value that held just before, within the same batch. */
  readonly superseded: Row | undefined;
}

/** An upsert may touch each row only once. */
function newestOfEach(batch: readonly PendingWrite[]): Map<string, Row> {
  const rows = new Map<string, Row>();
  for (const { write, applied } of batch) {
    for (const [key, value] of write.values) {
      const identity = write.entityId + write.scope + key;
      const superseded = rows.get(identity);
      if (write.receivedUs >= (superseded?.write.receivedUs ?? 0))
        rows.set(identity, { write, applied, key, value, superseded });
    }
  }
  return rows;
}
