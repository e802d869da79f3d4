import { jest } from '@jest/globals';
import { Signal } from '@thornbill/runtime';
import { Subscription } from './subscription.js';

const QUERY_MS = 300;
let subscription, changed, refreshes;

beforeEach(() => {
  jest.useFakeTimers();
  subscription = new Subscription(1, 'ALARM_COUNT', { services: { settings: {} } });
  changed = new Signal();
  refreshes = 0;
  void subscription.poll(() => {
    refreshes++;
    return new Promise((resolve) => setTimeout(resolve, QUERY_MS));
  }, changed);
});
afterEach(() => {
  subscription.end();
  jest.useRealTimers();
});

/** Gives how many refreshes began meanwhile. */
async function keepChanging(forMs) {
  const before = refreshes;
  for (let ms = 0; ms < forMs; ms += 100) {
    changed.emit();
    await jest.advanceTimersByTimeAsync(100);
  }
  return refreshes - before;
}

test('under steady changes, a slow query comes to take a tenth of the time', async () => {
  await keepChanging(2500);
  expect(refreshes).toBe(5);
  expect(await keepChanging(10 * 11 * QUERY_MS)).toBe(10);
});

test('a change after a quiet time is pushed at once, however slow the query', async () => {
  await keepChanging(10_000);
  await jest.advanceTimersByTimeAsync(30 * QUERY_MS);
  expect(await keepChanging(300)).toBe(1);
});
