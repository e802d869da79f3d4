import {
  type Builtin,
  Double,
  float,
  Host,
  intOf,
  longOf,
  type Methods,
  narrowest,
  numberOf,
  type Numeric,
  stringOf,
  isNumericText,
  textOf,
  type Value,
} from '../values.js';
import { fromHex, READERS } from './bytes.js';

const HEX = /^-?(0x)?([0-9a-f]{2})+$/i;

/** Blank gives null. Bad text is an error, never NaN. */
function parser(parse: (text: string, radix: number | undefined) => Value): Builtin {
  return (value = null, radix?: Value) => {
    const text = value === null ? '' : stringOf(textOf(value)).trim();
    return text === '' ? null : parse(text, radix === undefined ? undefined : intOf(radix));
  };
}

function parseWhole(text: string, givenRadix: number | undefined, bits: number): bigint {
  const radix = givenRadix ?? (/^[-+]?\d+$/.test(text) ? 10 : 16);
  const digits = Array.from(
    text
      .replace(/^[-+]/, '')
      .replace(radix === 16 ? /^0x/i : /^$/, '')
      .slice(0, 70),
    (digit) => parseInt(digit, radix),
  );
  const isRadix = [2, 8, 10, 16].includes(radix) || (radix >= 25 && radix <= 36);
  if (
    !isRadix ||
    digits.length === 0 ||
    digits.some(Number.isNaN) ||
    (radix === 16 && !HEX.test(text))
  ) {
    throw new Error(`"${text.slice(0, 40)}" is not a whole number in base ${radix}`);
  }
  const whole =
    digits.reduce((sum, digit) => sum * BigInt(radix) + BigInt(digit), 0n) *
    (text.startsWith('-') ? -1n : 1n);
  if (BigInt.asIntN(bits, whole) !== whole)
    throw new Error(`"${text.slice(0, 40)}" does not fit in ${bits} bits`);
  return whole;
}

/** Half away from zero, on the digits as they print. */
function rounded(number: number, digits: number): number {
  const shifted = (value: number, by: number): number => {
    const [mantissa = '', exponent = ''] = value.toExponential().split('e');
    return Number(`${mantissa}e${Number(exponent) + by}`);
  };
  return Math.sign(number) * shifted(Math.round(shifted(Math.abs(number), digits)), -digits) || 0;
}

const radixIf =
  (pattern: RegExp, radix: number): Builtin =>
  (text) =>
    typeof text === 'string' && pattern.test(stringOf(text)) ? radix : -1;

const parseAsInt = parser((text, radix) => Number(parseWhole(text, radix, 32)));
const parseAsLong = parser((text, radix) => parseWhole(text, radix, 64));
const parseAsFloat = parser((text, radix) =>
  radix !== 16 && isNumericText(text) ? float(Number(text)) : READERS.Float.read(fromHex(text)),
);
const parseAsDouble = parser((text) =>
  isNumericText(text) ? new Double(Number(text)) : READERS.Double.read(fromHex(text)),
);

export const NUMBER_FUNCTIONS: Record<string, Builtin> = {
  parseInt: parseAsInt,
  parseLong: parseAsLong,
  parseFloat: parseAsFloat,
  parseDouble: parseAsDouble,
  toFixed: (number = null, digits) => {
    const result = rounded(
      Number(textOf(new Double(numberOf(number), number instanceof Double && number.isFloat))),
      intOf(digits),
    );
    return number instanceof Double && number.isFloat ? float(result) : new Double(result);
  },
  toInt: (number) => intOf(new Double(rounded(numberOf(number), 0))),
  isNaN: (number) => Number.isNaN(numberOf(number)),
  isBinary: radixIf(/^-?[01]+$/, 2),
  isOctal: radixIf(/^-?[0-7]+$/, 8),
  isDecimal: (text = null) => (isNumericText(text) ? 10 : -1),
  isHexadecimal: radixIf(/^-?(0x)?[0-9a-f]+$/i, 16),
};

export const NUMBER_METHODS: Methods<Numeric> = {
  intValue: (number) => intOf(number),
  longValue: (number) => longOf(number),
  doubleValue: (number) => new Double(numberOf(number)),
  floatValue: (number) => float(numberOf(number)),
};

/** A class with static methods. A constant is a method too, as any may be called without brackets. */
export function statics(name: string, functions: Record<string, Builtin>): Host {
  const methods = Object.entries(functions).map(
    ([key, call]) => [key, (_: unknown, ...args: Value[]) => call(...args)] as const,
  );
  return new Host(Object.fromEntries(methods), undefined, () => name);
}

const ofDoubles =
  (compute: (...numbers: number[]) => number): Builtin =>
  (...args) =>
    new Double(compute(...args.map(numberOf)));

/** If either is whole, the other is truncated. */
function extreme(name: 'max' | 'min'): Builtin {
  return (...args) => {
    if (args.length !== 2) throw new Error(`Math.${name} takes two arguments`);
    if (args.every((each) => each instanceof Double))
      return ofDoubles(Math[name].bind(Math))(...args);
    const [a = 0n, b = 0n] = args.map(longOf);
    const result = a > b === (name === 'max') ? a : b;
    return args.some((each) => typeof each === 'bigint') ? result : narrowest(result);
  };
}

// prettier-ignore
const SAME_AS_IN_JAVA = [
  'floor', 'ceil', 'sqrt', 'cbrt', 'pow', 'exp', 'expm1', 'log', 'log10', 'log1p', 'hypot', 'random',
  'sin', 'cos', 'tan', 'asin', 'acos', 'atan', 'atan2', 'sinh', 'cosh', 'tanh',
] as const;

export const NUMBER_CLASSES = {
  Math: statics('Math', {
    ...Object.fromEntries(SAME_AS_IN_JAVA.map((name) => [name, ofDoubles(Math[name].bind(Math))])),
    PI: () => new Double(Math.PI),
    E: () => new Double(Math.E),
    signum: ofDoubles(Math.sign),
    toRadians: ofDoubles((degrees) => (degrees / 180) * Math.PI),
    toDegrees: ofDoubles((radians) => (radians * 180) / Math.PI),
    round: (number) => longOf(new Double(Math.round(numberOf(number)))),
    abs: (number) => {
      if (typeof number === 'bigint') return number < 0n ? BigInt.asIntN(64, -number) : number;
      return typeof number === 'number'
        ? Math.abs(number) | 0
        : new Double(Math.abs(numberOf(number)));
    },
    max: extreme('max'),
    min: extreme('min'),
  }),
  Integer: statics('Integer', {
    parseInt: (text = null, radix = 10) => parseAsInt(text, radix),
    valueOf: (text: Value = null) => parseAsInt(text, 10),
    toHexString: (number) => (intOf(number) >>> 0).toString(16),
    toBinaryString: (number) => (intOf(number) >>> 0).toString(2),
    MAX_VALUE: () => 2 ** 31 - 1,
    MIN_VALUE: () => -(2 ** 31),
  }),
  Long: statics('Long', {
    parseLong: (text = null, radix = 10) => parseAsLong(text, radix),
    valueOf: (text: Value = null) => parseAsLong(text, 10),
    MAX_VALUE: () => 2n ** 63n - 1n,
    MIN_VALUE: () => -(2n ** 63n),
  }),
  Double: statics('Double', {
    parseDouble: parseAsDouble,
    valueOf: parseAsDouble,
    NaN: () => new Double(NaN),
    MAX_VALUE: () => new Double(Number.MAX_VALUE),
  }),
  Float: statics('Float', { parseFloat: parseAsFloat, valueOf: parseAsFloat }),
};
