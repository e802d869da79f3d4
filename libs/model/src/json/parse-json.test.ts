import fc from 'fast-check';
import { BadInputError } from '../errors.js';
import { stringifyJson } from './json.js';
import { MAX_JSON_DEPTH, parseJson } from './parse-json.js';

const normal = (text: string) => stringifyJson(parseJson(text));
const SEEDED = { seed: 20270101, numRuns: 500 };
const strictJson = fc.jsonValue({ stringUnit: 'grapheme' });

test.each([
  ['{temperature:25}', '{"temperature":25}'],
  ["{'a':'it\\'s', b : c}", '{"a":"it\'s","b":"c"}'],
  ['{a:True,b:FALSE,c:Null}', '{"a":true,"b":false,"c":null}'],
  [
    '[NaN,Infinity,None,0x1F,+5,007,1.,.5]',
    '["NaN","Infinity","None","0x1F","+5","007","1.",".5"]',
  ],
  ['{a=1;b=>2}', '{"a":1,"b":2}'],
  ['// one\n# two\n/* three */{a:/**/1 # four\r}', '{"a":1}'],
  ['[[1,,2],[1,],[,]]', '[[1,null,2],[1,null],[null,null]]'],
  ['\uFEFF{"a":"tab\there"} \r\n', '{"a":"tab\\there"}'],
  [")]}'\n{}", '{}'],
  ['{"a":1,"a":2}', '{"a":2}'],
  ['{"2":1,"1":{"__proto__":null}}', '{"2":1,"1":{"__proto__":null}}'],
  ['[9223372036854775808,25.0,1.10,7e-06,-0]', '[9223372036854775808,25.0,1.10,7e-06,-0]'],
  ['["\\ud83d\\ude00","\\ud83d"]', '["😀","\uFFFD"]'],
])('reads %j', (text, expected) => {
  expect(normal(text)).toBe(expected);
});

test.each(
  [
    ['', 'character 1: expected a value, found the end'],
    ['{"a":1,}', 'character 8: expected a key'],
    ['{"x":7', "expected ',' or '}', found the end"],
    ['{a:12:30}', "expected ',' or '}'"],
    ['{a:b c}', "expected ',' or '}'"],
    ['{"a":"\\x"}', 'unknown escape'],
    ['{"a":"b', 'a closing quote'],
    ['{} // after', 'expected the end'],
    ['{/* open', 'the comment never ends'],
    ['{}\0', 'NUL'],
    ['{"a":"\0"}', 'NUL'],
    ['{"a":"\\u0000"}', 'NUL'],
    ['{a:b\0}', 'NUL'],
    ['{"a":1e999999999}', 'out of range'],
    ['['.repeat(100_000), `deeper than ${MAX_JSON_DEPTH}`],
  ].map(([text, cause]) => [cause, text]),
)('refuses with "%s"', (cause, text) => {
  expect(() => parseJson(text)).toThrow(cause);
});

test('takes the deepest nesting that it states', () => {
  const text = '['.repeat(MAX_JSON_DEPTH) + ']'.repeat(MAX_JSON_DEPTH);
  expect(normal(text)).toBe(text);
});

test('agrees with JSON.parse on strict JSON, however it is indented', () => {
  fc.assert(
    fc.property(strictJson, fc.constantFrom('', ' ', '\t', '\r\n'), (value, indent) => {
      expect(normal(JSON.stringify(value, null, indent))).toBe(JSON.stringify(value));
    }),
    SEEDED,
  );
});

test('any text gives either strict JSON that reads back the same, or a BadInputError', () => {
  const piece = fc.constantFrom(...'{}[]:,;="\'\\/*#\n \0-.e01au'.split(''), 'true', '\\u00', '=>');
  const damaged = fc.tuple(strictJson, fc.nat(), piece).map(([value, at, inserted]) => {
    const text = JSON.stringify(value);
    return (
      text.slice(0, at % text.length) +
      inserted +
      text.slice((at % text.length) + 1)
    ).toWellFormed();
  });
  const outcomes = new Set();
  fc.assert(
    fc.property(fc.oneof(fc.string({ unit: piece }), damaged), (text) => {
      let output;
      try {
        output = normal(text);
      } catch (error) {
        outcomes.add('refused');
        return error instanceof BadInputError;
      }
      outcomes.add('read');
      JSON.parse(output);
      return normal(output) === output;
    }),
    { ...SEEDED, numRuns: 5000 },
  );
  expect(outcomes.size).toBe(2);
});
