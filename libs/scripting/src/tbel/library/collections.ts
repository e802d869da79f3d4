import { meter } from '../meter.js';
import { compare, sameElement } from '../operators.js';
import {
  booleanOf,
  Double,
  Host,
  intOf,
  isNumeric,
  isNumericText,
  listOf,
  mapOf,
  type Methods,
  numberOf,
  stringOf,
  textOf,
  type Value,
  type ValueMap,
} from '../values.js';
import { checkedIndex } from './strings.js';

const frozen = new WeakSet<object>();

export function changeable<Collection extends object>(collection: Collection): Collection {
  if (frozen.has(collection)) throw new Error('The collection is unmodifiable');
  return collection;
}

function freeze<Collection extends object>(collection: Collection): Collection {
  frozen.add(collection);
  return collection;
}

/** Maps hold no nulls: putting one deletes. Gives the old value. */
export function put(map: ValueMap, key: Value, value: Value): Value {
  const old = changeable(map).get(key) ?? null;
  meter.spend(2);
  if (value === null) map.delete(key);
  else map.set(key, value);
  return old;
}

/** By number if every key reads as one, and otherwise by text. */
function sorted<Item>(
  items: readonly Item[],
  keyOf: (item: Item) => Value,
  ascending: Value = true,
): Item[] {
  meter.spend(items.length * Math.log2(items.length + 1));
  const byNumber = items.every((item) => isNumeric(keyOf(item)) || isNumericText(keyOf(item)));
  const keyed = items.map((item) => ({
    item,
    key: byNumber ? new Double(numberOf(keyOf(item))) : textOf(keyOf(item)),
  }));
  return keyed
    .sort((a, b) => compare(a.key, b.key) * (booleanOf(ascending) ? 1 : -1))
    .map(({ item }) => item);
}

const copy = (list: Value[] | Set<Value>): Value[] => [...listOf(list)];
const indexIn = (list: Value[], value: Value = null, from: Value = 0): number => {
  for (let index = Math.max(0, intOf(from)); index < list.length; index++)
    if (sameElement(list[index] ?? null, value)) return index;
  return -1;
};
const itself = (value: Value): Value => value;

function splice(
  list: Value[],
  start: Value = 0,
  count: Value = list.length,
  ...added: Value[]
): Value[] {
  meter.spend(list.length / 16);
  return changeable(list).splice(intOf(start), intOf(count), ...added);
}

function refill(list: Value[], values: readonly Value[]): Value[] {
  changeable(list).length = 0;
  for (const value of values) list.push(value);
  return list;
}

export const LIST_METHODS: Methods<Value[]> = {
  length: (list) => list.length,
  size: (list) => list.length,
  isEmpty: (list) => list.length === 0,
  get: (list, index) => list[checkedIndex(index, list.length)] ?? null,
  set: (list, index, value = null) =>
    splice(list, checkedIndex(index, list.length), 1, value)[0] ?? null,
  add: (list, first = null, ...second) => {
    if (second.length === 0) changeable(list).push(first);
    else splice(list, checkedIndex(first, list.length + 1), 0, ...second);
    return true;
  },
  addAll: (list, first, second?: Value) => {
    const at = second === undefined ? list.length : checkedIndex(first, list.length + 1);
    refill(list, [...copy(list).slice(0, at), ...listOf(second ?? first), ...list.slice(at)]);
    return true;
  },
  push: (list, ...values) => changeable(list).push(...values),
  pop: (list) => changeable(list).pop() ?? null,
  shift: (list) => splice(list, 0, 1)[0] ?? null,
  unshift: (list, ...values) => (splice(list, 0, 0, ...values), list.length),
  remove: (list, which) => {
    if (typeof which === 'number')
      return splice(list, checkedIndex(which, list.length), 1)[0] ?? null;
    const at = indexIn(list, which);
    return at >= 0 && splice(list, at, 1).length > 0;
  },
  clear: (list) => (refill(list, []), null),
  contains: (list, value) => indexIn(list, value) >= 0,
  indexOf: indexIn,
  join: (list, separator = ',') =>
    list
      .map((each) => stringOf(textOf(each) + stringOf(separator)).slice(0, textOf(each).length))
      .join(stringOf(separator)),
  slice: (list, start = 0, end = list.length) => listOf(list.slice(intOf(start), intOf(end))),
  splice,
  toSpliced: (list, ...args) => {
    const result = copy(list);
    splice(result, ...args);
    return result;
  },
  concat: (list, other) => [...listOf(list), ...listOf(other)],
  fill: (list, value = null, start = 0, end = list.length) =>
    changeable(listOf(list)).fill(value, intOf(start), intOf(end)),
  with: (list, index, value = null) =>
    copy(list).toSpliced(checkedIndex(index, list.length + 1), 0, value),
  sort: (list, ascending) => refill(list, sorted(list, itself, ascending)),
  toSorted: (list, ascending) => sorted(list, itself, ascending),
  reverse: (list) => changeable(listOf(list)).reverse(),
  toReversed: (list) => copy(list).reverse(),
  clone: copy,
  toUnmodifiable: (list) => freeze(copy(list)),
};

