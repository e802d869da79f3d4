import * as z from 'zod';

export const AGGREGATIONS = [
  'AUTO',
  'NONE',
  'AVG',
  'MIN',
  'MAX',
  'SUM',
  'COUNT',
  'INCREASE',
] as const;

/** A `week` starts on Monday. */
export const CALENDAR_UNITS = [
  'hour',
  'day',
  'week',
  'sundayWeek',
  'month',
  'quarter',
  'halfYear',
  'year',
] as const;

const range = z.union([
  /** The time up to now, such as `90s`, `5m`, `24h`, `7d` or `1y`. */
  z.string().regex(/^[1-9]\d{0,8}[smhdy]$/, 'Expected a length such as 5m, 24h or 7d'),
  /** In the viewer's time zone. Today is `{unit: 'day', ago: 0}`. */
  z.object({ unit: z.enum(CALENDAR_UNITS), ago: z.int().min(0).max(1000) }),
  z
    .object({ from: z.int(), to: z.int() })
    .refine(({ from, to }) => from < to, 'It must start before it ends'),
]);

/** A dashboard has these members, and so has a widget that overrides them. */
export const timeWindow = z.object({
  range: range.optional(),
  aggregation: z.enum(AGGREGATIONS).optional(),
  /** The length of a bucket. It is raised if the range would hold too many. */
  intervalMs: z.int().min(1).optional(),
});

export type TimeWindow = z.output<typeof timeWindow>;
export type Range = z.output<typeof range>;
export type Aggregation = (typeof AGGREGATIONS)[number];
export type CalendarUnit = (typeof CALENDAR_UNITS)[number];
