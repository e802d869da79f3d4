import {
  parseJson,
  toValue,
  type Uuid,
  type Value,
  valueToJson,
  valueToText,
} from '@thornbill/model';
import type { FieldConfiguration, Metric, Source } from '@thornbill/rules';
import type { FieldScript, FieldScriptInput, SingleArgument } from '@thornbill/scripting';
import type { Calculation, Calculator, FieldEvent, Outcome } from '../calculation.js';
import { isReadBy } from '../running/field-state.js';
import { causesOf } from '../running/result-text.js';
import { defaultOf, isOversize, numberOf, withDecimals } from '../values.js';
import { runCondition, runScript, type Toolbox } from './toolbox.js';

type Unstored = readonly [
  entityId: Uuid,
  name: string,
  receivedUs: number,
  ts: number,
  json: string,
];

interface Memory {
  readonly calculatedAt: number;
  /** Values that were fed in without being stored. The others are read anew for each result. */
  readonly unstored: readonly Unstored[];
  /** Set while changes wait for the timer: the fields that its result will stem from. */
  readonly deferred?: readonly Uuid[] | undefined;
}

interface CompiledMetric {
  readonly key: string;
  readonly metric: Metric;
  readonly filter: FieldScript | undefined;
  readonly input: FieldScript | undefined;
}

const DOUBLE_DIGITS = 15;

export class RelatedAggregation implements Calculator<Memory> {
  private constructor(
    private readonly configuration: FieldConfiguration<'RELATED_ENTITIES_AGGREGATION'>,
    private readonly metrics: readonly CompiledMetric[],
    private readonly toolbox: Toolbox,
  ) {}

  static async compile(
    configuration: FieldConfiguration<'RELATED_ENTITIES_AGGREGATION'>,
    toolbox: Toolbox,
  ): Promise<RelatedAggregation> {
    const metrics: CompiledMetric[] = [];
    for (const [key, metric] of Object.entries(configuration.metrics)) {
      const filter = metric.filter?.trim() ? await toolbox.script(metric.filter) : undefined;
      const input =
        metric.input.type === 'function' ? await toolbox.script(metric.input.function) : undefined;
      metrics.push({ key, metric, filter, input });
    }
    return new RelatedAggregation(configuration, metrics, toolbox);
  }

  async calculate(calculation: Calculation<Memory>): Promise<Outcome<Memory>> {
    const { event, isStart, memory } = calculation;
    const { deduplicationIntervalInSec, relation, useLatestTs } = this.configuration;
    const unstored = withUnstored(calculation);
    const now = Date.now();
    const dueAt = Math.min(memory?.calculatedAt ?? 0, now) + deduplicationIntervalInSec * 1000;
    if (memory && event.kind === 'values' && !isStart && now < dueAt) {
      const deferred = withCauses(memory.deferred, event);
      const isSame = unstored === memory.unstored && deferred === memory.deferred;
      return {
        isIdle: true,
        dueAt,
        memory: isSame ? undefined : { ...memory, unstored, deferred },
      };
    }

    const related = await this.toolbox.related.within(calculation, [relation]);
    const all = await Promise.all(related.map(({ id }) => this.inputOf(id, unstored, calculation)));
    const inputs = all.filter((input) => input.arguments.size > 0);
    const values = new Map<string, Value>();
    for (const each of this.metrics) {
      const value = this.aggregated(each.metric, await this.inputsOf(each, inputs, calculation));
      if (value !== undefined && related.length > 0) values.set(each.key, value);
    }
    const latestTs = inputs.reduce((newest, input) => Math.max(newest, input.latestTs), 0);
    const ids = new Set(related.map(({ id }) => id));
    const [stemsFrom, deferred] =
      event.kind === 'timer' ? [memory?.deferred] : [undefined, memory?.deferred];
    return {
      memory: { calculatedAt: now, unstored: unstored.filter(([id]) => ids.has(id)), deferred },
      result:
        values.size > 0
          ? { samples: [{ ts: (useLatestTs && latestTs) || undefined, values }], stemsFrom }
          : undefined,
    };
  }

