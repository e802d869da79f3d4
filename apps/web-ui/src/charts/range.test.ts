import fc from 'fast-check';
import { Buckets, spanOf } from './range.js';

test('a window ends with now, and is as long as it says', () => {
  expect(spanOf('5m', 1_000_000)).toEqual({ from: 700_001, to: 1_000_001 });
});

test('buckets read all of a span and no more, and each stands in the middle of a round one', () => {
  const from = fc.integer({ min: 1.7e12, max: 1.9e12 });
  const length = fc.oneof(fc.integer({ min: 1, max: 1e6 }), fc.integer({ min: 1e6, max: 4e10 }));
  fc.assert(
    fc.property(from, length, (from, length) => {
      const buckets = new Buckets({ from, to: from + length }, 48, () => -19_800_000);
      const { reads, whole, intervalMs } = buckets;
      expect([reads[0].from, reads.at(-1).to]).toEqual([from, from + length]);
      expect(reads.reduce((sum, read) => sum + read.to - read.from, 0)).toBe(length);

      const places = [];
      for (const read of reads) {
        for (let start = read.from; start < read.to; start += read.interval) {
          const last = Math.min(start + read.interval, read.to) - 1;
          expect(buckets.placeOf(last)).toBe(buckets.placeOf(start));
          places.push(buckets.placeOf(start));
        }
      }
      expect(places).toEqual(places.map((_, at) => whole.from + (at + 0.5) * intervalMs));
      expect(places.at(-1)).toBe(whole.to - intervalMs / 2);
    }),
    { seed: 1 },
  );
});

test('days start at midnight on both sides of a change of the clocks', () => {
  const HOUR = 3_600_000;
  const offsetAt = (ts) => (ts < Date.parse('2026-10-25T01:00Z') ? -2 * HOUR : -HOUR);
  const [from, long, after, to] = [
    '10-01T00:00+02',
    '10-25T00:00+02',
    '10-26T00:00+01',
    '11-10T00:00+01',
  ].map((time) => Date.parse(`2026-${time}:00`));
  expect(new Buckets({ from, to }, 48, offsetAt).reads).toEqual([
    { from, to: long, interval: 24 * HOUR },
    { from: long, to: after, interval: 25 * HOUR },
    { from: after, to, interval: 24 * HOUR },
  ]);
});
