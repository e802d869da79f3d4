import type { Sql } from '@thornbill/database';
import type { Uuid } from '@thornbill/model';
import { receiveClock } from '@thornbill/runtime';
import { arrayLiteral } from '../array-literal.js';
import { toStored } from '../stored-value.js';
import { type KeyDictionary, type KeyIds, pageOf } from './key-dictionary.js';
import { rankOf } from './latest-order.js';
import type { SeriesWrite } from './time-series-store.js';
import { applyTombstones } from './tombstones.js';

// One statement, so one round trip and one commit. Latest rows are locked in key order, so that
// writers cannot deadlock; head rows are sorted so that compaction reads each page once.
// Points that are all newer than a row's replace its own unexamined.
// It writes nothing if there is a tombstone that the caller has not applied.
const WRITE = {
  name: 'series_write',
  text: `
    WITH tombstones AS MATERIALIZED (SELECT newest_tombstone($5, $13) AS newest), head AS (
      INSERT INTO ts_head (generation, entity_id, ts, received_us, ttl, data)
      SELECT (SELECT open_generation()), entity_id, ts, received_us, ttl, data FROM ROWS FROM (
        unnest($1::uuid[]), unnest($2::bigint[]), unnest($3::bigint[]), unnest($11::int[]), jsonb_array_elements($4)
      ) WITH ORDINALITY AS incoming (entity_id, ts, received_us, ttl, data, place)
      WHERE (SELECT newest FROM tombstones) <= $14 ORDER BY entity_id, place
    ), latest AS (
      INSERT INTO ts_latest AS held (entity_id, page, tenant_id, min_ts, max_ts, data)
      SELECT * FROM ROWS FROM (
        unnest($5::uuid[]), unnest($6::int[]), unnest($7::uuid[]), unnest($8::bigint[]), unnest($9::bigint[]),
        jsonb_array_elements($10)
      ) WHERE (SELECT newest FROM tombstones) <= $14 ORDER BY 1, 2
      ON CONFLICT (entity_id, page) DO UPDATE SET
        min_ts = least(held.min_ts, excluded.min_ts),
        max_ts = greatest(held.max_ts, excluded.max_ts),
        data = CASE WHEN excluded.min_ts > held.max_ts THEN held.data || excluded.data
                    ELSE merge_latest(held.data, excluded.data, $12) END
    )
    SELECT newest FROM tombstones`,
};

/** 68 years. A longer life is for ever. */
const MAX_TTL_SECONDS = 2 ** 31 - 1;

interface Cell {
  readonly keyId: number;
  readonly write: SeriesWrite;
  readonly stored: string;
  readonly rank: number;
}

/** The newest cell of each key in one page of one entity. */
interface LatestRow {
  readonly entityId: Uuid;
  readonly tenantId: Uuid;
  readonly page: number;
  readonly cells: Cell[];
}

/** Gives, for each write that a tombstone has changed, what was left of it. */
export async function writeBatch(
  sql: Sql,
  writes: readonly SeriesWrite[],
  keys: KeyDictionary,
): Promise<Map<SeriesWrite, SeriesWrite[]>> {
  let left = new Map<SeriesWrite, SeriesWrite[]>();
  for (let remaining = writes, applied = 0; ;) {
    const newest = await writeUnlessDeleted(sql, remaining, await keys.ensure(remaining), applied);
    if (newest <= applied) return left;
    applied = newest;
    left = await applyTombstones(sql, writes);
    remaining = writes.flatMap((write) => left.get(write) ?? write);
  }
}

/** Gives the id of the newest tombstone that may concern the writes. Above `applied`, nothing was written. */
async function writeUnlessDeleted(
  sql: Sql,
  writes: readonly SeriesWrite[],
  keyIds: ReadonlyMap<Uuid, KeyIds>,
  applied: number,
): Promise<number> {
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
    for (const [name, value] of write.values) {
      const keyId = ids?.get(name);
      if (keyId === undefined) throw new Error(`The key ${name} has no id`);
      const stored = toStored(value);
      members += `${members && ','}"${keyId}":${stored}`;
      // Even an empty row tells the purge of a tenant that the entity has history.
      if (write.only === 'history') latest.rowOf(write, pageOf(keyId));
      else latest.add({ keyId, write, stored, rank });
    }
    if (write.only === 'latest' || members === '') continue;
    history.push(write);
    historyData.push(`{${members}}`);
  }
  const { rows } = latest;
  const [tombstones] = await sql.query<{ newest: number }>(WRITE, [
    arrayLiteral(history.map(({ entityId }) => entityId)),
    arrayLiteral(history.map(({ ts }) => ts)),
    arrayLiteral(history.map(({ receivedUs }) => receivedUs)),
    `[${historyData.join()}]`,
    arrayLiteral(rows.map(({ entityId }) => entityId)),
    arrayLiteral(rows.map(({ page }) => page)),
    arrayLiteral(rows.map(({ tenantId }) => tenantId)),
    arrayLiteral(
      rows.map(({ cells }) =>
        cells.reduce((min, { rank }) => Math.min(min, rank), Number.MAX_SAFE_INTEGER),
      ),
    ),
    arrayLiteral(
      rows.map(({ cells }) =>
        cells.reduce((max, { rank }) => Math.max(max, rank), Number.MIN_SAFE_INTEGER),
      ),
    ),
    `[${rows.map(latestData).join()}]`,
    arrayLiteral(
      history.map(({ ttlSeconds = 0 }) => (ttlSeconds > MAX_TTL_SECONDS ? 0 : ttlSeconds)),
    ),
    now,
    oldestUs,
    applied,
  ]);
  return tombstones?.newest ?? 0;
}

function latestData({ cells }: LatestRow): string {
  let members = '';
  for (const { keyId, write, stored, rank } of cells) {
    const ranked = rank === write.ts ? '' : `,${rank}`;
    members += `${members && ','}"${keyId}":[${write.ts},${write.receivedUs},${stored}${ranked}]`;
  }
  return `{${members}}`;
}

/** As `merge_latest` decides. */
function replaces({ write, rank }: Cell, held: Cell): boolean {
  if (write.ts === held.write.ts) return write.receivedUs >= held.write.receivedUs;
  return (rank - held.rank || write.ts - held.write.ts) > 0;
}

/** An upsert may touch each row only once, so a batch is merged here first. */
class LatestRows {
  readonly rows: LatestRow[] = [];
  private readonly byPage = new Map<number, Map<Uuid, LatestRow>>();

  add(cell: Cell): void {
    const { cells } = this.rowOf(cell.write, pageOf(cell.keyId));
    const at = cells.findIndex(({ keyId }) => keyId === cell.keyId);
    const held = at < 0 ? undefined : cells[at];
    if (held === undefined) cells.push(cell);
    else if (replaces(cell, held)) cells[at] = cell;
  }

  rowOf({ entityId, tenantId }: SeriesWrite, page: number): LatestRow {
    let entities = this.byPage.get(page);
    if (entities === undefined) this.byPage.set(page, (entities = new Map<Uuid, LatestRow>()));
    let row = entities.get(entityId);
    if (row === undefined) {
      entities.set(entityId, (row = { entityId, tenantId, page, cells: [] }));
      this.rows.push(row);
    }
    return row;
  }
}
