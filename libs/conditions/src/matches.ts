import { numberIn, type Value, valueToText } from '@thornbill/model';
import type { ComparisonType, Operation, Predicate } from './predicate.js';

type Scalar = string | number | bigint;

const READERS: Record<ComparisonType, (value: Value) => Scalar | undefined> = {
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

const TESTS: Record<Operation, (own: Scalar, operand: Scalar) => boolean> = {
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

/**
 * Evaluates a predicate as alarm rules do. Both sides are converted to the comparison's type, and
 * one that is missing or cannot be converted makes it false, even `NOT_EQUAL`.
 */
export function matches<Operand>(
  predicate: Predicate<Operand>,
  subject: Value | undefined,
  resolve: (operand: Operand, type: ComparisonType) => Value | undefined,
): boolean {
  if (subject === undefined) return false;
  if (predicate.type === 'COMPLEX') {
    const test = (each: Predicate<Operand>): boolean => matches(each, subject, resolve);
    return predicate.operation === 'AND'
      ? predicate.predicates.every(test)
      : predicate.predicates.some(test);
  }
  const { type, operation, ignoreCase } = predicate;
  const resolved = resolve(predicate.value, type);
  const own = READERS[type](subject);
  const operand = resolved === undefined ? undefined : READERS[type](resolved);
  if (own === undefined || operand === undefined) return false;
  return ignoreCase && type === 'STRING'
    ? TESTS[operation](String(own).toLowerCase(), String(operand).toLowerCase())
    : TESTS[operation](own, operand);
}

/** Whether `matches` can read the value as that type. */
export function isConvertible(value: Value, type: ComparisonType): boolean {
  return READERS[type](value) !== undefined;
}
