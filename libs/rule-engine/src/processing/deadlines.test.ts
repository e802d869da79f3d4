import { jest } from '@jest/globals';
import { Delivery } from '../delivery.js';
import { Deadlines } from './deadlines.js';

beforeEach(() => jest.useFakeTimers());
afterEach(() => jest.useRealTimers());

test.each([
  ['writes', false, false],
  ['queries', true, false],
  ['others', true, true],
])('a wait for %s is slow: %s, and runs out: %s', (waitsFor, ...expected) => {
  let [isSlow, hasExpired] = [false, false];
  const deadlines = new Deadlines(
    { isOngoing: false },
    () => 60_000,
    (slow) => (isSlow ||= slow.length > 0),
  );
  const delivery = new Delivery(
    { message: { originator: {} } },
    { onEnd: () => (hasExpired = true) },
  );
  delivery.first.waitsFor = waitsFor;
  deadlines.start(delivery);
  jest.advanceTimersByTime(60_000);
  expect(hasExpired).toBe(false);
  jest.advanceTimersByTime(250);
  expect([isSlow, hasExpired]).toEqual(expected);
});
