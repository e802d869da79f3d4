import { meter } from '../meter.js';
import {
  booleanOf,
  type Builtin,
  Double,
  FixedArray,
  float,
  intOf,
  listOf,
  longOf,
  numberOf,
  stringOf,
  type Value,
} from '../values.js';

const CHARSETS = new Map<string, BufferEncoding>([
  ['UTF-8', 'utf8'],
  ['UTF-16LE', 'utf16le'],
  ['ISO-8859-1', 'latin1'],
  ['US-ASCII', 'ascii'],
]);

function encodingOf(charset: Value = 'UTF-8'): BufferEncoding {
  const encoding = CHARSETS.get(stringOf(charset).toUpperCase());
  if (encoding === undefined)
    throw new Error(`The character set must be one of ${[...CHARSETS.keys()].join(', ')}`);
  return encoding;
}

/** Bytes are signed: 200 reads back as -56. */
const toList = (bytes: Buffer): Value[] => listOf(Array.from(bytes, (byte) => (byte << 24) >> 24));
const toArray = (values: Value[]): Value[] => FixedArray.from(values);
const bytesOf = (list: Value | undefined): Buffer => Buffer.from(Array.from(listOf(list), intOf));
const fromBase64 = (text: Value | undefined): Buffer => Buffer.from(stringOf(text), 'base64');
const upperHex = (bytes: Buffer): string => bytes.toString('hex').toUpperCase();
const inOrder = (bytes: Buffer, bigEndian: Value = true): Buffer =>
  booleanOf(bigEndian) ? bytes : bytes.reverse();

export const encode = (text: string, charset?: Value): Value[] =>
  toList(Buffer.from(text, encodingOf(charset)));
export const decode = (list: Value | undefined, charset?: Value): string =>
  bytesOf(list).toString(encodingOf(charset));

export function fromHex(text: Value | undefined): Buffer {
  const digits = stringOf(text).trim().replace(/^0x/i, '');
  if (!/^[0-9a-f]*$/i.test(digits) || digits.length % 2 === 1)
    throw new Error(`"${digits.slice(0, 40)}" is not an even number of hex digits`);
  return Buffer.from(digits, 'hex');
}

/** Short input is padded with zeros, so only a full width can be negative. */
function padded(bytes: Buffer, width: number): Buffer {
  if (bytes.length > width) throw new Error(`${bytes.length} bytes do not fit in ${width}`);
  return Buffer.concat([Buffer.alloc(width - bytes.length), bytes]);
}

function notNaN(number: number): number {
  if (Number.isNaN(number)) throw new Error('The bytes are not a number');
  return number;
}

export const READERS = {
  Int: { width: 4, read: (bytes: Buffer): Value => padded(bytes, 4).readInt32BE() },
  Long: { width: 8, read: (bytes: Buffer): Value => padded(bytes, 8).readBigInt64BE() },
  Float: {
    width: 4,
    read: (bytes: Buffer): Value => float(notNaN(padded(bytes, 4).readFloatBE())),
  },
  Double: {
    width: 8,
    read: (bytes: Buffer): Value => new Double(notNaN(padded(bytes, 8).readDoubleBE())),
  },
};

const unsigned = (bytes: Buffer): number => Number(padded(bytes, 8).readBigUInt64BE());

function fromSlice(width: number, read: (bytes: Buffer) => Value): Builtin {
  return (list, offset = 0, length?: Value, bigEndian?: Value) => {
    if (!Array.isArray(list)) return listOf(list);
    const start = intOf(offset);
    const end = length === undefined ? Math.min(start + width, list.length) : start + intOf(length);
    if (start < 0 || start > end || end > list.length || end - start > width)
      throw new Error(`Bytes ${start} to ${end} are out of range`);
    return read(inOrder(bytesOf(list.slice(start, end)), bigEndian));
  };
}

/** Upper case and of even length. `length` keeps that many digits of the low end. */
function wholeToHex(bits: number): Builtin {
  return (number, bigEndian, prefix = false, length?: Value) => {
    const all = BigInt.asUintN(bits, longOf(number)).toString(16);
    const width = Math.min(length === undefined ? all.length : intOf(length), bits / 4);
    const digits = all.padStart(bits / 4, '0').slice(-(width + (width % 2)));
    return (booleanOf(prefix) ? '0x' : '') + upperHex(inOrder(fromHex(digits), bigEndian));
  };
}

