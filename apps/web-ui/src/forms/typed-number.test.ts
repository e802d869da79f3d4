import { readNumber, readNumberAsJson } from './typed-number.js';

test.each([
  ['-0.5', -0.5],
  ['−.5', -0.5],
  ['-0', 0],
  ['1e3', 1000],
  ['2,5E-2', 0.025],
  ['21,5', 21.5],
  ['0,125', 0.125],
  ['1234,567', 1234.567],
  ['1.250', 1.25],
  [' +007. ', 7],
  ['1,000,000', 1e6],
  ['1,000.5', 1000.5],
  ['1.250,5', 1250.5],
  ['1\u00a0250,5', 1250.5],
  ['52.520053', 52.520053],
  ['1e+21', 1e21],
])('%s is %d', (typed, value) => expect(readNumber(typed)).toEqual({ value }));

test.each([
  ['1,000', {}, /comma .* thousands or decimals. Type 1000 or 1\.$/],
  ['1.000', { integer: true }, /point .* Type 1000\.$/],
  ['12.500', { groupsByPoint: true }, /Type 12500 or 12\.5\.$/],
  ['1.234', { groupsByPoint: true }, /Type 1234 or 1\.2340\.$/],
  ['1.5', { integer: true }, /whole/],
  ['4', { min: 5 }, /least is 5/],
  ['1e3', { max: 100 }, /most is 100/],
  ...['9007199254740993', '0.12345678901234567890', '1e400', '1e-400'].map((typed) => [
    typed,
    {},
    /too many digits/,
  ]),
  ...['-', '.', '1e', 'e3', '0x10', '1,2,3', '1 2', '5 kg', 'Infinity'].map((typed) => [
    typed,
    {},
    /Type a number/,
  ]),
])('%s is refused under %j', (typed, limits, problem) =>
  expect(readNumber(typed, limits)).toEqual({ problem: expect.stringMatching(problem) }),
);

test("an attribute's number keeps 64 bits, and no more", () => {
  expect(
    ['9007199254740993', '21,50', '-.5', '9223372036854775809', '1,000'].map(
      (typed) => readNumberAsJson(typed).value,
    ),
  ).toEqual(['9007199254740993', '21.50', '-0.5', undefined, undefined]);
});
