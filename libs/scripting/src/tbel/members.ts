import { changeable, LIST_METHODS, MAP_METHODS, put, SET_METHODS } from './library/collections.js';
import { NUMBER_METHODS } from './library/numbers.js';
import { checkedIndex, STRING_METHODS } from './library/strings.js';
import { meter } from './meter.js';
import { CASTS, compare, sameElement } from './operators.js';
import {
  FixedArray,
  Host,
  isNumeric,
  listOf,
  mapOf,
  type Methods,
  textOf,
  type Value,
} from './values.js';

type Method = (self: never, ...args: Value[]) => Value;

const COMMON_METHODS: Methods<Value> = {
  toString: textOf,
  equals: (self, other = null) => sameElement(self, other),
  compareTo: (self, other = null) => compare(self, other) | 0,
};

/** As in Java's beans, these hide a map's keys of the same name. */
const MAP_PROPERTIES: ReadonlySet<string> = new Set([
  'size',
  'keys',
  'values',
  'empty',
  'keySet',
  'entrySet',
]);

/** Only the tables' own entries: nothing of JavaScript's prototypes can be named. */
function methodOf(subject: Value, name: string): Method | undefined {
  let table: Methods<never> = {};
  if (typeof subject === 'string') table = STRING_METHODS;
  else if (Array.isArray(subject)) table = LIST_METHODS;
  else if (subject instanceof Map) table = MAP_METHODS;
  else if (subject instanceof Set) table = SET_METHODS;
  else if (subject instanceof Host) table = subject.methods;
  else if (isNumeric(subject)) table = NUMBER_METHODS;
  const method = Object.hasOwn(table, name) ? table[name] : undefined;
  if (method && subject instanceof Host)
    return (_, ...args) => method(subject.self as never, ...args);
  return (
    method ??
    (subject !== null && Object.hasOwn(COMMON_METHODS, name) ? COMMON_METHODS[name] : undefined)
  );
}

export function callMethod(subject: Value, name: string, args: Value[]): Value {
  const method = methodOf(subject, name);
  if (method === undefined)
    throw new Error(`Cannot find ${name} on ${subject === null ? 'null' : 'this value'}`);
  const readsText =
    typeof subject === 'string' && !['length', 'charAt', 'substring'].includes(name);
  meter.spendOnText(readsText ? subject.length : 0);
  return method(subject as never, ...args);
}

export function readProperty(subject: Value, name: string): Value {
  if (subject instanceof Map && !MAP_PROPERTIES.has(name)) return subject.get(name) ?? null;
  const suffix = name.charAt(0).toUpperCase() + name.slice(1);
  return callMethod(
    subject,
    [name, `get${suffix}`, `is${suffix}`].find((each) => methodOf(subject, each)) ?? name,
    [],
  );
}

export function readIndex(subject: Value, key: Value): Value {
  if (subject instanceof Map) return subject.get(key) ?? null;
  const sequence =
    typeof subject === 'string' || Array.isArray(subject) ? subject : listOf(subject);
  return sequence[checkedIndex(key, sequence.length)] ?? null;
}

export function writeIndex(subject: Value, key: Value, value: Value): void {
  if (!Array.isArray(subject))
    return void put(subject instanceof Map ? subject : mapOf(subject), key, value);
  changeable(subject)[checkedIndex(key, subject.length)] =
    subject instanceof FixedArray ? asElement(subject.elementType, value) : value;
}

export function asElement(type: string, value: Value): Value {
  return Object.hasOwn(CASTS, type) ? (CASTS[type]?.(value) ?? null) : value;
}
