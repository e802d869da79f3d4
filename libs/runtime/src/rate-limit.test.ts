import { isRateString, RateLimit, RateLimits } from './rate-limit.js';

test('a limit starts full, refills evenly, and holds to its tightest rule', () => {
  const limit = new RateLimit('2:1, 3:60');
  expect([0, 0, 0, 500, 1500, 21_000].map((ms) => limit.tryTake(1, ms))).toEqual([
    true,
    true,
    false,
    true,
    false,
    true,
  ]);
});

test('a refusal takes nothing', () => {
  const limit = new RateLimit('5:1000');
  expect([limit.tryTake(6, 0), limit.tryTake(5, 0)]).toEqual([false, true]);
});

test('subjects have limits of their own, which follow the rate string', () => {
  const limits = new RateLimits();
  const calls = [
    ['a', '1:1000'],
    ['a', '1:1000'],
    ['b', '1:1000'],
    ['a', '2:1000'],
    ['b', ''],
  ];
  expect(calls.map(([subject, rates]) => limits.tryTake(subject, rates))).toEqual([
    true,
    false,
    true,
    true,
    true,
  ]);
});

test('tells rate strings from other text', () => {
  expect(['', '10:1', '10:1, 300:60'].filter((text) => !isRateString(text))).toEqual([]);
  expect(['10', '0:1', '1:0', '1:1,', '1:1,2:1', 'a:b'].filter(isRateString)).toEqual([]);
});
