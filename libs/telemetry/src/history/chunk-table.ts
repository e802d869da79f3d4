import { arrayLiteral } from '@thornbill/database/literals';
import type { Uuid } from '@thornbill/model';
import { weightOf } from '../batch-weight.js';
import { summarise } from '../series/aggregation.js';
import { decodeChunk, encodeChunk, MAX_SPAN_MS } from './chunk-codec.js';
import type { TimeRange } from './ranges.js';
import { expiryOf, isWithin, type StoredPoint } from './stored-point.js';

/** Larger chunks save little disk, and a chart decodes one at the edge of each bucket. */
export const MAX_CHUNK_POINTS = 512;
export const MAX_CHUNK_WEIGHT = 256 * 1024;
/** Of the chunks that are read at once to be rewritten. One more may reach over it. */
export const MAX_OPEN_BYTES = 4 * 1024 * 1024;

/** A transaction, as the thread that rewrites history reaches it. */
export interface Queries {
  query<Row>(statement: string, values: unknown[]): Promise<Row[]>;
}

export interface SeriesId {
  readonly entityId: Uuid;
  readonly keyId: number;
}

/** Points of one series, rising strictly in time. */
export interface Run extends SeriesId {
  readonly points: readonly StoredPoint[];
}

export interface ChunkId extends SeriesId {
  readonly firstTs: number;
}

export interface SizedChunk extends ChunkId {
  readonly bytes: number;
}

export const CHUNK_COLUMNS =
  'entity_id AS "entityId", key_id AS "keyId", first_ts AS "firstTs", length(data) AS bytes';

// The data of all chunks travel as one binary parameter.
const INSERT = `
  INSERT INTO ts_chunk (entity_id, key_id, first_ts, last_ts, first_expiry, last_expiry, count, kind, min, max, sum, data)
  SELECT entity_id, key_id, first_ts, last_ts, first_expiry, last_expiry, count, kind, min, max, sum,
    substring($1::bytea FROM start + 1 FOR size)
  FROM unnest(
    $2::uuid[], $3::int[], $4::bigint[], $5::bigint[], $6::bigint[], $7::bigint[], $8::smallint[], $9::"char"[],
    $10::float8[], $11::float8[], $12::float8[], $13::int[], $14::int[]
  ) AS chunk (entity_id, key_id, first_ts, last_ts, first_expiry, last_expiry, count, kind, min, max, sum, start, size)`;

const DELETE = `
  DELETE FROM ts_chunk USING unnest($1::uuid[], $2::int[], $3::bigint[]) AS gone (entity, key, ts)
  WHERE entity_id = entity AND key_id = key AND first_ts = ts`;

/**
 * The chunks of a series never overlap in time: no run may reach over a chunk that stays. Each run
 * is encoded before the next is asked for, and `old` is read after that. The caller holds the history lock.
 */
export async function replaceChunks(
  sql: Queries,
  old: readonly ChunkId[],
  runs: Iterable<Run>,
): Promise<void> {
  const encoded: Buffer[] = [];
  let start = 0;
  const rows: (string | number | null | undefined)[][] = [];
  for (const { entityId, keyId, points } of runs) {
    for (const part of cutIntoChunks(points)) {
      const data = encodeChunk(part);
      const { kind, min, max, sum } = summarise(part) ?? {};
      const expiries = part.map(expiryOf).filter(Number.isFinite);
      rows.push([
        ...[entityId, keyId, part[0]?.ts, part.at(-1)?.ts],
        ...(expiries.length > 0 ? [Math.min(...expiries), Math.max(...expiries)] : [null, null]),
        ...[part.length, kind, min, max, sum, start, data.length],
      ]);
      encoded.push(data);
      start += data.length;
    }
  }
  if (old.length > 0) await sql.query(DELETE, columnsOf(old));
  const columns = rows[0]?.map((_, column) =>
    arrayLiteral(rows.map((row) => row[column] ?? 'NULL')),
  );
  if (columns) await sql.query(INSERT, [Buffer.concat(encoded), ...columns]);
}

/** Takes out the points that are in the range, or that expire by the time. */
export async function thinChunks(
  sql: Queries,
  {
    chunks,
    without,
  }: { chunks: readonly SizedChunk[]; without: TimeRange | { expiryTime: number } },
): Promise<void> {
  const stays = (point: StoredPoint): boolean =>
    'expiryTime' in without ? expiryOf(point) > without.expiryTime : !isWithin(point, without);
  function* thinned(taken: readonly (SeriesId & { data: Buffer })[]): Generator<Run> {
    for (const { data, ...series } of taken)
      yield { ...series, points: decodeChunk(data).filter(stays) };
  }
  for (let at = 0; at < chunks.length;) {
    const from = at;
    for (let bytes = 0; at < chunks.length && bytes < MAX_OPEN_BYTES;)
      bytes += chunks[at++]?.bytes ?? 0;
    const taken = await sql.query<SeriesId & { data: Buffer }>(
      `${DELETE} RETURNING entity_id AS "entityId", key_id AS "keyId", data`,
      columnsOf(chunks.slice(from, at)),
    );
    await replaceChunks(sql, [], thinned(taken));
  }
}

function columnsOf(chunks: readonly ChunkId[]): string[] {
  return [
    arrayLiteral(chunks.map(({ entityId }) => entityId)),
    arrayLiteral(chunks.map(({ keyId }) => keyId)),
    arrayLiteral(chunks.map(({ firstTs }) => firstTs)),
  ];
}

/** Into even parts, so that no small remainder is left between full chunks. */
function cutIntoChunks(points: readonly StoredPoint[]): (readonly StoredPoint[])[] {
  const span = (points.at(-1)?.ts ?? 0) - (points[0]?.ts ?? 0);
  if (points.length <= 1) return points.length === 1 ? [points] : [];
  const needed = Math.max(
    points.length / MAX_CHUNK_POINTS,
    weightOf(points.map(({ value }) => value)) / MAX_CHUNK_WEIGHT,
    span > MAX_SPAN_MS ? 2 : 1,
  );
  if (needed <= 1) return [points];
  const size = Math.ceil(points.length / Math.ceil(needed));
  const parts: (readonly StoredPoint[])[] = [];
  for (let at = 0; at < points.length; at += size)
    parts.push(...cutIntoChunks(points.slice(at, at + size)));
  return parts;
}
