import { pointsOf, stretchesOf, totalOf } from './points.js';

const HOUR = 3_600_000;
const SPAN = { from: 0, to: 200 * HOUR };
const hourly = (hours, valueAt = () => 1) => hours.map((hour, at) => [hour * HOUR, valueAt(at)]);
const upTo = (count, from = 0) => Array.from({ length: count }, (_, at) => from + at);
const lengths = (series) => stretchesOf({ key: 'x', ...series }, SPAN).map(({ length }) => length);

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

  test('breaks at one empty bucket among full ones', () => {
    const points = hourly([...upTo(20), ...upTo(20, 21)]);
    expect(lengths({ points, intervalMs: HOUR })).toEqual([20, 20]);
  });

  test('goes on when a device reports less often', () => {
    expect(lengths({ points: hourly([...upTo(50), 60, 70, 80, 90, 100]) })).toEqual([55]);
  });

  test('draws a state from the value before the span to its end', () => {
    const series = { key: 'valve', isState: true, before: 1, points: hourly([20, 21], (at) => at) };
    expect(stretchesOf(series, SPAN)).toEqual([hourly([0, 20, 21, 200], (at) => Number(at !== 1))]);
    expect(stretchesOf({ ...series, points: [] }, SPAN)).toEqual([hourly([0, 200])]);
  });

  test('goes on over a missed reading', () => {
    expect(lengths({ points: hourly([0, 1, 2, 4, 5, 6]) })).toEqual([6]);
  });

  test.each([0, 1, 2])('of %i points has no outage', (count) => {
    expect(lengths({ points: hourly(upTo(count)) })).toEqual(count ? [count] : []);
  });

  test('holds a state that is reported when it changes, but not one whose reports stop', () => {
    const hours = [...upTo(8), ...upTo(8, 120)];
    expect(lengths({ points: hourly(hours, (at) => at % 2), isState: true })).toEqual([17]);
    expect(lengths({ points: hourly(hours), isState: true })).toEqual([8, 8]);
  });
});
