import type { Sql } from '@thornbill/database';
import { expiryTime } from '@thornbill/runtime';
import { arrayLiteral } from '../array-literal.js';
import { decodeChunk } from './chunk-codec.js';
import { type ChunkId, MAX_CHUNK_POINTS, replaceChunks, type Run } from './chunk-table.js';
import { expiryOf, mergePoints } from './stored-point.js';

const RUNS_PER_STATEMENT = 250;

// For each run, the last chunk that starts no later than the run ends. It is opened if the run
// reaches into it, or if it is small: that is how the chunks of slow devices grow.
const NEIGHBOURS = `
  SELECT place, first_ts, CASE WHEN last_ts >= oldest OR count < ${MAX_CHUNK_POINTS / 2} THEN data END AS data
  FROM unnest($1::uuid[], $2::int[], $3::bigint[], $4::bigint[]) WITH ORDINALITY AS run (entity, key, oldest, newest, place),
    LATERAL (SELECT * FROM ts_chunk WHERE entity_id = entity AND key_id = key AND first_ts <= newest
             ORDER BY first_ts DESC LIMIT 1) AS chunk`;

interface Neighbour {
  readonly place: number;
  readonly first_ts: number;
  readonly data: Buffer | null;
}

/**
 * Stores the end of each run, back to the start of one chunk, and gives what is left: the late
 * points that belong further back. Absorbing a point twice changes nothing.
 */
export async function absorbRuns(sql: Sql, runs: readonly Run[]): Promise<Run[]> {
  const left: Run[] = [];
  for (let at = 0; at < runs.length; at += RUNS_PER_STATEMENT)
    left.push(...(await absorbSome(sql, runs.slice(at, at + RUNS_PER_STATEMENT))));
  return left;
}

async function absorbSome(sql: Sql, runs: readonly Run[]): Promise<Run[]> {
  const found = await sql.query<Neighbour>(NEIGHBOURS, [
    arrayLiteral(runs.map(({ entityId }) => entityId)),
    arrayLiteral(runs.map(({ keyId }) => keyId)),
    arrayLiteral(runs.map(({ points }) => points[0]?.ts ?? 0)),
    arrayLiteral(runs.map(({ points }) => points.at(-1)?.ts ?? 0)),
  ]);
  const neighbours = new Map(found.map((neighbour) => [neighbour.place - 1, neighbour]));
  const now = expiryTime();
  const opened: ChunkId[] = [];
  const left: Run[] = [];
  const merged = runs.map(({ entityId, keyId, points }, index) => {
    const { first_ts: firstTs = -Infinity, data } = neighbours.get(index) ?? {};
    const from = points.findIndex(({ ts }) => ts >= firstTs);
    if (from > 0) left.push({ entityId, keyId, points: points.slice(0, from) });
    if (data) opened.push({ entityId, keyId, firstTs });
    const all = mergePoints(data ? decodeChunk(data) : [], points.slice(from));
    return { entityId, keyId, points: all.filter((point) => expiryOf(point) > now) };
  });
  await replaceChunks(sql, opened, merged);
  return left;
}
