import { arrayLiteral } from '@thornbill/database/literals';
import { weightOf } from '../batch-weight.js';
import { decodeChunk } from './chunk-codec.js';
import {
  type ChunkId,
  MAX_CHUNK_POINTS,
  MAX_CHUNK_WEIGHT,
  MAX_OPEN_BYTES,
  type Queries,
  replaceChunks,
  type Run,
} from './chunk-table.js';
import { expiryOf, mergePoints, type StoredPoint } from './stored-point.js';

const RUNS_PER_STATEMENT = 750;

// For each run, the last chunk that starts no later than the run ends. It is opened if the run
// reaches into it, or if it is small: that is how the chunks of slow devices grow. The runs whose
// chunks would make the answer too large are left for the next statement.
const NEIGHBOURS = `
  SELECT place, first_ts, is_reached, CASE WHEN bytes_before < ${MAX_OPEN_BYTES} THEN data END AS data,
    bytes_before >= ${MAX_OPEN_BYTES} AS is_deferred
  FROM (
    SELECT *, coalesce(sum(length(data)) OVER (ORDER BY place ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING), 0) AS bytes_before
    FROM (
      SELECT place, first_ts, last_ts >= oldest AS is_reached, CASE WHEN last_ts >= oldest
        OR (count < ${MAX_CHUNK_POINTS / 2} AND length(data) < ${MAX_CHUNK_WEIGHT / 2}) THEN data END AS data
      FROM unnest($1::uuid[], $2::int[], $3::bigint[], $4::bigint[]) WITH ORDINALITY AS run (entity, key, oldest, newest, place),
        LATERAL (SELECT * FROM ts_chunk WHERE entity_id = entity AND key_id = key AND first_ts <= newest
                 ORDER BY first_ts DESC LIMIT 1) AS chunk
    ) AS neighbour
  ) AS sized ORDER BY place`;

interface Neighbour {
  readonly place: number;
  readonly first_ts: number;
  readonly is_reached: boolean;
  readonly is_deferred: boolean;
  readonly data: Buffer | null;
}

/**
 * Stores the end of each run, back to the start of one chunk, and gives what is left: the late
 * points that belong further back. Absorbing a point twice changes nothing.
 */
export async function absorbRuns(
  sql: Queries,
  runs: readonly Run[],
  expiryTime: number,
): Promise<Run[]> {
  const left: Run[] = [];
  for (let at = 0; at < runs.length;)
    at += await absorbSome(sql, runs.slice(at, at + RUNS_PER_STATEMENT), left, expiryTime);
  return left;
}

/** Gives how many of the runs it took, and adds what is left of them to `left`. */
async function absorbSome(
  sql: Queries,
  runs: readonly Run[],
  left: Run[],
  expiryTime: number,
): Promise<number> {
  const found = await sql.query<Neighbour>(NEIGHBOURS, [
    arrayLiteral(runs.map(({ entityId }) => entityId)),
    arrayLiteral(runs.map(({ keyId }) => keyId)),
    arrayLiteral(runs.map(({ points }) => points[0]?.ts ?? 0)),
    arrayLiteral(runs.map(({ points }) => points.at(-1)?.ts ?? 0)),
  ]);
  const neighbours = new Map(found.map((neighbour) => [neighbour.place - 1, neighbour]));
  const firstDeferred = found.find(({ is_deferred }) => is_deferred)?.place;
  const taken = firstDeferred === undefined ? runs : runs.slice(0, firstDeferred - 1);
  const opened: ChunkId[] = [];
  await replaceChunks(sql, opened, merge(taken, neighbours, opened, left, expiryTime));
  return taken.length;
}

/**
 * Gives each run with its neighbour's points, and adds to `opened` and `left` as it goes. A nested
 * generator would keep every point alive until a full garbage collection.
 */
function* merge(
  runs: readonly Run[],
  neighbours: ReadonlyMap<number, Neighbour>,
  opened: ChunkId[],
  left: Run[],
  expiryTime: number,
): Generator<Run> {
  for (const [index, { entityId, keyId, points }] of runs.entries()) {
    const { first_ts: firstTs = -Infinity, is_reached, data } = neighbours.get(index) ?? {};
    const from = points.findIndex(({ ts }) => ts >= firstTs);
    if (from > 0) left.push({ entityId, keyId, points: points.slice(0, from) });
    const stored = data ? decodeChunk(data) : [];
    const isOpened = data && (is_reached || !isHeavy(stored));
    if (isOpened) opened.push({ entityId, keyId, firstTs });
    const all = mergePoints(isOpened ? stored : [], points.slice(from));
    yield { entityId, keyId, points: all.filter((point) => expiryOf(point) > expiryTime) };
  }
}

/** Texts that compress well make a chunk look smaller than it is. */
function isHeavy(points: readonly StoredPoint[]): boolean {
  return weightOf(points.map(({ value }) => value)) >= MAX_CHUNK_WEIGHT / 2;
}
