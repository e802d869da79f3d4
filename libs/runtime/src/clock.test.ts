import { jest } from '@jest/globals';
import { ExpiryClock, ReceiveClock } from './clock.js';

const DAY_MS = 86_400_000;
const START = Date.UTC(2027, 0);
const step = (ms) => jest.setSystemTime(Date.now() + ms);

beforeEach(() => jest.useFakeTimers({ now: START }));
afterEach(() => jest.useRealTimers());

describe('the receive clock', () => {
  test.each([-DAY_MS, 3650 * DAY_MS])('keeps its pace when the system clock moves by %d', (ms) => {
    const clock = new ReceiveClock();
    expect([clock.next(), clock.next()]).toEqual([START * 1000, START * 1000 + 1]);
    step(ms);
    jest.advanceTimersByTime(5);
    expect(clock.next()).toBe((START + 5) * 1000);
  });

  test('agrees exactly with one that it heard of late, and neither then runs away', () => {
    step(DAY_MS);
    const ahead = new ReceiveClock();
    step(-DAY_MS);
    const fresh = new ReceiveClock();
    for (const [from, to] of [
      [ahead, fresh],
      [fresh, ahead],
      [ahead, fresh],
    ]) {
      const sent = from.next();
      jest.advanceTimersByTime(300);
      to.advanceTo(sent);
    }
    const expected = (START + DAY_MS + 900) * 1000;
    expect([ahead.next(), fresh.next()]).toEqual([expected, expected]);
  });

  test('stays exact under a system clock that is centuries ahead', () => {
    jest.setSystemTime(Date.UTC(2400, 0));
    const clock = new ReceiveClock();
    expect(clock.next()).toBeLessThan(clock.next());
  });
});

test('the expiry clock advances as time passes, and is never ahead of the system clock', () => {
  const clock = new ExpiryClock();
  step(3650 * DAY_MS);
  jest.advanceTimersByTime(1000);
  expect(clock.now()).toBe(START + 1000);
  jest.setSystemTime(0);
  expect(clock.now()).toBe(0);
  jest.setSystemTime(START + 1000);
  expect(clock.now()).toBe(START + 1000);
});