type Pair = [Value, Value];

const ENTRY_METHODS: Methods<Pair> = { getKey: ([key]) => key, getValue: ([, value]) => value };
const pairsOf = (map: ValueMap): Pair[] => [...mapOf(map)];
const byKey = (map: ValueMap, ascending?: Value): Pair[] =>
  sorted(pairsOf(map), ([key]) => key, ascending);
const byValue = (map: ValueMap, ascending?: Value): Pair[] =>
  sorted(pairsOf(map), ([, value]) => value, ascending);
const inverted = (map: ValueMap): Pair[] => pairsOf(map).map(([key, value]) => [value, key]);

export function entriesOf(map: ValueMap): Value[] {
  return pairsOf(map).map(
    (pair) => new Host(ENTRY_METHODS, pair, () => meter.nested(() => pair.map(textOf).join('='))),
  );
}

function reorder(map: ValueMap, pairs: Pair[]): ValueMap {
  changeable(map).clear();
  for (const [key, value] of pairs) map.set(key, value);
  return map;
}

export const MAP_METHODS: Methods<ValueMap> = {
  size: (map) => map.size,
  isEmpty: (map) => map.size === 0,
  get: (map, key = null) => map.get(key) ?? null,
  getOrDefault: (map, key = null, fallback = null) => map.get(key) ?? fallback,
  put: (map, key = null, value = null) => put(map, key, value),
  putAll: (map, other) => (reorder(map, [...pairsOf(map), ...pairsOf(mapOf(other))]), null),
  putIfAbsent: (map, key = null, value = null) => map.get(key) ?? put(map, key, value),
  replace: (map, key = null, first = null, second?: Value) => {
    if (second === undefined) return map.has(key) ? put(map, key, first) : null;
    return (
      map.has(key) && sameElement(map.get(key) ?? null, first) && put(map, key, second) !== null
    );
  },
  remove: (map, key = null) => put(map, key, null),
  clear: (map) => (reorder(map, []), null),
  containsKey: (map, key = null) => map.has(key),
  keys: (map) => [...mapOf(map).keys()],
  keySet: (map) => new Set(mapOf(map).keys()),
  values: (map) => [...mapOf(map).values()],
  entrySet: entriesOf,
  sortByKey: (map, ascending) => reorder(map, byKey(map, ascending)),
  sortByValue: (map, ascending) => reorder(map, byValue(map, ascending)),
  toSorted: (map, ascending) => new Map(byKey(map, ascending)),
  toSortedByKey: (map, ascending) => new Map(byKey(map, ascending)),
  toSortedByValue: (map, ascending) => new Map(byValue(map, ascending)),
  invert: (map) => reorder(map, inverted(map)),
  toInverted: (map) => new Map(inverted(map)),
  reverse: (map) => reorder(map, pairsOf(map).reverse()),
  toReversed: (map) => new Map(pairsOf(map).reverse()),
  slice: (map, start = 0, end = map.size) => new Map(pairsOf(map).slice(intOf(start), intOf(end))),
  clone: (map) => new Map(pairsOf(map)),
  toUnmodifiable: (map) => freeze(new Map(pairsOf(map))),
  memorySize: (map) => BigInt(textOf(map).length),
};

/** A set holds doubles by identity, so the one that is equal must be looked for. */
function memberLike(set: Set<Value>, value: Value = null): Value {
  return typeof value === 'object' && value !== null
    ? (listOf(set).find((each) => sameElement(each, value)) ?? value)
    : value;
}

export function addAll(set: Set<Value>, values: Value | undefined): boolean {
  const { size } = changeable(set);
  for (const value of listOf(values)) set.add(memberLike(set, value));
  return set.size > size;
}

export const SET_METHODS: Methods<Set<Value>> = {
  size: (set) => set.size,
  isEmpty: (set) => set.size === 0,
  add: (set, value = null) => addAll(set, [value]),
  addAll,
  remove: (set, value) => changeable(set).delete(memberLike(set, value)),
  contains: (set, value) => set.has(memberLike(set, value)),
  clear: (set) => (changeable(set).clear(), null),
  sort: (set, ascending) => {
    const members = sorted(copy(set), itself, ascending);
    changeable(set).clear();
    for (const member of members) set.add(member);
    return set;
  },
  toSorted: (set, ascending) => new Set(sorted(copy(set), itself, ascending)),
  toList: copy,
  clone: (set) => new Set(copy(set)),
  toUnmodifiable: (set) => freeze(new Set(copy(set))),
};
