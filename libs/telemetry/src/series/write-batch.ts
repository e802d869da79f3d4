import { arrayLiteral, objectsLiteral, type Sql } from '@thornbill/database';
import type { Uuid } from '@thornbill/model';
import { receiveClock } from '@thornbill/runtime';
import { toStored } from '../stored-value.js';
import { type KeyDictionary, type KeyIds, pageOf } from './key-dictionary.js';
import { rankOf } from './latest-order.js';
import { LatestRows } from './latest-rows.js';
import type { SeriesWrite } from './time-series-store.js';
import { applyTombstones } from './tombstones.js';

// As with a field's result, which follows its reading. This costs a quarter of `merge_latest`.
// A rank is never above its time, so whatever passes would win there too.
const EACH_IS_NEWER = `NOT EXISTS (
  SELECT FROM (SELECT jsonb_object_keys(excluded.data) AS key) AS incoming
  WHERE held.data -> key -> 0 >= coalesce(excluded.data -> key -> 3, excluded.data -> key -> 0))`;

// One statement, so one round trip and one commit. Latest rows are locked in key order, so that
// writers cannot deadlock; head rows are sorted so that compaction reads each page once.
// Arrays are unnested in a select list, where they are not copied to a temporary store first.
// Points that are all newer than a row's replace its own unexamined.
// It gives the id of the newest tombstone that may concern the writes, and writes nothing if the
// caller has not applied that one.
const WRITE = {
  name: 'series_write',
  text: `
    WITH tombstones AS MATERIALIZED (SELECT newest_tombstone($5, $13) AS newest),
    open AS MATERIALIZED (SELECT * FROM open_generation()), head AS (
      INSERT INTO ts_head (generation, slot, entity_id, ts, received_us, ttl, data)
      SELECT (SELECT generation FROM open), (SELECT slot FROM open), entity_id, ts, received_us, ttl, data FROM (
        SELECT unnest($1::uuid[]), unnest($2::bigint[]), unnest($3::bigint[]), unnest($11::int[]),
          jsonb_array_elements($4), generate_series(1, cardinality($1))
      ) AS incoming (entity_id, ts, received_us, ttl, data, place)
      WHERE (SELECT newest FROM tombstones) <= $14 ORDER BY entity_id, place
    ), latest AS (
      INSERT INTO ts_latest AS held (entity_id, page, tenant_id, min_ts, max_ts, data)
      SELECT * FROM (
        SELECT unnest($5::uuid[]), unnest($6::int[]), unnest($7::uuid[]), unnest($8::bigint[]), unnest($9::bigint[]),
          jsonb_array_elements($10)
      ) AS incoming WHERE (SELECT newest FROM tombstones) <= $14 ORDER BY 1, 2
      ON CONFLICT (entity_id, page) DO UPDATE SET
        min_ts = least(held.min_ts, excluded.min_ts),
        max_ts = greatest(held.max_ts, excluded.max_ts),
        data = CASE WHEN excluded.min_ts > held.max_ts OR ${EACH_IS_NEWER}
                    THEN held.data || excluded.data
                    ELSE merge_latest(held.data, excluded.data, $12) END
    )
    SELECT newest FROM tombstones`,
};

/** 68 years. A longer life is for ever. */
const MAX_TTL_SECONDS = 2 ** 31 - 1;

/** Gives, for each write that a tombstone has changed, what was left of it. */
export async function writeBatch(
  sql: Sql,
  writes: readonly SeriesWrite[],
  keys: KeyDictionary,
): Promise<Map<SeriesWrite, SeriesWrite[]>> {
  let left = new Map<SeriesWrite, SeriesWrite[]>();
  for (let remaining = writes, applied = 0; ;) {
    const parameters = parametersOf(remaining, await keys.ensure(remaining));
    const [{ newest } = { newest: 0 }] = await sql.query<{ newest: number }>(WRITE, [
      ...parameters,
      applied,
    ]);
    if (newest <= applied) return left;
    applied = newest;
    left = await applyTombstones(sql, writes);
    remaining = writes.flatMap((write) => left.get(write) ?? write);
  }
}

/** Not part of `writeBatch`, so that what it builds on the way is garbage while the database writes. */
function parametersOf(
  writes: readonly SeriesWrite[],
  keyIds: ReadonlyMap<Uuid, KeyIds>,
): (string | number)[] {
  const now = Date.now();
  let oldestUs = Number.MAX_SAFE_INTEGER;
  const history: SeriesWrite[] = [];
  const historyData: string[] = [];
  const latest = new LatestRows();
  for (const write of writes) {
    const ids = keyIds.get(write.tenantId);
    const rank = rankOf(write.ts, now);
    oldestUs = Math.min(oldestUs, write.receivedUs);
    receiveClock.advanceTo(write.receivedUs);
    let members = '';
    write.values.forEach((value, name) => {
      const keyId = ids?.get(name);
      if (keyId === undefined) throw new Error(`The key ${name} has no id`);
      const stored = toStored(value);
      members += `${members && ','}"${keyId}":${stored}`;
      // Even an empty row tells the purge of a tenant that the entity has history.
      if (write.only === 'history') latest.rowOf(write, pageOf(keyId));
      else latest.add({ keyId, write, stored, rank });
    });
    if (write.only === 'latest' || members === '') continue;
    history.push(write);
    historyData.push(members);
  }
  return [
    arrayLiteral(history.map(({ entityId }) => entityId)),
    arrayLiteral(history.map(({ ts }) => ts)),
    arrayLiteral(history.map(({ receivedUs }) => receivedUs)),
    objectsLiteral(historyData),
    ...latest.columns(),
    arrayLiteral(
      history.map(({ ttlSeconds = 0 }) => (ttlSeconds > MAX_TTL_SECONDS ? 0 : ttlSeconds)),
    ),
    now,
    oldestUs,
  ];
}
