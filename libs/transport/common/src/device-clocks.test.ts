import { DeviceClocks } from './device-clocks.js';

const NOW = 1_700_000_000_000;

test('each device has its own rising time, which returns to the clock', () => {
  const clocks = new DeviceClocks();
  const times = [
    ['a', NOW],
    ['a', NOW],
    ['b', NOW],
    ['a', NOW + 1],
    ['a', NOW + 50],
  ].map(([device, now]) => clocks.next(device, now) - NOW);
  expect(times).toEqual([0, 1, 0, 2, 50]);
});

test('only a lead of over a second delays the answer', () => {
  const clocks = new DeviceClocks();
  for (let count = 0; count <= 1200; count++) clocks.next('a', NOW);
  expect([0, 150, 200, 5000].map((ms) => clocks.delayMs('a', NOW + ms))).toEqual([200, 50, 0, 0]);
});

test('a clock that is set back an hour holds no device for an hour', () => {
  const clocks = new DeviceClocks();
  clocks.next('a', NOW);
  const earlier = NOW - 3_600_000;
  expect(clocks.delayMs('a', earlier)).toBe(0);
  expect(clocks.next('a', earlier)).toBe(earlier);
});
