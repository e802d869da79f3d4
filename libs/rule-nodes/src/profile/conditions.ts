import {
  type AlarmComparison,
  type AlarmRuleFilter,
  type AlarmPredicate,
  type AlarmRule,
  type DynamicValue,
  MS_IN,
} from '@thornbill/entities';
import { BadInputError, numberIn, type Value, valueToText } from '@thornbill/model';
import { isScheduled } from './schedule.js';

export type Key = AlarmRuleFilter['key'];

/** What a rule is judged by. */
export interface Facts {
  read(key: Key): Value | undefined;
  dynamic(source: DynamicValue): Value | undefined;
}

export function holds({ condition, schedule }: AlarmRule, facts: Facts, ts: number): boolean {
  if (schedule && !isScheduled(schedule, facts.dynamic(schedule.dynamicValue), ts)) return false;
  return condition.condition.every(({ key, value, predicate }) => {
    const isConstant = key.type === 'CONSTANT';
    const subject = isConstant ? (value ?? undefined) : facts.read(key);
    return subject !== undefined && satisfies(subject, predicate, facts, isConstant);
  });
}

/** The count, or the duration in milliseconds, that a rule asks for. */
export function limitOf({ condition: { spec } }: AlarmRule, facts: Facts): number {
  const given =
    facts.dynamic(spec?.predicate?.dynamicValue) ??
    spec?.predicate?.defaultValue ??
    spec?.value ??
    spec?.count ??
    0;
  const limit = numberIn(given);
  if (limit === undefined)
    throw new BadInputError(
      `An alarm rule's duration or count is no number: ${valueToText(given)}`,
    );
  return Number(limit) * (spec?.type === 'DURATION' ? MS_IN[spec.unit ?? 'SECONDS'] : 1);
}

/** Every dynamic value of a rule's filters. */
export function sourcesOf({ condition }: AlarmRule): DynamicValue[] {
  const within = (predicate: AlarmPredicate): DynamicValue[] =>
    predicate.type === 'COMPLEX'
      ? predicate.predicates.flatMap(within)
      : [predicate.value.dynamicValue];
  return condition.condition.flatMap(({ predicate }) => within(predicate));
}

function satisfies(
  subject: Value,
  predicate: AlarmPredicate,
  facts: Facts,
  isConstant: boolean,
): boolean {
  if (predicate.type === 'COMPLEX') {
    const test = (each: AlarmPredicate): boolean => satisfies(subject, each, facts, isConstant);
    return predicate.operation === 'AND'
      ? predicate.predicates.every(test)
      : predicate.predicates.some(test);
  }
  const { dynamicValue, defaultValue } = predicate.value;
  const read = READERS[predicate.type];
  const found = facts.dynamic(dynamicValue);
  const fallback = isConstant ? undefined : (defaultValue ?? undefined);
  const operand =
    (found === undefined ? undefined : read(found)) ??
    (fallback === undefined ? undefined : read(fallback));
  const own = read(subject);
  if (own === undefined || operand === undefined) return false;
  return predicate.ignoreCase && predicate.type === 'STRING'
    ? TESTS[predicate.operation](String(own).toLowerCase(), String(operand).toLowerCase())
    : TESTS[predicate.operation](own, operand);
}

type Scalar = string | number | bigint;

const READERS: Record<AlarmComparison['type'], (value: Value) => Scalar | undefined> = {
  STRING: valueToText,
  NUMERIC: (value) => (typeof value === 'boolean' ? Number(value) : numberIn(value)),
  BOOLEAN: (value) => {
    if (typeof value === 'boolean') return Number(value);
    if (typeof value === 'string' && /^(true|false)$/i.test(value))
      return Number(value.toLowerCase() === 'true');
    const number = numberIn(value);
    return number === undefined ? undefined : Number(number > 0);
  },
};

// A bigint and a double of one value are not `===`.
const isEqual = (own: Scalar, operand: Scalar): boolean => own >= operand && own <= operand;
const isIn = (own: Scalar, list: Scalar): boolean =>
  String(list)
    .split(',')
    .some((item) => item.trim().replace(/^["']|["']$/g, '') === own);

const TESTS: Record<AlarmComparison['operation'], (own: Scalar, operand: Scalar) => boolean> = {
  EQUAL: isEqual,
  NOT_EQUAL: (own, operand) => !isEqual(own, operand),
  GREATER: (own, operand) => own > operand,
  LESS: (own, operand) => own < operand,
  GREATER_OR_EQUAL: (own, operand) => own >= operand,
  LESS_OR_EQUAL: (own, operand) => own <= operand,
  STARTS_WITH: (own, operand) => String(own).startsWith(String(operand)),
  ENDS_WITH: (own, operand) => String(own).endsWith(String(operand)),
  CONTAINS: (own, operand) => String(own).includes(String(operand)),
  NOT_CONTAINS: (own, operand) => !String(own).includes(String(operand)),
  IN: isIn,
  NOT_IN: (own, operand) => !isIn(own, operand),
};
