import { numberOf } from '../ui/format.js';
import type { Span } from './range.js';

export type Point = [ts: number, value: number];

/** A value as text, which keeps a 64-bit integer exact. */
export type Sample = readonly [ts: number, text: string];

export interface Series {
  readonly key: string;
  readonly points: Point[];
  /** Each value holds until the next, as a door's does. */
  readonly isState?: boolean;
  /** A state's value when the span begins. */
  readonly before?: number | undefined;
  /** Set if the points stand for buckets of this length. */
  readonly intervalMs?: number;
}

/** So many of a series' usual steps without a point are an outage. */
const GAP_STEPS = 3;

/** In the order of time, the last of each timestamp, without what is no number. */
export function pointsOf(pairs: readonly (readonly [number, unknown])[]): Point[] {
  return [...new Map(pairs)]
    .flatMap(([ts, text]): Point[] => {
      const value = numberOf(text);
      return value === undefined ? [] : [[ts, value]];
    })
    .sort(([a], [b]) => a - b);
}

/** Without the last digits of a sum or an average, which are only the error of binary fractions. */
export function withoutNoise(value: number): number {
  return Number.isInteger(value) ? value : Number(value.toPrecision(13));
}

export function totalOf(points: readonly Point[]): number {
  return withoutNoise(points.reduce((sum, [, value]) => sum + value, 0));
}

/** The stretches that a line may join. A state that is reported only when it changes has no outages. */
export function stretchesOf(series: Series, { from, to }: Span): Point[][] {
  const { points, isState, before, intervalMs } = series;
  const known: Point[] = before === undefined ? points : [[from, before], ...points];
  const last = known.at(-1);
  if (isState && last && mostlyChanges(known))
    return [[...known, [Math.max(to, last[0]), last[1]]]];

  const isOutage = outageTest(
    points.slice(1).map(([ts], index) => ts - (points[index] as Point)[0]),
    intervalMs,
  );
  const stretches: Point[][] = [];
  for (const [index, point] of points.entries()) {
    if (index === 0 || isOutage(index - 1)) stretches.push([point]);
    else stretches.at(-1)?.push(point);
  }
  return stretches;
}

function mostlyChanges(points: readonly Point[]): boolean {
  const repeats = points.filter(([, value], index) => value === points[index - 1]?.[1]).length;
  return 2 * repeats < points.length;
}

/** Tells by its index whether a step between two points is an outage. */
function outageTest(steps: readonly number[], intervalMs = 0): (index: number) => boolean {
  const sorted = steps.toSorted((a, b) => a - b);
  const quantile = (share: number): number => sorted[Math.floor((sorted.length - 1) * share)] ?? 0;
  // Where nearly every bucket has data, one without is an outage. The margin is for a longer day.
  const nextBucketMs = 1.6 * intervalMs;
  const longestMs = quantile(0.9) < nextBucketMs ? nextBucketMs : GAP_STEPS * quantile(0.75);
  return (index) => {
    const step = steps[index] ?? 0;
    const isAlike = (other: number): boolean =>
      (steps[other] ?? 0) > Math.max(step / GAP_STEPS, nextBucketMs);
    const hasSlowedDown = [-1, 1].some((way) => isAlike(index + way) && isAlike(index + 2 * way));
    return step > longestMs && !hasSlowedDown;
  };
}
