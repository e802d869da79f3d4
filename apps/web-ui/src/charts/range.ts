import { DAY_MS, HOUR_MS, MINUTE_MS } from '../ui/format.js';

export const WINDOWS = {
  '5m': { label: 'Last 5 minutes', ms: 5 * MINUTE_MS },
  '15m': { label: 'Last 15 minutes', ms: 15 * MINUTE_MS },
  '1h': { label: 'Last hour', ms: HOUR_MS },
  '6h': { label: 'Last 6 hours', ms: 6 * HOUR_MS },
  '24h': { label: 'Last 24 hours', ms: DAY_MS },
  '7d': { label: 'Last 7 days', ms: 7 * DAY_MS },
  '30d': { label: 'Last 30 days', ms: 30 * DAY_MS },
  '1y': { label: 'Last year', ms: 365 * DAY_MS },
};
export type WindowName = keyof typeof WINDOWS;
export const WINDOW_NAMES = Object.keys(WINDOWS) as WindowName[];
export const WINDOW_LABELS = Object.fromEntries(
  WINDOW_NAMES.map((name) => [name, WINDOWS[name].label]),
) as Record<WindowName, string>;

/** It holds `from`, and ends just before `to`. */
export interface Span {
  readonly from: number;
  readonly to: number;
}

/** A window ends now, and moves on. */
export type Range = WindowName | Span;

export const AGGREGATIONS = {
  AUTO: 'Automatic',
  NONE: 'Every point',
  AVG: 'Average',
  MIN: 'Minimum',
  MAX: 'Maximum',
  SUM: 'Sum',
  COUNT: 'Count',
};
export type Aggregation = keyof typeof AGGREGATIONS;

export function spanOf(range: Range, now: number): Span {
  return typeof range === 'string' ? { from: now + 1 - WINDOWS[range].ms, to: now + 1 } : range;
}

const STEPS_MS = [
  ...[1, 2, 5, 10, 15, 30].map((seconds) => seconds * 1000),
  ...[1, 2, 5, 10, 15, 30].map((minutes) => minutes * MINUTE_MS),
  ...[1, 2, 3, 6, 12].map((hours) => hours * HOUR_MS),
];

/** The shortest round interval that cuts the span into no more than `buckets`. */
function intervalFor({ from, to }: Span, buckets: number): number {
  const least = (to - from) / buckets;
  return STEPS_MS.find((step) => step >= least) ?? Math.ceil(least / DAY_MS) * DAY_MS;
}

/** Back to a round local time, so that a day's bar starts at midnight and buckets keep their places. */
function alignDown(ts: number, intervalMs: number): number {
  const offsetMs = new Date(ts).getTimezoneOffset() * MINUTE_MS;
  return Math.floor((ts - offsetMs) / intervalMs) * intervalMs + offsetMs;
}

/** Round buckets over a span. The first and the last are cut to it, so that nothing outside counts. */
export class Buckets {
  readonly intervalMs: number;
  /** What the buckets would cover if they were not cut. */
  readonly whole: Span;

  constructor(
    private readonly span: Span,
    most: number,
  ) {
    this.intervalMs = intervalFor(span, most);
    const from = alignDown(span.from, this.intervalMs);
    this.whole = {
      from,
      to: from + Math.ceil((span.to - from) / this.intervalMs) * this.intervalMs,
    };
  }

  /** The API starts buckets where its range starts, so a cut first one takes a read of its own. */
  get reads(): Span[] {
    const { from, to } = this.span;
    const second = this.whole.from + this.intervalMs;
    return from === this.whole.from || second >= to
      ? [this.span]
      : [
          { from, to: second },
          { from: second, to },
        ];
  }

  /** The middle of the uncut bucket, where its bar stands. */
  placeOf(ts: number): number {
    const { intervalMs, whole } = this;
    return ts - ((ts - whole.from) % intervalMs) + intervalMs / 2;
  }
}

export function formatInterval(ms: number): string {
  if (ms >= DAY_MS) return `${ms / DAY_MS} d`;
  if (ms >= HOUR_MS) return `${ms / HOUR_MS} h`;
  return ms >= MINUTE_MS ? `${ms / MINUTE_MS} min` : `${ms / 1000} s`;
}
