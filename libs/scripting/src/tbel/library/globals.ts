import {
  isInsideCircle,
  isInsidePolygon,
  parseJson,
  type Position,
  stringifyJson,
} from '@thornbill/model';
import { meter } from '../meter.js';
import {
  booleanOf,
  type Builtin,
  Double,
  FixedArray,
  fromJson,
  intOf,
  listOf,
  mapOf,
  numberOf,
  stringOf,
  textOf,
  toJson,
  type Value,
  type ValueMap,
} from '../values.js';
import { BYTE_FUNCTIONS, decode } from './bytes.js';
import { addAll, put } from './collections.js';
import { DATE_CLASS, newDate } from './dates.js';
import { NUMBER_CLASSES, NUMBER_FUNCTIONS, statics } from './numbers.js';

function parse(text: string): Value {
  meter.spend(text.length / 2);
  return fromJson(parseJson(text));
}

function toSet(values: Value = []): Value {
  const set = new Set<Value>();
  addAll(set, values);
  return set;
}

const toFlatMap: Builtin = (map, ...options) => {
  const excluded = listOf(options.find(Array.isArray) ?? []);
  const keepsPath = booleanOf(options.find((option) => typeof option === 'boolean') ?? true);
  const flat: ValueMap = new Map();
  const visit = (value: Value, path: string, name: string): void => {
    if (!(value instanceof Map) && !Array.isArray(value))
      return void put(flat, stringOf(keepsPath ? path : name), value);
    meter.nested(() => {
      for (const [key, member] of value.entries()) {
        const step = textOf(key);
        // Without the path, a list's elements still need its name to be told apart.
        if (!listOf(excluded).includes(key))
          visit(
            member,
            path ? `${path}.${step}` : step,
            Array.isArray(value) ? `${name}.${step}` : step,
          );
      }
    });
  };
  visit(mapOf(map), '', '');
  return flat;
};

const pad =
  (side: 'padStart' | 'padEnd'): Builtin =>
  (text, length, filler) => (
    meter.spendOnText(intOf(length)),
    stringOf(text)[side](intOf(length), stringOf(filler))
  );

const fence =
  (test: (position: Position, shape: unknown) => boolean): Builtin =>
  (latitude, longitude, shape) =>
    test(
      [numberOf(latitude), numberOf(longitude)],
      JSON.parse(stringifyJson(toJson(parse(stringOf(shape))))),
    );

export const FUNCTIONS: ReadonlyMap<string, Builtin> = new Map(
  Object.entries<Builtin>({
    ...NUMBER_FUNCTIONS,
    ...BYTE_FUNCTIONS,
    decodeToJson: (source) => parse(typeof source === 'string' ? source : decode(source)),
    isMap: (value) => value instanceof Map,
    isList: (value) => Array.isArray(value) && !(value instanceof FixedArray),
    isArray: (value) => value instanceof FixedArray,
    isSet: (value) => value instanceof Set,
    newSet: () => new Set(),
    toSet,
    toFlatMap,
    padStart: pad('padStart'),
    padEnd: pad('padEnd'),
    encodeURI: (text) => encodeURI(stringOf(text)),
    decodeURI: (text) => decodeURI(stringOf(text)),
    raiseError: (text = null) => {
      throw new Error(textOf(text).slice(0, 1000));
    },
    isInsidePolygon: fence(isInsidePolygon),
    isInsideCircle: fence(isInsideCircle),
    'new Date': newDate,
    'new String': (source = '', charset) =>
      typeof source === 'string' ? source : decode(source, charset),
    'new ArrayList': (values = []) =>
      Array.isArray(values) || values instanceof Set ? [...listOf(values)] : [],
    'new HashMap': (map = new Map()) => new Map(mapOf(map)),
    'new LinkedHashMap': (map = new Map()) => new Map(mapOf(map)),
    'new HashSet': toSet,
    'new Random': () =>
      statics('Random', {
        nextDouble: () => new Double(Math.random()),
        nextBoolean: () => Math.random() < 0.5,
        nextInt: (bound?: Value) =>
          (Math.random() * (bound === undefined ? 2 ** 32 : intOf(bound))) | 0,
      }),
  }),
);

export const CLASSES: ReadonlyMap<string, Value> = new Map(
  Object.entries({
    ...NUMBER_CLASSES,
    Date: DATE_CLASS,
    JSON: statics('JSON', {
      parse: (text) => parse(stringOf(text)),
      stringify: (value = null) => stringifyJson(toJson(value)),
    }),
    String: statics('String', { valueOf: (value: Value = null) => textOf(value) }),
    Boolean: statics('Boolean', {
      parseBoolean: (text = null) => textOf(text).toLowerCase() === 'true',
    }),
  }),
);
