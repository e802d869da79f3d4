import { deriveId, numberIn, type Value, valueToText } from '@thornbill/model';
import type { FieldConfiguration, Metric, Source } from '@thornbill/rules';
import type { TimeRange } from '@thornbill/telemetry';
import {
  type Calculation,
  CalculationError,
  type Calculator,
  type Field,
  type Member,
  type Outcome,
  type Place,
  type Sample,
  timeOfReceipt,
} from '../calculation.js';
import { firstPageOf, pagesOf } from '../history-pages.js';
import { isReadBy } from '../running/field-state.js';
import { numberOf, withDecimals } from '../values.js';
import { intervalAt } from './intervals.js';
import { type IntervalSample, staleResults } from './stale-results.js';
import type { Toolbox } from './toolbox.js';

interface Memory {
  /** The first interval that is still to be written. */
  readonly open: TimeRange;
  /** The starts of those before it that have had late values. */
  readonly late: readonly number[];
  /** Whether the open one has had a value since its last intermediate result. */
  readonly hasNews: boolean;
  /** The start of its first interval. Earlier ones are a backfill's. */
  readonly sinceTs: number;
  /** Where counters' readings have changed, behind intervals that were written. */
  readonly corrected?: TimeRange | undefined;
  /**
   * Set from a deletion of readings until all that it bears on is written again. It is the deleted
   * time within the watermark, which may be empty.
   */
  readonly deleted?: TimeRange | undefined;
}

const INTERVALS_PER_TURN = 500;
/** In which a counter's next number is looked for. */
const POINTS_AHEAD = 100;
const MAX_UNIQUE_VALUES = 1_000_000;
const LONGEST_KEPT_TEXT = 64;
/** Most readings of an interval's last moments are stored by then. Any other has it written again. */
const SETTLING_MS = 500;

/** Aggregates stored history, so that a replay or a resend cannot count twice. */
export class EntityAggregation implements Calculator<Memory> {
  private readonly increases: [key: string, metric: Metric][];

  constructor(
    private readonly configuration: FieldConfiguration<'ENTITY_AGGREGATION'>,
    private readonly toolbox: Toolbox,
  ) {
    this.increases = Object.entries(configuration.metrics).filter(
      ([, metric]) => metric.function === 'INCREASE',
    );
  }

  async calculate(calculation: Calculation<Memory>): Promise<Outcome<Memory>> {
    const { event, isStart, receivedUs } = calculation;
    const { produceIntermediateResult } = this.configuration;
    // After an edit of the interval, what was still to be written is so by the new one.
    const from = calculation.memory?.open.startTs ?? timeOfReceipt(receivedUs);
    const memory =
      calculation.memory && !isStart
        ? calculation.memory
        : {
            sinceTs: this.intervalAt(from).startTs,
            late: [],
            ...calculation.memory,
            open: this.intervalAt(from),
            hasNews: produceIntermediateResult,
          };
    if (event.kind === 'timer') return this.write(memory, calculation);
    const seen = this.withChange(memory, calculation);
    const noted = (await this.isPurge(calculation)) ? seen : this.withCorrection(seen, calculation);
    const changed = noted === calculation.memory ? undefined : noted;
    return { isIdle: true, memory: changed, dueAt: this.dueAt(noted, calculation) };
  }

  async overHistory(
    place: Place,
    { startTs, endTs }: TimeRange,
  ): Promise<{ samples: Sample[]; doneTs: number }> {
    const closed = this.closedFrom(this.intervalAt(startTs), endTs);
    const doneTs = closed.length === INTERVALS_PER_TURN ? (closed.at(-1)?.endTs ?? endTs) : endTs;
    return { samples: withValues(await this.samplesOf(closed, place)), doneTs };
  }

  private intervalAt(ts: number): TimeRange {
    return intervalAt(this.configuration.interval, ts);
  }

  /** The same memory, unless the change gives it something new to write. */
  private withChange(memory: Memory, { event }: Calculation<Memory>): Memory {
    if (event.kind !== 'values' || event.change.kind === 'attributes') return memory;
    const { change } = event;
    const { produceIntermediateResult, watermark } = this.configuration;
    // Judged by its receipt: a reading that came in time counts, however long it has waited in a queue.
    const closedBy =
      timeOfReceipt(change.receivedUs) - (watermark?.duration ?? 0) * 1000 - SETTLING_MS;
    if (change.kind === 'seriesDeleted') return this.withDeletion(memory, change, closedBy);
    const { ts } = change;
    if (ts >= memory.open.startTs)
      return produceIntermediateResult && !memory.hasNews ? { ...memory, hasNews: true } : memory;
    if (ts < 0) return memory;
    const { startTs, endTs } = this.intervalAt(ts);
    return closedBy > endTs || memory.late.includes(startTs)
      ? memory
      : { ...memory, late: [...memory.late, startTs] };
  }

