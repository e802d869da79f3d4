import { numberOf } from '../ui/format.js';

export type Point = [ts: number, value: number];

export interface Series {
  readonly key: string;
  readonly points: Point[];
  /** Each value holds until the next, as a door's does. */
  readonly isState?: boolean | undefined;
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
export function stretchesOf({ points, isState }: Series): Point[][] {
  const pairs = points.slice(1).map((point, index) => [points[index] as Point, point] as const);
  const changes = pairs.filter(([before, after]) => before[1] !== after[1]).length;
  const steps = pairs.map(([before, after]) => after[0] - before[0]).sort((a, b) => a - b);
  const usualMs = steps[Math.floor((steps.length - 1) * 0.75)] ?? Infinity;
  const longestMs = isState && changes > pairs.length / 2 ? Infinity : GAP_STEPS * usualMs;
  const stretches: Point[][] = [];
  for (const point of points) {
    const last = stretches.at(-1);
    if (last && point[0] - (last.at(-1) as Point)[0] <= longestMs) last.push(point);
    else stretches.push([point]);
  }
  return stretches;
}