function realToHex(width: 4 | 8): Builtin {
  return (number, bigEndian) => {
    const bytes = Buffer.alloc(width);
    bytes[width === 4 ? 'writeFloatBE' : 'writeDoubleBE'](numberOf(number));
    return `0x${upperHex(inOrder(bytes, bigEndian))}`;
  };
}

/** The lowest `length` bits, the most significant first. */
function bitsOf(whole: bigint, length: number): Value[] {
  meter.spend(length * (1 + length / 1000));
  return toArray(
    length === 0
      ? []
      : Array.from(BigInt.asUintN(length, whole).toString(2).padStart(length, '0'), Number),
  );
}

const longToHex = wholeToHex(64);

export const BYTE_FUNCTIONS: Record<string, Builtin> = {
  ...Object.fromEntries(
    Object.entries(READERS).flatMap(([type, { width, read }]): [string, Builtin][] => [
      [`parseHexTo${type}`, (hex, bigEndian) => read(inOrder(fromHex(hex), bigEndian))],
      [`parseBigEndianHexTo${type}`, (hex) => read(fromHex(hex))],
      [`parseLittleEndianHexTo${type}`, (hex) => read(fromHex(hex).reverse())],
      [`parseBytesTo${type}`, fromSlice(width, read)],
    ]),
  ),
  parseHexIntLongToFloat: (hex, bigEndian) => float(unsigned(inOrder(fromHex(hex), bigEndian))),
  parseBytesIntToFloat: fromSlice(4, (bytes) => float(unsigned(bytes))),
  parseBytesLongToDouble: fromSlice(8, (bytes) => new Double(unsigned(bytes))),
  intToHex: wholeToHex(32),
  longToHex,
  floatToHex: realToHex(4),
  doubleToHex: realToHex(8),
  intLongToRadixString: (number, radix = 10, bigEndian = true, prefix = false) => {
    if (intOf(radix) === 16) return longToHex(number, bigEndian, prefix);
    if (intOf(radix) !== 2) return longOf(number).toString(intOf(radix));
    const bits = BigInt.asUintN(64, longOf(number)).toString(2);
    return bits.padStart(Math.ceil(bits.length / 8) * 8, '0');
  },
  hexToBytes: (hex) => toList(fromHex(hex)),
  hexToBytesArray: (hex) => toArray(toList(fromHex(hex))),
  bytesToHex: (list) => upperHex(bytesOf(list)),
  hexToBase64: (hex) => fromHex(hex).toString('base64'),
  base64ToHex: (text) => upperHex(fromBase64(text)),
  base64ToBytes: (text) => toArray(toList(fromBase64(text))),
  base64ToBytesList: (text) => toList(fromBase64(text)),
  bytesToBase64: (list) => bytesOf(list).toString('base64'),
  btoa: (text) => Buffer.from(stringOf(text)).toString('base64'),
  atob: (text) => fromBase64(text).toString(),
  stringToBytes: (text, charset) => encode(stringOf(text), charset),
  bytesToString: decode,
  decodeToString: decode,
  bytesToExecutionArrayList: (list) => toList(bytesOf(list)),
  printUnsignedBytes: (list) => [...bytesOf(list)],
  parseByteToBinaryArray: (byte, length = 8, bigEndian = true) => {
    const bits = bitsOf(longOf(byte), intOf(length));
    return booleanOf(bigEndian) ? bits : bits.reverse();
  },
  parseBytesToBinaryArray: (list, length = listOf(list).length * 8) =>
    bitsOf(BigInt(`0x0${upperHex(bytesOf(list))}`), intOf(length)),
  parseLongToBinaryArray: (number, length = 64) => bitsOf(longOf(number), intOf(length)),
  parseBinaryArrayToInt: (list, offset = 0, length = listOf(list).length) => {
    const bits = listOf(list).slice(intOf(offset), intOf(offset) + intOf(length));
    const whole = bits.reduce<number>((sum, bit) => (sum << 1) | (intOf(bit) & 1), 0);
    return bits.length === 8 && intOf(offset) === 0 ? (whole << 24) >> 24 : whole;
  },
};