  private async inputOf(
    entityId: Uuid,
    unstored: readonly Unstored[],
    { field, member, terms }: Calculation<Memory>,
  ): Promise<FieldScriptInput> {
    const found = await Promise.all(
      field.sources.map((source) => this.toolbox.stored.latest(member, source, entityId)),
    );
    const all = new Map<string, SingleArgument>();
    let latestTs = 0;
    for (const [index, source] of field.sources.entries()) {
      const stored = found[index];
      const fed = unstored.find(
        ([id, name, receivedUs]) =>
          id === entityId && name === source.name && receivedUs > (stored?.receivedUs ?? 0),
      );
      const point = fed ? { ts: fed[3], value: toValue(parseJson(fed[4]) ?? '') } : stored;
      const value = point && !isOversize(point.value, terms) ? point.value : defaultOf(source);
      if (value !== undefined) all.set(source.name, { ts: point?.ts ?? 0, value });
      latestTs = Math.max(latestTs, point?.ts ?? 0);
    }
    return { arguments: all, latestTs };
  }

  private async inputsOf(
    { metric, filter, input: script }: CompiledMetric,
    inputs: readonly FieldScriptInput[],
    { terms }: Calculation<Memory>,
  ): Promise<Value[]> {
    const values: Value[] = [];
    for (const input of inputs) {
      if (filter && !(await runCondition(filter, input, terms))) continue;
      const json = script ? await runScript(script, input, terms) : null;
      const argument =
        metric.input.type === 'key' ? input.arguments.get(metric.input.key) : undefined;
      if (json !== null) values.push(toValue(json));
      else if (argument && 'value' in argument) values.push(argument.value);
    }
    return values;
  }

  private aggregated(metric: Metric, values: readonly Value[]): Value | undefined {
    if (metric.function === 'COUNT') return BigInt(values.length);
    if (metric.function === 'COUNT_UNIQUE') return BigInt(new Set(values.map(valueToText)).size);
    const numbers = values.flatMap((value) => numberOf(value) ?? []);
    if (numbers.length === 0) return undefined;
    const result = reduced(metric.function, numbers);
    return Number.isFinite(result) ? withDecimals(result, this.configuration.output) : undefined;
  }
}

function reduced(how: Metric['function'], numbers: readonly number[]): number {
  if (how === 'MIN') return numbers.reduce((a, b) => Math.min(a, b));
  if (how === 'MAX') return numbers.reduce((a, b) => Math.max(a, b));
  const exact = numbers.reduce((a, b) => a + b);
  // So that 1.1 and 2.2 make 3.3.
  const tidy = (number: number): number =>
    Number.isInteger(number) ? number : Number(number.toPrecision(DOUBLE_DIGITS));
  return how === 'AVG' ? tidy(exact) / numbers.length : tidy(exact);
}

/**
 * The same list, unless the event changes it. A value that stems from no field is news to every
 * field, and empties the list. Otherwise it only grows, so that a loop ends.
 */
function withCauses(known: readonly Uuid[] | undefined, event: FieldEvent): readonly Uuid[] {
  const causes = causesOf(event);
  if (known?.length === 0) return known;
  if (known === undefined || causes.length === 0) return causes;
  const added = causes.filter((id) => !known.includes(id));
  return added.length === 0 ? known : [...known, ...added];
}

/** The same list, unless the event brings values that are not stored. */
function withUnstored({
  event,
  field,
  member,
  memory,
  terms,
}: Calculation<Memory>): readonly Unstored[] {
  const known = memory?.unstored ?? [];
  if (event.kind !== 'values' || event.change.kind === 'seriesDeleted' || !event.change.isUnstored)
    return known;
  const { change } = event;
  const { id } = change.entityId;
  const isReplaced = (source: Source): boolean =>
    isReadBy(source, change, member) &&
    !known.some((each) => each[0] === id && each[1] === source.name && each[2] > change.receivedUs);
  const fed = field.sources.filter(isReplaced).flatMap(({ name, key }): Unstored[] => {
    const value = change.values.get(key) ?? null;
    return value === null || isOversize(value, terms)
      ? []
      : [[id, name, change.receivedUs, change.ts, valueToJson(value)]];
  });
  return [
    ...known.filter((each) => each[0] !== id || !fed.some(([, name]) => name === each[1])),
    ...fed,
  ];
}
