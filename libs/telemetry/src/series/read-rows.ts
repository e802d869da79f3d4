import type { Value } from '@thornbill/model';
import type { Owner } from '../owner.js';
import type { TimeRange, TimeSeriesStore } from './time-series-store.js';

/** The values of one timestamp, in the order of the keys. */
export interface SeriesRow {
  readonly ts: number;
  readonly values: (Value | undefined)[];
}

const POINTS_IN_MEMORY = 20_000;
const MIN_POINTS_PER_KEY = 20;

/** Several series side by side, oldest first, in pages of bounded size. No query outlasts its page. */
export async function* readRows(
  store: TimeSeriesStore,
  owner: Owner,
  keys: readonly string[],
  { startTs, endTs }: TimeRange,
): AsyncGenerator<SeriesRow[]> {
  const limit = Math.max(MIN_POINTS_PER_KEY, Math.floor(POINTS_IN_MEMORY / keys.length));
  const cursors = keys.map((key) => ({ key, readUpTo: startTs, held: 0 }));
  const rows = new Map<number, SeriesRow>();
  for (let completeUpTo = startTs; completeUpTo < endTs && keys.length > 0;) {
    for (const [column, cursor] of cursors.entries()) {
      if (cursor.held >= limit || cursor.readUpTo >= endTs) continue;
      const points = await store.range(owner, cursor.key, {
        startTs: cursor.readUpTo,
        endTs,
        limit,
        order: 'ASC',
      });
      cursor.held += points.length;
      cursor.readUpTo = (points[limit - 1]?.ts ?? endTs - 1) + 1;
      for (const { ts, value } of points) {
        const row = rows.get(ts) ?? { ts, values: keys.map((): Value | undefined => undefined) };
        row.values[column] = value;
        rows.set(ts, row);
      }
    }
    completeUpTo = Math.min(...cursors.map(({ readUpTo }) => readUpTo));
    const complete = [...rows.values()].filter(({ ts }) => ts < completeUpTo);
    for (const { ts, values } of complete) {
      rows.delete(ts);
      for (const [column, cursor] of cursors.entries())
        if (values[column] !== undefined) cursor.held--;
    }
    if (complete.length > 0) yield complete.sort((a, b) => a.ts - b.ts);
  }
}
