/** Start included, end excluded. */
export interface TimeRange {
  readonly startTs: number;
  readonly endTs: number;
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
export function splitAfter(
  { startTs, endTs }: TimeRange,
  ts: number | undefined,
  order: Order,
): [covered: TimeRange, rest: TimeRange] {
  const edge =
    order === 'ASC' ? Math.min((ts ?? Infinity) + 1, endTs) : Math.max(ts ?? -Infinity, startTs);
  const [earlier, later] = [
    { startTs, endTs: edge },
    { startTs: edge, endTs },
  ];
  return order === 'ASC' ? [earlier, later] : [later, earlier];
}
