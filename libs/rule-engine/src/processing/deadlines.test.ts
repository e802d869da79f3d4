import { jest } from '@jest/globals';
import { Deadlines } from './deadlines.js';

beforeEach(() => jest.useFakeTimers());
afterEach(() => jest.useRealTimers());

test('a tenant stalls only once its message hangs on something other than storage', () => {
  const stalled = [];
  const deadlines = new Deadlines(
    { isOngoing: false },
    () => 60_000,
    (tenantId) => stalled.push(tenantId),
  );
  const delivery = { message: { tenantId: 'tenant' }, storing: 1 };
  deadlines.start(delivery);
  jest.advanceTimersByTime(10_000);
  delivery.storing = 0;
  jest.advanceTimersByTime(250);
  expect(stalled).toEqual([]);
  jest.advanceTimersByTime(250);
  expect(stalled).toEqual(['tenant']);
});
