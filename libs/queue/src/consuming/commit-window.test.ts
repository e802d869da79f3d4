import fc from 'fast-check';
import { CommitWindow } from './commit-window.js';

const LIMITS = { maxInFlight: 5, maxInFlightBytes: 100, maxUncommitted: 12 };

test('whatever the order of settling, the commit stops just short of the oldest unsettled record', () => {
  const step = fc.oneof(
    fc.record({ gap: fc.integer({ min: 1, max: 3 }), size: fc.nat(60) }),
    fc.record({ settle: fc.nat() }),
  );
  fc.assert(
    fc.property(fc.array(step, { maxLength: 200, size: 'max' }), (steps) => {
      const window = new CommitWindow(LIMITS, () => undefined);
      const records = [];
      for (const each of steps) {
        if ('gap' in each && window.hasRoom) {
          const offset = (records.at(-1)?.offset ?? -1) + each.gap;
          records.push({
            offset,
            size: each.size,
            settle: window.admit(offset, each.size),
            settled: false,
          });
        } else if ('settle' in each && records.length > 0) {
          // Some are settled twice, which must change nothing.
          const record = records.at(-1 - (each.settle % Math.min(records.length, 14)));
          record.settle();
          record.settled = true;
        }
        const open = records.filter(({ settled }) => !settled);
        const prefix = open.length > 0 ? records.indexOf(open[0]) : records.length;
        expect(window.committable).toBe(prefix > 0 ? records[prefix - 1].offset + 1 : undefined);
        expect(window.inFlight).toBe(open.length);
        const bytes = open.reduce((sum, { size }) => sum + size, 0);
        expect(window.hasRoom).toBe(open.length < 5 && bytes < 100 && records.length - prefix < 12);
      }
    }),
    { seed: 11, numRuns: 100 },
  );
});

test('one stuck record stops reading once too much lies behind it', () => {
  const window = new CommitWindow(LIMITS, () => undefined);
  const settleFirst = window.admit(0, 1);
  for (let offset = 1; offset < LIMITS.maxUncommitted; offset++) window.admit(offset, 1)();
  expect([window.hasRoom, window.committable]).toEqual([false, undefined]);
  settleFirst();
  expect([window.hasRoom, window.committable]).toEqual([true, LIMITS.maxUncommitted]);
});
