import { circleOf, positionOf, ringsOf, routeOf } from './geometry.js';

const row = (texts, hasRoles = false) => ({
  cells: Object.entries(texts).map(([name, text]) => ({
    key: hasRoles ? { name: 'k', role: name } : { name },
    text,
  })),
});

test('a position needs two numbers that are on the earth', () => {
  expect(positionOf(row({ latitude: '0', longitude: '-3.5' }))).toEqual([0, -3.5]);
  for (const latitude of [undefined, '', 'north', '91'])
    expect(positionOf(row({ latitude, longitude: '1' }))).toBeUndefined();
});

test('a route has the times with both coordinates', () => {
  const [latitudes, longitudes] = [
    { 1: '10', 2: '11', 3: 'x' },
    { 1: '20', 3: '22' },
  ].map(Object.entries);
  expect(routeOf(latitudes, longitudes)).toEqual([[10, 20]]);
});

test('areas and circles are read from JSON, and nonsense is none', () => {
  const ring = '[[0,0],[0,1],[1,1]]';
  const rings = (polygon) => ringsOf(row({ polygon }, true)).length;
  expect([ring, `[${ring},${ring}]`, '[[0,0]]', '{', '7'].map(rings)).toEqual([1, 2, 0, 0, 0]);
  const circle = (text) => circleOf(row({ circle: text }, true));
  expect(circle('{"latitude":1,"longitude":2,"radius":30}')).toEqual({
    center: [1, 2],
    radius: 30,
  });
  expect(circle('{"latitude":1,"longitude":2}')).toBeUndefined();
});
