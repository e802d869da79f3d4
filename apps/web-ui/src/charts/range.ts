import type { Aggregation, CalendarUnit, Range } from '@thornbill/dashboards';
import { countOf, DAY_MS, formatTime, HOUR_MS, MINUTE_MS } from '../ui/format.js';

const UNITS = {
  s: { noun: 'second', ms: 1000 },
  m: { noun: 'minute', ms: MINUTE_MS },
  h: { noun: 'hour', ms: HOUR_MS },
  d: { noun: 'day', ms: DAY_MS },
  y: { noun: 'year', ms: 365 * DAY_MS },
};

const CALENDAR_NOUNS: Record<CalendarUnit, string> = {
  hour: 'hour',
  day: 'day',
  week: 'week',
  sundayWeek: 'week',
  month: 'month',
  quarter: 'quarter',
  halfYear: 'half-year',
  year: 'year',
};

export type { Aggregation, Range };

/** Those that a list offers. */
export const WINDOW_NAMES = ['5m', '15m', '1h', '6h', '24h', '7d', '30d', '1y'] as const;
export const WINDOW_LABELS = Object.fromEntries(WINDOW_NAMES.map((name) => [name, labelOf(name)]));

/** It holds `from`, and ends just before `to`. */
export interface Span {
  readonly from: number;
  readonly to: number;
}

export const AGGREGATIONS: Record<Aggregation, string> = {
  AUTO: 'Automatic',
  NONE: 'Every point',
  AVG: 'Average',
  MIN: 'Minimum',
  MAX: 'Maximum',
  SUM: 'Sum',
  COUNT: 'Count',
  INCREASE: 'Increase',
};

/** Whether the buckets add up to a total. */
export function isAdditive(aggregation: Aggregation): boolean {
  return aggregation === 'SUM' || aggregation === 'COUNT' || aggregation === 'INCREASE';
}

function partsOf(length: string): { count: number; noun: string; ms: number } {
  return { count: parseInt(length), ...UNITS[length.at(-1) as keyof typeof UNITS] };
}

export function spanOf(range: Range, now: number): Span {
  if (typeof range === 'string') {
    const { count, ms } = partsOf(range);
    return { from: now + 1 - count * ms, to: now + 1 };
  }
  if ('from' in range) return range;
  const { unit, ago } = range;
  return { from: startOf(unit, new Date(now), -ago), to: startOf(unit, new Date(now), 1 - ago) };
}

/** In local time, of the unit that lies `later` units after that of `now`. */
function startOf(unit: CalendarUnit, now: Date, later: number): number {
  const [year, month, day] = [now.getFullYear(), now.getMonth(), now.getDate()];
  const days = (size: number, passed: number): number =>
    new Date(year, month, day - passed + later * size).getTime();
  const months = (size: number): number =>
    new Date(year, month - (month % size) + later * size).getTime();
  switch (unit) {
    case 'hour':
      return now.getTime() - ((now.getTime() - offsetOf(now)) % HOUR_MS) + later * HOUR_MS;
    case 'day':
      return days(1, 0);
    case 'week':
      return days(7, (now.getDay() + 6) % 7);
    case 'sundayWeek':
      return days(7, now.getDay());
    default:
      return months({ month: 1, quarter: 3, halfYear: 6, year: 12 }[unit]);
  }
}

function offsetOf(date: Date): number {
  return date.getTimezoneOffset() * MINUTE_MS;
}

/** Whether new readings fall into it. */
export function isLiveRange(range: Range): boolean {
  return typeof range === 'string' || ('ago' in range && range.ago === 0);
}

export function labelOf(range: Range): string {
  if (typeof range === 'string') {
    const { count, noun } = partsOf(range);
    return `Last ${count === 1 ? noun : countOf(count, noun)}`;
  }
  if ('from' in range) return `${formatTime(range.from)} to ${formatTime(range.to)}`;
  const noun = CALENDAR_NOUNS[range.unit];
  const near = noun === 'day' ? ['Today', 'Yesterday'] : [`This ${noun}`, `Previous ${noun}`];
  return near[range.ago] ?? `${countOf(range.ago, noun)} ago`;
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

type OffsetAt = (ts: number) => number;

const browserOffsetAt: OffsetAt = (ts) => offsetOf(new Date(ts));

/**
 * Buckets over a span that start at round local times, so that a day's bar starts at midnight. The
 * first and the last are cut to the span, so that nothing outside it counts.
 */
export class Buckets {
  readonly intervalMs: number;
  private readonly uncut: Span[] = [];

  constructor(
    private readonly span: Span,
    most: number,
    offsetAt = browserOffsetAt,
    leastMs = 0,
  ) {
    const intervalMs = (this.intervalMs = Math.max(intervalFor(span, most), leastMs));
    const firstOffset = offsetAt(span.from);
    // A change of the clocks leaves short buckets round, and repeats or skips their local times.
    const timeOf = (local: number): number =>
      local + (intervalMs > HOUR_MS ? offsetAt(local + offsetAt(local)) : firstOffset);
    let local = Math.floor((span.from - firstOffset) / intervalMs) * intervalMs - intervalMs;
    for (; timeOf(local) < span.to; local += intervalMs) {
      const to = timeOf(local + intervalMs);
      if (to > span.from) this.uncut.push({ from: timeOf(local), to });
    }
  }

  get whole(): Span {
    return { from: this.uncut[0]?.from ?? 0, to: this.uncut.at(-1)?.to ?? 0 };
  }

  /** The API takes one interval, so a bucket of another length starts a new read. */
  get reads(): (Span & { interval: number })[] {
    const reads: { from: number; to: number; interval: number }[] = [];
    for (const bucket of this.uncut) {
      const from = Math.max(bucket.from, this.span.from);
      const [to, interval] = [Math.min(bucket.to, this.span.to), bucket.to - from];
      const last = reads.at(-1);
      if (last?.interval === interval) last.to = to;
      else reads.push({ from, to, interval });
    }
    return reads;
  }

  /** The middle of the uncut bucket, where its bar stands. */
  placeOf(ts: number): number {
    let at = Math.max(Math.floor((ts - this.whole.from) / this.intervalMs) - 1, 0);
    while (ts >= (this.uncut[at]?.to ?? Infinity)) at++;
    const { from, to } = this.uncut[at] ?? this.span;
    return (from + to) / 2;
  }
}

export function formatInterval(ms: number): string {
  if (ms >= DAY_MS) return `${ms / DAY_MS} d`;
  if (ms >= HOUR_MS) return `${ms / HOUR_MS} h`;
  return ms >= MINUTE_MS ? `${ms / MINUTE_MS} min` : `${ms / 1000} s`;
}
