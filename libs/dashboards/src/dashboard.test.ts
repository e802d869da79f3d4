import { withoutOverlaps } from './dashboard.js';

test('widgets make way for the first, in their order, and the rest keep their gaps', () => {
  const at = (x, y) => ({ place: { x, y, w: 4, h: 3 } });
  const widgets = [at(2, 1), at(0, 3), at(0, 0), at(8, 5), at(0, 20)];
  expect(withoutOverlaps(widgets).map(({ place }) => place.y)).toEqual([1, 7, 4, 5, 20]);
});
