import { arrayLiteral } from '@thornbill/database';
import type { Uuid } from '@thornbill/model';

/** Start included, end excluded. */
export interface TimeRange {
  readonly startTs: number;
  readonly endTs: number;
}

export interface EntityRange extends TimeRange {
  readonly entityId: Uuid;
}

export interface KeyRange extends EntityRange {
  readonly keyId: number;
}

export type Order = 'ASC' | 'DESC';

export const ALL_TIME: TimeRange = {
  startTs: Number.MIN_SAFE_INTEGER,
  endTs: Number.MAX_SAFE_INTEGER + 1,
};

export function isEmpty({ startTs, endTs }: TimeRange): boolean {
  return startTs >= endTs;
}

/** The part that a reader in this order has covered once it has reached `ts`, and the rest. Without `ts`, all. */
export function splitAfter<Range extends TimeRange>(
  range: Range,
  ts: number | undefined,
  order: Order,
): [covered: Range, rest: Range] {
  const { startTs, endTs } = range;
  const edge =
    order === 'ASC' ? Math.min((ts ?? Infinity) + 1, endTs) : Math.max(ts ?? -Infinity, startTs);
  const [earlier, later] = [
    { ...range, endTs: edge },
    { ...range, startTs: edge },
  ];
  return order === 'ASC' ? [earlier, later] : [later, earlier];
}

/**
 * The arguments of `unnest` for `rangeColumns`. Their length is hidden from the planner, which would
 * otherwise take many index look-ups for a statement worth compiling.
 */
export const RANGE_ARRAYS = '(SELECT $1::uuid[]), (SELECT $2::bigint[]), (SELECT $3::bigint[])';

/** The first three parameters of a statement that reads each of the ranges. */
export function rangeColumns(ranges: readonly EntityRange[]): string[] {
  return [
    arrayLiteral(ranges.map(({ entityId }) => entityId)),
    arrayLiteral(ranges.map(({ startTs }) => startTs)),
    arrayLiteral(ranges.map(({ endTs }) => endTs)),
  ];
}
