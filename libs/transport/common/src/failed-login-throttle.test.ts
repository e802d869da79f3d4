import { jest } from '@jest/globals';
import { testRuntime } from '@thornbill/runtime/testing';
import { FailedLoginThrottle } from './failed-login-throttle.js';

beforeEach(() => jest.useFakeTimers());
afterEach(() => jest.useRealTimers());

test('an address gets twenty wrong guesses a second, while right ones and other addresses cost nothing', async () => {
  const throttle = new FailedLoginThrottle(testRuntime().settings);
  const passed = { wrong: 0, right: 0, elsewhere: 0 };
  const attempt = (count, kind, address = 'shared') => {
    for (let index = 0; index < count; index++)
      void throttle.pass(address, kind === 'wrong').then(() => passed[kind]++);
  };
  attempt(45, 'wrong');
  attempt(100, 'right');
  attempt(1, 'elsewhere', 'other');
  await jest.advanceTimersByTimeAsync(0);
  expect(passed).toEqual({ wrong: 30, right: 0, elsewhere: 1 });
  await jest.advanceTimersByTimeAsync(1000);
  expect(passed).toEqual({ wrong: 45, right: 100, elsewhere: 1 });

  attempt(300, 'wrong');
  expect(await throttle.pass('shared', true)).toMatchObject({ reason: 'rateLimited' });
});