  private withDeletion(memory: Memory, range: TimeRange, closedBy: number): Memory {
    const { open, sinceTs, deleted } = memory;
    const startTs = Math.max(range.startTs, this.intervalAt(Math.max(closedBy, sinceTs)).startTs);
    const endTs = Math.min(range.endTs, open.startTs);
    const isOpenHit = range.endTs > open.startTs && this.configuration.produceIntermediateResult;
    return {
      ...memory,
      hasNews: memory.hasNews || isOpenHit,
      deleted: {
        startTs: Math.min(startTs, deleted?.startTs ?? startTs),
        endTs: Math.max(endTs, deleted?.endTs ?? endTs),
      },
    };
  }

  /**
   * Whether a deletion takes a counter's oldest readings, to the end of an interval or beyond. That is
   * done to save room, as expiry does, and the results are then all that is left of that time.
   */
  private async isPurge({ event, field, member }: Calculation<Memory>): Promise<boolean> {
    if (event.kind !== 'values' || event.change.kind !== 'seriesDeleted') return false;
    const { change } = event;
    if (change.endTs < this.intervalAt(Math.max(change.startTs, 0)).endTs) return false;
    const earlier = { startTs: 0, endTs: change.startTs, limit: 1, order: 'DESC' } as const;
    for (const [, metric] of change.startTs > 0 ? this.increases : []) {
      const source = sourceOf(metric, field);
      if (!isReadBy(source, change, member)) continue;
      if ((await this.toolbox.stored.range(member, source, earlier)).length > 0) return false;
    }
    return true;
  }

  /**
   * An increase follows every change, whatever the watermark. The next interval is measured from a
   * late reading, so the rise up to that reading would otherwise be in no interval.
   */
  private withCorrection(memory: Memory, { event, field, member }: Calculation<Memory>): Memory {
    if (event.kind !== 'values' || event.change.kind === 'attributes') return memory;
    const { change } = event;
    const { startTs, endTs } =
      change.kind === 'series' ? { startTs: change.ts, endTs: change.ts + 1 } : change;
    const { open, corrected = { startTs, endTs } } = memory;
    const isRead = (metric: Metric): boolean => isReadBy(sourceOf(metric, field), change, member);
    // A reading on an interval's end belongs to that interval.
    if (startTs > open.startTs || !this.increases.some(([, metric]) => isRead(metric)))
      return memory;
    return {
      ...memory,
      hasNews: this.configuration.produceIntermediateResult,
      corrected: {
        startTs: Math.min(corrected.startTs, startTs),
        endTs: Math.min(Math.max(corrected.endTs, endTs), open.startTs + 1),
      },
    };
  }

  private dueAt(
    { open, late, hasNews, corrected, deleted }: Memory,
    { terms: { limits } }: Place,
  ): number {
    const after = (seconds: number): number => Date.now() + seconds * 1000;
    return Math.min(
      open.endTs + SETTLING_MS,
      late.length >= INTERVALS_PER_TURN ? 0 : Infinity,
      late.length > 0 || corrected || deleted
        ? after(limits.cfReevaluationCheckInterval || 60)
        : Infinity,
      hasNews ? after(limits.intermediateAggregationIntervalInSecForCF || 300) : Infinity,
    );
  }

  private async write(memory: Memory, place: Place): Promise<Outcome<Memory>> {
    const closed = this.closedFrom(memory.open, Infinity);
    const last = closed.at(-1);
    const open = last ? this.intervalAt(last.endTs) : memory.open;
    const { samples, corrected } = await this.correct(memory, place);
    const { deleted } = memory;
    const emptied =
      deleted && deleted.startTs < deleted.endTs
        ? this.closedFrom(this.intervalAt(deleted.startTs), deleted.endTs)
        : [];
    samples.push(...(await this.samplesOf(emptied, place)));
    for (const start of memory.late.slice(0, INTERVALS_PER_TURN))
      samples.push(...(await this.samplesOf([this.intervalAt(start)], place)));
    samples.push(...(await this.samplesOf(closed, place)));
    const isCaughtUp = closed.length < INTERVALS_PER_TURN;
    if (memory.hasNews && isCaughtUp)
      samples.push(...(await this.samplesOf([open], place, { takesDefaults: false })));
    const hasMore = corrected !== undefined || emptied.length === INTERVALS_PER_TURN;
    const next = {
      sinceTs: memory.sinceTs,
      corrected,
      deleted:
        deleted && (hasMore || !isCaughtUp)
          ? { ...deleted, startTs: emptied.at(-1)?.endTs ?? deleted.startTs }
          : undefined,
      open,
      late: memory.late.slice(INTERVALS_PER_TURN),
      hasNews: memory.hasNews && !isCaughtUp,
    };
    const found = withValues(samples);
    return {
      memory: next,
      dueAt: hasMore ? 0 : this.dueAt(next, place),
      result: found.length > 0 ? { samples: found } : undefined,
      removals: deleted ? await staleResults(samples, place, this.toolbox.stored) : [],
    };
  }

