import { meter } from './meter.js';
import { matches } from './regex.js';
import {
  booleanOf,
  Double,
  float,
  intOf,
  isNumeric,
  isNumericText,
  listOf,
  longOf,
  narrowest,
  numberOf,
  type Numeric,
  stringOf,
  textOf,
  type Value,
} from './values.js';

type Operator = (left: Value, right: Value) => Value;

export function equal(left: Value, right: Value): boolean {
  if (typeof left === 'string' && typeof right === 'string') return stringOf(left) === right;
  if (left === null || right === null || left === right) return left === right;
  if (isNumeric(left) || isNumeric(right))
    return (
      [left, right].every((each) => isNumeric(each) || isNumericText(each)) &&
      compare(left, right) === 0
    );
  if (typeof left === 'boolean' || typeof right === 'boolean')
    return textOf(left) === textOf(right);
  return meter.nested(() => {
    if (left instanceof Map && right instanceof Map) {
      return (
        left.size === right.size &&
        [...left].every(([key, value]) => sameElement(value, right.get(key) ?? null))
      );
    }
    if (left instanceof Set && right instanceof Set)
      return left.size === right.size && listOf(left).every((each) => right.has(each));
    return (
      Array.isArray(left) &&
      Array.isArray(right) &&
      left.length === right.length &&
      left.every((each, index) => sameElement(each, right[index] ?? null))
    );
  });
}

/** Inside a collection, a string never equals a number. */
export function sameElement(left: Value, right: Value): boolean {
  meter.spend(1);
  return (typeof left === 'string') === (typeof right === 'string') && equal(left, right);
}

/** NaN where there is no order, so that every comparison is false. */
export function compare(left: Value, right: Value): number {
  if (left === null || right === null) return NaN;
  const texts = typeof left === 'string' && typeof right === 'string';
  const exact = (value: Value): string | number | bigint =>
    texts ? stringOf(value) : typeof value === 'bigint' ? value : numberOf(value);
  const [a, b] = [exact(left), exact(right)];
  return a < b ? -1 : a > b ? 1 : a <= b ? 0 : NaN;
}

export function isEmpty(value: Value): boolean {
  if (typeof value === 'string') {
    const { length } = value.trim();
    meter.spendOnText(value.length - length);
    return length === 0;
  }
  if (value instanceof Map || value instanceof Set) return value.size === 0;
  return Array.isArray(value)
    ? value.length === 0
    : value === null || value === false || (isNumeric(value) && numberOf(value) === 0);
}

function arithmetic(
  onDoubles: (a: number, b: number) => number,
  onLongs: (a: bigint, b: bigint) => bigint,
): Operator {
  return (left, right) => {
    if (left === null || right === null) return null;
    if (typeof left === 'number' && typeof right === 'number') {
      const result = onDoubles(left, right);
      if ((result | 0) === result) return result | 0;
    }
    if (isNumeric(left) !== isNumeric(right)) {
      // Beside a number, a numeric string takes that number's type, after the operation.
      const [number, text] = isNumeric(left) ? [left, right] : [right as Numeric, left];
      if (!(number instanceof Double) && !Number.isInteger(numberOf(text)))
        return narrowed(longOf(new Double(onDoubles(numberOf(left), numberOf(right)))), number);
    }
    if (
      left instanceof Double ||
      right instanceof Double ||
      (typeof left === 'string' && typeof right === 'string')
    ) {
      const result = onDoubles(numberOf(left), numberOf(right));
      return [left, right].every((each) =>
        each instanceof Double ? each.isFloat : isNumeric(each),
      )
        ? float(result)
        : new Double(result);
    }
    return narrowed(onLongs(longOf(left), longOf(right)), typeof left === 'bigint' ? left : right);
  };
}

/** An `int` that overflows becomes a `long`, and a `long` wraps. */
function narrowed(result: bigint, widest: Value): number | bigint {
  return typeof widest === 'bigint' ? BigInt.asIntN(64, result) : narrowest(result);
}

const add = arithmetic(
  (a, b) => a + b,
  (a, b) => a + b,
);
const truncatingDivide = arithmetic(
  (a, b) => a / b,
  (a, b) => a / b,
);

function bitwise(
  onInts: (a: number, b: number) => number,
  onLongs: (a: bigint, b: bigint) => bigint,
): Operator {
  return (left, right) => {
    if (typeof left === 'boolean') return onInts(Number(left), Number(booleanOf(right))) !== 0;
    return typeof left === 'bigint' || typeof right === 'bigint'
      ? onLongs(longOf(left), longOf(right))
      : onInts(intOf(left), intOf(right));
  };
}

