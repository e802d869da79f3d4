import type { Sql } from '@thornbill/database';
import type { Uuid } from '@thornbill/model';
import type { Summary } from '../series/aggregation.js';
import { decodeChunk } from './chunk-codec.js';
import { MAX_CHUNK_POINTS } from './chunk-table.js';
import { headSlice, readHead, SLICE_ROWS } from './head-table.js';
import { isEmpty, type Order, splitAfter, type TimeRange } from './ranges.js';
import { type ChunkRow, type KeyRange, readChunks } from './read-chunks.js';
import { expiryOf, isWithin, mergePoints, type StoredPoint } from './stored-point.js';

export interface Scan extends TimeRange {
  readonly entityId: Uuid;
  readonly keyIds: readonly number[];
  readonly order: Order;
  /** How many points the caller expects to take. It only sizes the first pages. */
  readonly limit: number;
  /** The bounds of buckets, if a summary will do for a chunk that lies inside one. */
  readonly bounds?: readonly number[];
  /** Whether it matters how many booleans are true, which a summary does not say. */
  readonly opensBooleans?: boolean;
}

/** Consecutive points of one key, oldest first, or the summary of a chunk that starts at `ts`. */
export type Stretch = { readonly keyId: number } & (
  { readonly points: readonly StoredPoint[] } | { readonly ts: number; readonly summary: Summary }
);

const MAX_DECODED_CHUNKS = 200;
const MAX_SUMMARIES = 20_000;
const PAGE_GROWTH = 4;

/**
 * The live points of a range, in pages of bounded size that follow the order. Points only ever move
 * from the head into chunks, so reading the head first misses none, and needs no common snapshot.
 */
export async function* scanHistory(sql: Sql, scan: Scan): AsyncGenerator<Iterable<Stretch>> {
  const { entityId, keyIds, order, bounds, opensBooleans = false } = scan;
  const now = Date.now();
  let wanted = scan.limit;
  for (let unread: TimeRange = scan; !isEmpty(unread) && keyIds.length > 0;) {
    const [slice, rest] = await headSlice(
      sql,
      entityId,
      unread,
      order,
      Math.min(wanted, SLICE_ROWS),
    );
    const head = await readHead(sql, entityId, keyIds, slice);
    const headTimes = bounds ? timesOf(head) : [];
    for (let ranges = keyIds.map((keyId) => ({ keyId, ...slice })); ranges.length > 0;) {
      const maxChunks = bounds
        ? MAX_SUMMARIES
        : Math.min(Math.ceil(wanted / MAX_CHUNK_POINTS) + 1, MAX_DECODED_CHUNKS);
      const pages = await readChunks(sql, {
        entityId,
        ranges,
        order,
        maxChunks,
        bounds,
        opensBooleans,
        headTimes,
        now,
      });
      const unfinished: KeyRange[] = [];
      for (const { keyId, ...range } of ranges) {
        const chunks = pages.get(keyId) ?? [];
        const reached = chunks.at(order === 'ASC' ? -1 : 0)?.reaches ?? undefined;
        const [covered, beyond] = splitAfter(range, reached, order);
        if (!isEmpty(beyond)) unfinished.push({ keyId, ...beyond });
        yield stretchesOf({ keyId, ...covered }, chunks, head.get(keyId) ?? [], order, now);
      }
      ranges = unfinished;
      wanted *= PAGE_GROWTH;
    }
    unread = rest;
  }
}

/** In the scan's order, a chunk at a time, so that decoded points die young. */
function* stretchesOf(
  range: KeyRange,
  chunks: readonly ChunkRow[],
  head: readonly StoredPoint[],
  order: Order,
  now: number,
): Generator<Stretch> {
  const { keyId } = range;
  const merged = (stored: readonly StoredPoint[], recent: readonly StoredPoint[]): Stretch => ({
    keyId,
    points: mergePoints(stored, recent).filter(
      (point) => isWithin(point, range) && expiryOf(point) > now,
    ),
  });
  const stretches: (() => Stretch)[] = [];
  let taken = 0;
  for (const chunk of chunks) {
    if (chunk.data === null) {
      stretches.push(() => ({ keyId, ts: chunk.first_ts, summary: chunk }));
      continue;
    }
    const from = taken;
    while ((head[taken]?.ts ?? Infinity) <= chunk.last_ts) taken++;
    const recent = head.slice(from, taken);
    stretches.push(() => merged(decodeChunk(chunk.data), recent));
  }
  stretches.push(() => merged([], head.slice(taken)));
  for (const stretch of order === 'ASC' ? stretches : stretches.reverse()) yield stretch();
}

function timesOf(head: ReadonlyMap<number, readonly StoredPoint[]>): number[] {
  return [...new Set([...head.values()].flat().map(({ ts }) => ts))].sort((a, b) => a - b);
}
