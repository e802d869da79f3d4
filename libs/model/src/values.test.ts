import fc from 'fast-check';
import { stringifyJson } from './json/json.js';
import { parseJson } from './json/parse-json.js';
import { toSamples } from './samples.js';
import { keyProblem } from './text-checks.js';
import {
  castNumericStrings,
  JsonText,
  numberIn,
  toValue,
  valueToJson,
  valueToText,
} from './values.js';

test.each([
  ['25', 25n],
  ['25.0', 25],
  ['1e3', 1000n],
  ['1.5e3', 1500n],
  ['101E-1', 10.1],
  ['10000000.0', 10_000_000],
  ['7e-06', 0.000007],
  ['1e-17', 1e-17],
  ['0e999999999', 0n],
  ['0.30000000000000004', 0.1 + 0.2],
  ['9007199254740993', 9007199254740993n],
  ['-9223372036854775808', -(2n ** 63n)],
  ['9223372036854775808', '9223372036854775808'],
  ['1E19', '10000000000000000000'],
  ['"0123"', '0123'],
  ['{"a":null,"b":[1.10]}', new JsonText('{"a":null,"b":[1.10]}')],
])('the literal %s decides the type', (text, value) => {
  expect(toValue(parseJson(text))).toStrictEqual(value);
});

test('any double or 64-bit integer survives a trip through JSON', () => {
  const number = fc.oneof(
    fc.double({ noNaN: true, noDefaultInfinity: true }),
    fc.bigInt(-(2n ** 63n), 2n ** 63n - 1n),
  );
  fc.assert(
    fc.property(number, (value) => Object.is(toValue(parseJson(valueToJson(value))), value)),
    { seed: 1, numRuns: 2000 },
  );
});

test('doubles print as Java prints them', () => {
  const texts = [25, 9_999_999.5, 1e7, 1.5e10, 0.001, 1e-4, -1.25e-7, 0].map(valueToText);
  expect(texts).toEqual([
    '25.0',
    '9999999.5',
    '1.0E7',
    '1.5E10',
    '0.001',
    '1.0E-4',
    '-1.25E-7',
    '0.0',
  ]);
});

test('a numeric string computes as its number, and no other string does', () => {
  expect(['007', '1.10', '.5', '-0', '9223372036854775808'].map(numberIn)).toEqual([
    7n,
    1.1,
    0.5,
    0n,
    2 ** 63,
  ]);
  for (const text of ['1e3', '5.', '+5', ' 5', '0x1F', '1,5', '', '-', '.'])
    expect(numberIn(text)).toBeUndefined();
});

test('casting changes top-level numeric strings only', () => {
  const members = parseJson('{"a":"007","b":"1.10","c":"1e3","d":{"e":"1"}}');
  castNumericStrings(members);
  expect(stringifyJson(members)).toBe('{"a":7,"b":1.10,"c":"1e3","d":{"e":"1"}}');
});

test('samples take their time from `ts` only beside `values`', () => {
  const samples = toSamples(
    parseJson('[{ts:"17",values:{a:1},b:2},{ts:1.79e1,values:{}},{ts:5},{values:{}}]'),
  );
  expect(samples.map(({ ts, members }) => [ts, [...members.keys()]])).toEqual([
    [17, ['a']],
    [17, []],
    [undefined, ['ts']],
    [undefined, ['values']],
  ]);
});

test.each([
  '5',
  '[1]',
  '[{},]',
  '{ts:1,values:[]}',
  '{ts:"1.5",values:{}}',
  '{ts:null,values:{}}',
  '{ts:1e19,values:{}}',
])('%s is no telemetry', (text) => expect(() => toSamples(parseJson(text))).toThrow('must be'));

test('a key may be anything but blank, too long or markup', () => {
  for (const key of ['a<1', 'température °C', 'a,b', '{a}', 'x'.repeat(255)])
    expect(keyProblem(key)).toBeUndefined();
  for (const key of ['', ' ', 'x'.repeat(256), '{{a}}', '<script>'])
    expect(keyProblem(key)).toContain('key');
});
