import { JsonText, numberIn, type Value } from '@thornbill/model';
import { textBytesOf } from '../batch-weight.js';
import type { Numbers } from '../history/chunk-codec.js';
import type { ReadBudget } from '../read-budget.js';
import { bucketAt, middleOf } from './buckets.js';
import type { Aggregate, Aggregation, Point } from './time-series-store.js';

/** Those that need no order of the points. */
export type Statistic = Exclude<Aggregation, 'INCREASE'>;

/** Stands in for points that are all booleans (`b`), all integers (`i`), or numbers with a double among them (`d`). */
export interface Summary {
  readonly kind: 'b' | 'i' | 'd';
  readonly count: number;
  readonly min?: number;
  readonly max?: number;
  readonly sum?: number;
}

/** Undefined where only the points themselves give the exact result. */
export function summarise(points: readonly Point[]): Summary | undefined {
  const bucket = new Bucket();
  for (const { value } of points) bucket.add(value);
  return bucket.summary(points.length);
}

/** For a chart: a boolean is 0 or 1, and what is no number is left out of all but a count. */
export function asNumbers(points: readonly Point[], aggregation: Aggregation): Point[] {
  return points.flatMap(({ ts, value }) => {
    const number = typeof value === 'boolean' ? BigInt(value) : numberIn(value);
    return number === undefined && aggregation !== 'COUNT' ? [] : { ts, value: number ?? 0n };
  });
}

/** Aggregates one series. What it is given lies inside the bounds, and may come in any order. */
export class Aggregator {
  private readonly buckets = new Map<number, Bucket>();
  private current = { start: 0, end: 0, bucket: new Bucket() };

  /** Only with a budget to pay for them does it keep the least and the greatest text of each bucket. */
  constructor(
    private readonly bounds: readonly number[],
    private readonly budget?: Pick<ReadBudget, 'spend'>,
  ) {}

  addPoints(points: readonly Point[]): void {
    for (const { ts, value } of points) this.bucketAt(ts).add(value, this.budget);
  }

  addNumbers(numbers: Numbers): void {
    const { times, values } = numbers;
    const integers = numbers.integers();
    for (let at = 0; at < times.length; at++) {
      const number = values[at] as number;
      this.bucketAt(times[at] as number).addNumber(integers[at] ? BigInt(number) : number);
    }
  }

  addSummary(ts: number, summary: Summary): void {
    this.bucketAt(ts).addSummary(summary);
  }

  result(aggregation: Statistic, withCounts = false): Aggregate[] {
    return [...this.buckets]
      .sort(([a], [b]) => a - b)
      .flatMap(([at, bucket]) => {
        const value = bucket.result(aggregation);
        if (value === undefined) return [];
        const ts = middleOf(this.bounds, at);
        return withCounts ? { ts, value, count: bucket.count } : { ts, value };
      });
  }

  private bucketAt(ts: number): Bucket {
    if (ts >= this.current.start && ts < this.current.end) return this.current.bucket;
    const at = bucketAt(this.bounds, ts);
    const bucket = this.buckets.get(at) ?? new Bucket();
    this.buckets.set(at, bucket);
    this.current = { start: this.bounds[at] as number, end: this.bounds[at + 1] as number, bucket };
    return bucket;
  }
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
  /** Of the longest text that it has kept. */
  private textBytes = 0;

  /** As in ThingsBoard, of one type only. */
  get count(): number {
    const { booleans, strings, json, numbers } = this.counts;
    return booleans || strings || json || numbers;
  }

  add(value: Value, budget?: Pick<ReadBudget, 'spend'>): void {
    const number = numberIn(value);
    if (number !== undefined) {
      this.addNumber(number);
    } else if (typeof value === 'string') {
      this.counts.strings++;
      if (budget) this.addText(value, budget);
    } else {
      this.counts[value instanceof JsonText ? 'json' : 'booleans']++;
    }
  }

  addNumber(number: number | bigint): void {
    this.counts.numbers++;
    this.numbers.add(number);
    this.addToSum(number);
  }

  addSummary({ kind, count, min = 0, max = 0, sum = 0 }: Summary): void {
    if (kind === 'b') {
      this.counts.booleans += count;
      return;
    }
    const typed = kind === 'i' ? BigInt : Number;
    this.counts.numbers += count;
    this.numbers.add(typed(min));
    this.numbers.add(typed(max));
    this.addToSum(typed(sum));
  }

  summary(count: number): Summary | undefined {
    if (this.counts.booleans === count) return { kind: 'b', count };
    const [min, max] = [Number(this.numbers.MIN), Number(this.numbers.MAX)];
    const sum = Number(this.integerSum) + this.doubleSum;
    const isExact = [min, max, sum].every(this.hasDouble ? Number.isFinite : Number.isSafeInteger);
    if (this.counts.numbers < count || !isExact) return undefined;
    return { kind: this.hasDouble ? 'd' : 'i', count, min, max, sum };
  }

  result(aggregation: Statistic): Value | undefined {
    const { numbers } = this.counts;
    const sum = Number(this.integerSum) + this.doubleSum;
    switch (aggregation) {
      case 'COUNT':
        return BigInt(this.count);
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

  private addText(text: string, budget: Pick<ReadBudget, 'spend'>): void {
    this.strings.add(text);
    if (text !== this.strings.MIN && text !== this.strings.MAX) return;
    const bytes = Math.max(this.textBytes, textBytesOf(text));
    budget.spend(bytes - this.textBytes);
    this.textBytes = bytes;
  }

  private addToSum(number: number | bigint): void {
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
