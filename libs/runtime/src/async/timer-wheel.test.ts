import { jest } from '@jest/globals';
import { TimerWheel } from './timer-wheel.js';

afterEach(() => jest.useRealTimers());

test('ten thousand deadlines share few timers, and each is met once unless it is cancelled', () => {
  jest.useFakeTimers();
  const lateness = [];
  const wheel = new TimerWheel((item) => {
    const leftMs = item.at - performance.now();
    if (leftMs > 0) wheel.add(item, leftMs);
    else lateness.push(-leftMs);
  });
  for (let index = 0; index < 10_000; index++) {
    const item = { at: performance.now() + index * 61 };
    const slot = wheel.add(item, index * 61);
    if (index % 10 === 0) slot.delete(item);
  }
  expect(jest.getTimerCount()).toBeLessThan(400);
  jest.runAllTimers();
  expect(lateness).toHaveLength(9000);
  expect(Math.max(...lateness)).toBeLessThanOrEqual(50);
});
