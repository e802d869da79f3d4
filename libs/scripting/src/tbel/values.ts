import {
  type Json,
  JsonNumber,
  type JsonObject,
  literalToValue,
  valueToText,
} from '@thornbill/model';
import { meter } from './meter.js';

/** Java's `double` and `float`. A plain `number` is an `int`, and a `bigint` a `long`. */
export class Double {
  constructor(
    readonly value: number,
    readonly isFloat = false,
  ) {}
}

/** `new byte[n]` and the like. A plain array is a list. */
export class FixedArray extends Array<Value> {
  elementType = 'byte';
}

/** Something with methods of its own: a date, a map's entry, `Math`. */
export class Host {
  constructor(
    readonly methods: Methods<never>,
    readonly self: unknown,
    readonly text: () => string,
  ) {}
}

export type Numeric = number | bigint | Double;
export type ValueMap = Map<Value, Value>;
export type Value = null | boolean | string | Numeric | Value[] | ValueMap | Set<Value> | Host;

export type Builtin = (...args: Value[]) => Value;
export type Methods<Self> = Readonly<Record<string, (self: Self, ...args: Value[]) => Value>>;

export const float = (value: number): Double => new Double(Math.fround(value), true);

export function isNumeric(value: Value | undefined): value is Numeric {
  return typeof value === 'number' || typeof value === 'bigint' || value instanceof Double;
}

/** An `int` if it fits, and otherwise a `long`. */
export function narrowest(whole: bigint): number | bigint {
  return BigInt.asIntN(32, whole) === whole ? Number(whole) : BigInt.asIntN(64, whole);
}

export function wrongType(expected: string, value: Value | undefined): Error {
  return new Error(`Expected ${expected}, and got ${textOf(value ?? null).slice(0, 40)}`);
}

const NUMERIC_TEXT = /^[-+]?(\d+(\.\d*)?|\.\d+)(e[-+]?\d+)?$/i;

export function isNumericText(value: Value): boolean {
  return typeof value === 'string' && value.length < 400 && NUMERIC_TEXT.test(value);
}

export function numberOf(value: Value | undefined): number {
  if (typeof value === 'number') return value;
  if (value instanceof Double) return value.value;
  if (value !== undefined && (typeof value === 'bigint' || isNumericText(value)))
    return Number(value);
  throw wrongType('a number', value);
}

export function longOf(value: Value | undefined): bigint {
  if (typeof value === 'bigint') return value;
  if (typeof value === 'string' && /^-?\d{1,19}$/.test(value))
    return BigInt.asIntN(64, BigInt(value));
  const number = Math.trunc(numberOf(value)) || 0;
  return number >= 2 ** 63 ? 2n ** 63n - 1n : BigInt(Math.max(number, -(2 ** 63)));
}

export function intOf(value: Value | undefined): number {
  return typeof value === 'number' ? value : Number(BigInt.asIntN(32, longOf(value)));
}

/** There is no truthiness. */
export function booleanOf(value: Value | undefined): boolean {
  if (typeof value !== 'boolean') throw wrongType('a boolean', value);
  return value;
}

export function stringOf(value: Value | undefined): string {
  if (typeof value !== 'string') throw wrongType('a string', value);
  meter.spendOnText(value.length);
  return value;
}

export function listOf(value: Value | undefined): Value[] {
  const list = value instanceof Set ? [...value] : value;
  if (!Array.isArray(list)) throw wrongType('a list', value);
  meter.spend(list.length);
  return list;
}

export function mapOf(value: Value | undefined): ValueMap {
  if (!(value instanceof Map)) throw wrongType('a map', value);
  meter.spend(value.size);
  return value;
}

/** As Java's `toString` gives it. */
export function textOf(value: Value): string {
  if (value instanceof Double) return doubleText(value);
  if (value instanceof Host) return value.text();
  if (typeof value !== 'object' || value === null) return String(value);
  const inner = (each: Value): string => stringOf(textOf(each));
  return meter.nested(() =>
    value instanceof Map
      ? `{${Array.from(value, ([key, member]) => `${inner(key)}=${inner(member)}`).join(', ')}}`
      : `[${Array.from(value, inner).join(', ')}]`,
  );
}

function doubleText({ value, isFloat }: Double): string {
  if (!Number.isFinite(value)) return String(value);
  for (let digits = 1; isFloat && digits < 10; digits++) {
    const shortest = Number(value.toPrecision(digits));
    if (Math.fround(shortest) === value) return valueToText(shortest);
  }
  return valueToText(value);
}

/** Maps hold no nulls, so null members are gone. */
export function fromJson(json: Json): Value {
  if (Array.isArray(json)) return json.map(fromJson);
  if (json instanceof Map) {
    const map: ValueMap = new Map();
    for (const [key, member] of json) if (member !== null) map.set(key, fromJson(member));
    return map;
  }
  if (!(json instanceof JsonNumber)) return json;
  const { literal } = json;
  if (/[.e]/i.test(literal)) return new Double(Number(literal));
  // Nine digits always fit an int, and need no detour through a bigint.
  if (literal.length <= 9) return Number(literal) | 0;
  const number = literalToValue(literal);
  return typeof number === 'bigint' ? narrowest(number) : new Double(Number(number));
}

export function toJson(value: Value): Json {
  if (value === null || typeof value === 'boolean') return value;
  if (typeof value === 'string' || value instanceof Host) return stringOf(textOf(value));
  if (value instanceof Double && !Number.isFinite(value.value)) return textOf(value);
  if (isNumeric(value)) {
    const text = textOf(value);
    // An exponent would make a whole double read back as an integer.
    return new JsonNumber(
      value instanceof Double && Number.isInteger(value.value) && text.includes('E')
        ? `${BigInt(value.value)}.0`
        : text,
    );
  }
  return meter.nested(() => {
    if (!(value instanceof Map)) return Array.from(listOf(value), toJson);
    const members: JsonObject = new Map();
    for (const [key, member] of mapOf(value)) members.set(stringOf(textOf(key)), toJson(member));
    return members;
  });
}
