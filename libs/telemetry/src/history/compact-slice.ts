import type { Uuid } from '@thornbill/model';
import { fromStoredMembers } from '../stored-value.js';
import { absorbRuns } from './absorb-runs.js';
import type { Queries, Run } from './chunk-table.js';
import { idsOfShard } from './shards.js';
import type { StoredPoint } from './stored-point.js';

/** Long jobs go in slices, so that memory is bounded and ingest gets its turn on the embedded database. */
export const SLICE_ROWS = 4000;
export const SLICE_BYTES = 1024 * 1024;
const SLICE_SERIES = 1500;
const MAX_LATE_ROUNDS = 8;
const UUID_LENGTH = 36;

const CURSOR = `
  SELECT sealed_slot AS slot, entity_id AS "entityId", ts, received_us AS "receivedUs"
  FROM ts_compaction, ts_generation WHERE shard = $1`;

// Rows that tie on the whole position stay together, so that the position can serve as a cursor.
// They come as lines of one text, which passes between threads at the cost of a copy.
const readSealed = (table: string): string => `
  SELECT string_agg(concat_ws(' ', entity_id, ts, received_us, ttl, data), E'\\n') AS lines FROM (
    SELECT * FROM (
      SELECT *, rank() OVER so_far AS rank, sum(pg_column_size(data)) OVER so_far AS bytes
      FROM (SELECT *, ctid AS place FROM ${table} WHERE (entity_id, ts, received_us) > ($1, $2, $3) AND entity_id <= $5
            ORDER BY entity_id, ts, received_us FETCH FIRST (SELECT $4::int) ROWS WITH TIES) AS next
      WINDOW so_far AS (ORDER BY entity_id, ts, received_us)
    ) AS sized WHERE rank = 1 OR bytes <= ${SLICE_BYTES} ORDER BY entity_id, ts, received_us, place
  ) AS slice`;

const ADVANCE =
  'UPDATE ts_compaction SET entity_id = $2, ts = $3, received_us = $4 WHERE shard = $1';

interface Position {
  readonly entityId: Uuid;
  readonly ts: number;
  readonly receivedUs: number;
}

type Cursor = { readonly slot: number } & (Position | { readonly entityId: null });

export interface Slice {
  readonly shard: number;
  readonly maxRows: number;
  /** Points that expire by then are left out. */
  readonly expiryTime: number;
}

export interface SliceOutcome {
  /** None once the shard is done. */
  readonly rows: number;
  /** False if the rows' points are strewn over too many chunks, so that fewer must be tried. */
  readonly isAbsorbed: boolean;
}

export function tableOf(slot: number): string {
  return `ts_head_${slot}`;
}

/** Turns a shard's next rows of the sealed generation into chunks. The caller holds the shard's lock. */
export async function compactSlice(
  sql: Queries,
  { shard, maxRows, expiryTime }: Slice,
): Promise<SliceOutcome> {
  const [cursor] = await sql.query<Cursor>(CURSOR, [shard]);
  if (cursor === undefined) return { rows: 0, isAbsorbed: true };
  const { afterId, lastId } = idsOfShard(shard);
  const after =
    cursor.entityId === null
      ? [afterId, 2 ** 53, 0]
      : [cursor.entityId, cursor.ts, cursor.receivedUs];
  const [read] = await sql.query<{ lines: string | null }>(readSealed(tableOf(cursor.slot)), [
    ...after,
    maxRows,
    lastId,
  ]);
  const { runs, rows, last } = toRuns(read?.lines?.split('\n') ?? []);
  let late = await absorbRuns(sql, runs, expiryTime);
  for (let round = 0; round < MAX_LATE_ROUNDS && late.length > 0; round++)
    late = await absorbRuns(sql, late, expiryTime);
  if (last === undefined) await sql.query('DELETE FROM ts_compaction WHERE shard = $1', [shard]);
  else if (late.length === 0)
    await sql.query(ADVANCE, [shard, last.entityId, last.ts, last.receivedUs]);
  return { rows, isAbsorbed: late.length === 0 };
}

/** Takes the rows of whole entities until there are enough series for a slice. */
function toRuns(lines: readonly string[]): {
  runs: Run[];
  rows: number;
  last?: Position | undefined;
} {
  const runs: Run[] = [];
  let rows = 0;
  let last: Position | undefined;
  while (rows < lines.length && runs.length < SLICE_SERIES) {
    const entityId = (lines[rows] as string).slice(0, UUID_LENGTH);
    const series = new Map<string, StoredPoint[]>();
    for (let line = lines[rows]; line?.startsWith(entityId); line = lines[++rows])
      last = addRow(series, entityId, line);
    for (const [keyId, points] of series) runs.push({ entityId, keyId: Number(keyId), points });
  }
  return { runs, rows, last };
}

/** Adds the points of an entity's next row to its series, by key id. */
function addRow(series: Map<string, StoredPoint[]>, entityId: Uuid, line: string): Position {
  const dataAt = line.indexOf('{');
  const numbers = line.slice(UUID_LENGTH + 1, dataAt - 1).split(' ');
  const [ts, receivedUs, ttlSeconds] = numbers.map(Number) as [number, number, number];
  fromStoredMembers(line.slice(dataAt), (keyId, value) => {
    const points = series.get(keyId);
    const point = { ts, value, receivedUs, ttlSeconds };
    if (points === undefined) series.set(keyId, [point]);
    else if (points.at(-1)?.ts === ts) points[points.length - 1] = point;
    else points.push(point);
  });
  return { entityId, ts, receivedUs };
}
