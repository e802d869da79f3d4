import { arrayLiteral, type Database, type Sql } from '@thornbill/database';
import type { Uuid } from '@thornbill/model';
import { nextReceiveTimeUs } from '@thornbill/runtime';
import { rewritingHistory } from '../history/history-lock.js';
import { shardOf } from '../history/shards.js';
import { ALL_TIME } from '../history/ranges.js';
import type { Owner } from '../owner.js';
import type { Deletion, OldestPending, SeriesWrite } from './time-series-store.js';

/** Outlasts a transport's cached credentials of a device that was deleted or given away. */
const STALE_CREDENTIALS_US = 15 * 60e6;

// $1 is the entity, $2 its tenant, $3 the keys, $4 and $5 the range, $6 the receive time.
const ADD = `
  WITH covered AS (
    DELETE FROM ts_tombstone
    WHERE entity_id = $1 AND key = ANY($3) AND start_ts >= $4 AND end_ts <= $5 AND received_us <= $6 AND hides_latest <= $7
  )
  INSERT INTO ts_tombstone (entity_id, tenant_id, key, start_ts, end_ts, received_us, hides_latest)
  SELECT DISTINCT $1::uuid, $2::uuid, key, $4::bigint, $5::bigint, $6::bigint, $7::boolean
  FROM unnest($3::text[]) AS key`;

const ADD_FOR_ENTITY = `
  WITH covered AS (DELETE FROM ts_tombstone WHERE entity_id = $1)
  INSERT INTO ts_tombstone (entity_id, tenant_id, start_ts, end_ts, received_us, hides_latest)
  VALUES ($1, $2, $3, $4, $4, true)`;

// $1 is the entity, $2 its old tenant and $3 its new one. Earlier owners' writes follow it too.
const ADD_FORWARD = `
  WITH replaced AS (DELETE FROM ts_tombstone WHERE entity_id = $1 AND moved_to IS NOT NULL RETURNING tenant_id, received_us),
  taken AS (UPDATE ts_tombstone SET tenant_id = $3 WHERE entity_id = $1 AND tenant_id = $2 AND moved_to IS NULL)
  INSERT INTO ts_tombstone (entity_id, tenant_id, received_us, start_ts, end_ts, hides_latest, moved_to)
  SELECT $1, *, 0, 0, false, $3 FROM (
    SELECT * FROM replaced WHERE tenant_id <> $3 UNION ALL SELECT $2, $4::bigint) AS former`;

const FORWARDS = 'SELECT * FROM forwards_among($1, 0)';

// It comes before the insert: its row lock makes tombstones' ids rise in the order of their commits.
const RAISE_HORIZON = 'UPDATE ts_tombstone_horizon SET received_us = greatest(received_us, $1)';

const HIDDEN = `
  SELECT place, key, bool_or(hides_latest) AS hides_latest
  FROM unnest($1::uuid[], $2::bigint[], $3::bigint[]) WITH ORDINALITY AS write (entity, ts, received, place),
    LATERAL (
      SELECT key, hides_latest FROM ts_tombstone
      WHERE entity_id = entity AND received_us > received AND ts >= start_ts AND ts < end_ts OFFSET 0
    ) AS tombstone
  GROUP BY place, key`;

const SLICE_ROWS = 5000;

const REMOVE_SLICE = `
  DELETE FROM ts_tombstone WHERE ctid = ANY (ARRAY(
    SELECT tombstone.ctid FROM ts_tombstone AS tombstone
    LEFT JOIN unnest($2::uuid[], $3::bigint[]) AS pending (tenant_id, oldest_us) USING (tenant_id)
    WHERE received_us <= least($1, oldest_us) LIMIT ${SLICE_ROWS}
  )) RETURNING true`;

// Each write holds this lock shared from the moment that it looks for tombstones.
const AWAIT_WRITES = `SELECT pg_advisory_xact_lock(hashtext('ts_generation'))`;

/** Once this resolves, no write received before `receivedUs` can still put a point into the range. */
export async function addTombstones(
  database: Database,
  { entityId, tenantId }: Owner,
  keys: readonly string[],
  { startTs, endTs, latest }: Deletion,
  receivedUs: number,
): Promise<void> {
  await rewritingHistory(database, shardOf(entityId), async (sql) => {
    await sql.query(RAISE_HORIZON, [receivedUs]);
    await sql.query(ADD, [entityId, tenantId, keys, startTs, endTs, receivedUs, latest !== 'keep']);
  });
  await database.query(AWAIT_WRITES);
}