/** A shift keeps the width of its left side. */
function shift(
  onInt: (a: number, bits: number) => number,
  onLong: (a: bigint, bits: bigint) => bigint,
): Operator {
  return (left, right) =>
    typeof left === 'bigint'
      ? BigInt.asIntN(64, onLong(left, longOf(right) & 63n))
      : onInt(intOf(left), intOf(right)) | 0;
}

export const OPERATORS: Readonly<Record<string, Operator>> = {
  '+': (left, right) => {
    if (isNumeric(left) && isNumeric(right)) return add(left, right);
    if (Array.isArray(left)) return [...listOf(left), right];
    const [head, tail] = [textOf(left), textOf(right)];
    // Joining costs nothing until the text is read, and reading pays for it.
    meter.spendOnText(Math.min(head.length, tail.length) + (head.length + tail.length) / 1000);
    return head + tail;
  },
  '-': arithmetic(
    (a, b) => a - b,
    (a, b) => a - b,
  ),
  '*': arithmetic(
    (a, b) => a * b,
    (a, b) => a * b,
  ),
  '%': arithmetic(
    (a, b) => a % b,
    (a, b) => a % b,
  ),
  // Two of the same whole type give a double. Only a mix of them truncates.
  '/': (left, right) =>
    typeof left === typeof right && (typeof left === 'number' || typeof left === 'bigint')
      ? new Double(numberOf(left) / numberOf(right))
      : truncatingDivide(left, right),
  '**': (left, right) => {
    const power = numberOf(left) ** numberOf(right);
    return left instanceof Double || right instanceof Double || !Number.isSafeInteger(power)
      ? new Double(power)
      : narrowest(BigInt(power));
  },
  '&': bitwise(
    (a, b) => a & b,
    (a, b) => a & b,
  ),
  '|': bitwise(
    (a, b) => a | b,
    (a, b) => a | b,
  ),
  '^': bitwise(
    (a, b) => a ^ b,
    (a, b) => a ^ b,
  ),
  '<<': shift(
    (a, bits) => a << bits,
    (a, bits) => a << bits,
  ),
  '>>': shift(
    (a, bits) => a >> bits,
    (a, bits) => a >> bits,
  ),
  '>>>': shift(
    (a, bits) => a >>> bits,
    (a, bits) => BigInt.asUintN(64, a) >> bits,
  ),
  '==': equal,
  '===': equal,
  '!=': (left, right) => !equal(left, right),
  '<': (left, right) => compare(left, right) < 0,
  '>': (left, right) => compare(left, right) > 0,
  '<=': (left, right) => compare(left, right) <= 0,
  '>=': (left, right) => compare(left, right) >= 0,
  '~=': (left, right) => matches(textOf(left), right),
  contains: (left, right) => {
    if (typeof left === 'string')
      return stringOf(left).includes(meter.spendOnSearch(left, textOf(right)));
    return left instanceof Map
      ? left.has(right)
      : left !== null && listOf(left).some((each) => equal(each, right));
  },
};

export const UNARY_OPERATORS: Readonly<Record<string, (operand: Value) => Value>> = {
  '!': (operand) => !booleanOf(operand),
  '+': (operand) => operand,
  '-': (operand) =>
    operand instanceof Double
      ? new Double(-operand.value, operand.isFloat)
      : narrowed(-longOf(operand), operand),
  '~': (operand) => (typeof operand === 'bigint' ? ~operand : ~intOf(operand)),
};

export const CASTS: Readonly<Record<string, (operand: Value) => Value>> = {
  int: intOf,
  long: longOf,
  short: (operand) => (intOf(operand) << 16) >> 16,
  byte: (operand) => (intOf(operand) << 24) >> 24,
  double: (operand) => new Double(numberOf(operand)),
  float: (operand) => float(numberOf(operand)),
  char: (operand) => (typeof operand === 'string' ? operand : String.fromCharCode(intOf(operand))),
  boolean: (operand) => textOf(operand) === 'true',
  String: textOf,
};

export const TYPE_TESTS: Readonly<Record<string, (value: Value) => boolean>> = {
  String: (value) => typeof value === 'string',
  Boolean: (value) => typeof value === 'boolean',
  Integer: (value) => typeof value === 'number',
  Long: (value) => typeof value === 'bigint',
  Double: (value) => value instanceof Double && !value.isFloat,
  Float: (value) => value instanceof Double && value.isFloat,
  Number: isNumeric,
  Map: (value) => value instanceof Map,
  List: Array.isArray,
  Set: (value) => value instanceof Set,
};
