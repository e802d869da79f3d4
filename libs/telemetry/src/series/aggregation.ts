import { JsonText, numberIn, type Value } from '@thornbill/model';
import type { Point } from './time-series-store.js';

export const AGGREGATIONS = ['MIN', 'MAX', 'AVG', 'SUM', 'COUNT'] as const;
export type Aggregation = (typeof AGGREGATIONS)[number];

/** Aggregates pages of points that come oldest first and lie inside the bounds. */
export async function aggregatePoints(
  pages: AsyncIterable<readonly Point[]>,
  bounds: readonly number[],
  aggregation: Aggregation,
): Promise<Point[]> {
  const buckets = new Map<number, Bucket>();
  let index = 0;
  for await (const page of pages) {
    for (const { ts, value } of page) {
      while (ts >= (bounds[index + 1] ?? Infinity)) index++;
      const bucket = buckets.get(index) ?? new Bucket();
      buckets.set(index, bucket.add(value));
    }
  }
  return [...buckets].flatMap(([at, bucket]) => {
    const [start = 0, end = 0] = bounds.slice(at, at + 2);
    const value = bucket.result(aggregation);
    return value === undefined ? [] : { ts: start + Math.floor((end - start) / 2), value };
  });
}

class Extremes<Item extends string | number | bigint> {
  MIN: Item | undefined;
  MAX: Item | undefined;

  add(item: Item): void {
    if (this.MIN === undefined || item < this.MIN) this.MIN = item;
    if (this.MAX === undefined || item > this.MAX) this.MAX = item;
  }
}

class Bucket {
  private readonly counts = { booleans: 0, strings: 0, json: 0, numbers: 0 };
  private readonly numbers = new Extremes<number | bigint>();
  private readonly strings = new Extremes<string>();
  private integerSum = 0n;
  private doubleSum = 0;
  private hasDouble = false;

  add(value: Value): this {
    const number = numberIn(value);
    if (number !== undefined) {
      this.addNumber(number);
    } else if (typeof value === 'string') {
      this.counts.strings++;
      this.strings.add(value);
    } else {
      this.counts[value instanceof JsonText ? 'json' : 'booleans']++;
    }
    return this;
  }

  result(aggregation: Aggregation): Value | undefined {
    const { booleans, strings, json, numbers } = this.counts;
    const sum = Number(this.integerSum) + this.doubleSum;
    switch (aggregation) {
      case 'COUNT':
        return BigInt(booleans || strings || json || numbers);
      case 'AVG':
        return numbers === 0 ? 0 : finite(sum / numbers);
      case 'SUM':
        return this.hasDouble ? finite(sum) : this.integerSum;
      case 'MIN':
      case 'MAX': {
        const extreme = this.numbers[aggregation];
        if (extreme === undefined) return this.strings[aggregation];
        return this.hasDouble ? Number(extreme) : extreme;
      }
    }
  }

  private addNumber(number: number | bigint): void {
    this.counts.numbers++;
    this.numbers.add(number);
    if (typeof number === 'bigint') {
      this.integerSum += number;
    } else {
      this.doubleSum += number;
      this.hasDouble = true;
    }
  }
}

/** JSON has no infinity, so a sum that overflows is given as text. */
function finite(number: number): Value {
  return Number.isFinite(number) ? number : String(number);
}