/** Once this resolves, the entity gets no more points or attributes. */
export async function addEntityTombstone(
  database: Database,
  { entityId, tenantId }: Owner,
): Promise<void> {
  const values = [entityId, tenantId, ALL_TIME.startTs, ALL_TIME.endTs];
  await database.transaction(async (sql) => {
    await sql.query(RAISE_HORIZON, [nextReceiveTimeUs() + STALE_CREDENTIALS_US]);
    await sql.query(ADD_FOR_ENTITY, values);
  });
  await database.query(AWAIT_WRITES);
}

/**
 * Has the readings that are still on their way under the old tenant stored for the new one. No
 * write of any entity runs from here until the transaction ends.
 */
export async function addForward(
  transaction: Sql,
  { entityId, tenantId }: Owner,
  to: Uuid,
): Promise<void> {
  const untilUs = nextReceiveTimeUs() + STALE_CREDENTIALS_US;
  await transaction.query(RAISE_HORIZON, [untilUs]);
  await transaction.query(ADD_FORWARD, [entityId, tenantId, to, untilUs]);
  await transaction.query(AWAIT_WRITES);
}

/** Removes those that can hide nothing any more. */
export async function removeTombstones(
  sql: Sql,
  { receivedUs, byTenant }: OldestPending,
): Promise<void> {
  const values = [receivedUs, [...byTenant.keys()], [...byTenant.values()]];
  while ((await sql.query(REMOVE_SLICE, values)).length === SLICE_ROWS);
}

/** For each write that a tombstone concerns, the writes that are left of it. */
export async function applyTombstones(
  sql: Sql,
  writes: readonly SeriesWrite[],
): Promise<Map<SeriesWrite, SeriesWrite[]>> {
  const rows = await sql.query<{ place: number; key: string | null; hides_latest: boolean }>(
    HIDDEN,
    [
      arrayLiteral(writes.map(({ entityId }) => entityId)),
      arrayLiteral(writes.map(({ ts }) => ts)),
      arrayLiteral(writes.map(({ receivedUs }) => receivedUs)),
    ],
  );
  const hidden = new Map<SeriesWrite, Map<string | null, boolean>>();
  for (const { place, key, hides_latest } of rows) {
    const write = writes[place - 1] as SeriesWrite;
    hidden.set(
      write,
      (hidden.get(write) ?? new Map<string | null, boolean>()).set(key, hides_latest),
    );
  }
  const left = new Map<SeriesWrite, SeriesWrite[]>();
  for (const [write, hidesLatest] of hidden) {
    const values = hidesLatest.has(null) ? [] : [...write.values];
    const whole = new Map(values.filter(([key]) => !hidesLatest.has(key)));
    const latest = new Map(values.filter(([key]) => hidesLatest.get(key) === false));
    left.set(write, [
      { ...write, values: whole },
      ...(write.only === 'history' ? [] : [{ ...write, values: latest, only: 'latest' as const }]),
    ]);
  }
  for (const [write, tenantId] of await forwardsOf(sql, writes))
    left.set(
      write,
      (left.get(write) ?? [write]).map((part) => ({ ...part, tenantId })),
    );
  return left;
}

/** The writes whose entity has been given away, each with the tenant that has it now. */
async function forwardsOf(
  sql: Sql,
  writes: readonly SeriesWrite[],
): Promise<[SeriesWrite, Uuid][]> {
  const following = writes.filter(({ followsTransfer }) => followsTransfer);
  const rows = await sql.query<{ moved_id: Uuid; from_id: Uuid; to_id: Uuid; until_us: number }>(
    FORWARDS,
    [arrayLiteral(following.map(({ entityId }) => entityId))],
  );
  const forwards = new Map(rows.map((row) => [row.moved_id + row.from_id, row]));
  return following.flatMap((write): [SeriesWrite, Uuid][] => {
    const forward = forwards.get(write.entityId + write.tenantId);
    return forward && write.receivedUs < forward.until_us ? [[write, forward.to_id]] : [];
  });
}