  /** The increases of the intervals that a correction bears on, and what is left of it. */
  private async correct(
    { corrected, sinceTs, open }: Memory,
    place: Place,
  ): Promise<{ samples: IntervalSample[]; corrected?: TimeRange | undefined }> {
    if (corrected === undefined) return { samples: [] };
    let until = corrected.endTs - 1;
    for (const [, metric] of this.increases) {
      const { points, isFull } = await firstPageOf(
        this.toolbox.stored,
        place.member,
        sourceOf(metric, place.field),
        {
          startTs: corrected.endTs,
          endTs: open.startTs + 1,
          limit: POINTS_AHEAD,
          order: 'ASC',
        },
      );
      const next = points.find(({ value }) => numberIn(value) !== undefined);
      until = Math.max(until, next?.ts ?? (isFull ? open.startTs : 0));
    }
    const first = this.intervalAt(Math.max(corrected.startTs - 1, sinceTs));
    const intervals = this.closedFrom(first, until);
    const doneTs = intervals.length === INTERVALS_PER_TURN ? intervals.at(-1)?.endTs : undefined;
    return {
      samples: await this.samplesOf(intervals, place, { metrics: this.increases }),
      corrected: doneTs === undefined ? undefined : { ...corrected, startTs: doneTs + 1 },
    };
  }

  /** The intervals from `first` on that have ended, and start before `until`. */
  private closedFrom(first: TimeRange, until: number): TimeRange[] {
    const closed: TimeRange[] = [];
    const now = Date.now();
    for (
      let each = first;
      each.endTs <= now && each.startTs < until && closed.length < INTERVALS_PER_TURN;
      each = this.intervalAt(each.endTs)
    )
      closed.push(each);
    return closed;
  }

  /** Of intervals that follow each other. */
  private async samplesOf(
    intervals: readonly TimeRange[],
    { field, member }: Place,
    { takesDefaults = true, metrics = Object.entries(this.configuration.metrics) } = {},
  ): Promise<IntervalSample[]> {
    const { output } = this.configuration;
    const samples = intervals.map(({ startTs }) => ({
      ts: startTs,
      values: new Map<string, Value>(),
      absent: [] as string[],
    }));
    for (const [key, metric] of intervals.length === 0 ? [] : metrics) {
      const numbers = await this.numbersOf(metric, sourceOf(metric, field), intervals, member);
      for (const [index, { values, absent }] of samples.entries()) {
        const number = numbers[index] ?? (takesDefaults ? metric.defaultValue : undefined);
        if (number === undefined) absent.push(key);
        else values.set(key, withDecimals(number, output));
      }
    }
    return samples;
  }

  private async numbersOf(
    metric: Metric,
    source: Source,
    intervals: readonly TimeRange[],
    member: Member,
  ): Promise<(number | undefined)[]> {
    const numbers: (number | undefined)[] = [];
    if (metric.function === 'COUNT_UNIQUE') {
      for (const interval of intervals)
        numbers.push((await this.countUnique(source, interval, member)) || undefined);
      return numbers;
    }
    const bounds = [intervals[0]?.startTs ?? 0, ...intervals.map(({ endTs }) => endTs)];
    for (const { ts, value } of await this.toolbox.stored.aggregate(
      member,
      source,
      bounds,
      metric.function,
    ))
      numbers[intervals.findIndex(({ endTs }) => ts < endTs)] = numberOf(value);
    return numbers;
  }

  private async countUnique(
    source: Source,
    { startTs, endTs }: TimeRange,
    member: Member,
  ): Promise<number> {
    const seen = new Set<string>();
    const query = { startTs, endTs, limit: Infinity, order: 'ASC' } as const;
    for await (const points of pagesOf(this.toolbox.stored, member, source, query)) {
      // Long texts are counted by their digests, so that memory stays bounded.
      for (const text of points.map(({ value }) => valueToText(value)))
        seen.add(text.length > LONGEST_KEPT_TEXT ? deriveId(text) : text);
      if (seen.size > MAX_UNIQUE_VALUES)
        throw new CalculationError(`An interval has over ${MAX_UNIQUE_VALUES} different values`);
    }
    return seen.size;
  }
}

function withValues(samples: readonly IntervalSample[]): Sample[] {
  return samples.filter(({ values }) => values.size > 0);
}

function sourceOf({ input }: Metric, { sources }: Field): Source {
  return sources.find(({ name }) => input.type === 'key' && name === input.key) as Source;
}
