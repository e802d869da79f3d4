import { pointsOf, stretchesOf, totalOf } from './points.js';

const HOUR = 3_600_000;
const hourly = (hours, valueAt = () => 1) => hours.map((hour, at) => [hour * HOUR, valueAt(at)]);
const upTo = (count, from = 0) => Array.from({ length: count }, (_, at) => from + at);
const lengths = (series) => stretchesOf({ key: 'x', ...series }).map(({ length }) => length);

test('points are numbers in the order of time, with booleans as 0 and 1', () => {
  const pairs = [
    [3, 'true'],
    [1, '52.520053'],
    [2, 'open'],
    [4, 'false'],
  ];
  expect(pointsOf(pairs)).toEqual([
    [1, 52.520053],
    [3, 1],
    [4, 0],
  ]);
});

test('a total has no error of binary fractions', () => {
  expect(
    totalOf([
      [1, 0.1],
      [2, 0.2],
    ]),
  ).toBe(0.3);
  expect(
    totalOf([
      [1, 2 ** 52],
      [2, 1],
    ]),
  ).toBe(2 ** 52 + 1);
});

describe('a line', () => {
  test('breaks at an outage, and leaves a lone point alone', () => {
    expect(lengths({ points: hourly([...upTo(24), 70, ...upTo(24, 120)]) })).toEqual([24, 1, 24]);
  });

  test('breaks where a daily reporter misses four days', () => {
    expect(lengths({ points: hourly([0, 24, 48, 168, 192]) })).toEqual([3, 2]);
  });

  test('goes on over a missed reading', () => {
    expect(lengths({ points: hourly([0, 1, 2, 4, 5, 6]) })).toEqual([6]);
  });

  test.each([0, 1, 2])('of %i points has no outage', (count) => {
    expect(lengths({ points: hourly(upTo(count)) })).toEqual(count ? [count] : []);
  });

  test('holds a state that is reported when it changes, but not one whose reports stop', () => {
    const hours = [...upTo(8), ...upTo(8, 120)];
    expect(lengths({ points: hourly(hours, (at) => at % 2), isState: true })).toEqual([16]);
    expect(lengths({ points: hourly(hours), isState: true })).toEqual([8, 8]);
  });
});
