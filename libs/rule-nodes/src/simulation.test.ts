// Late, repeated and reordered messages go through fan-out, three queues, changes of originator,
// delays, retries and dead-letter replays, while engines die and partitions move.
// THORNBILL_SIMULATION_SEEDS=1-5000 runs more seeds, and a single number runs that one.
import { simulate } from './testing/simulation/simulate.js';

const [first, last = first] = (process.env.THORNBILL_SIMULATION_SEEDS ?? '1-6')
  .split('-')
  .map(Number);
const seeds = Array.from({ length: last - first + 1 }, (_, index) => first + index);

test.each(seeds)("with seed %i, totals and alarms equal a plain model's", async (seed) => {
  const { errors, mishaps, actual, expected } = await simulate(seed);
  expect(errors).toEqual([]);
  expect(actual).toEqual(expected);
  expect(mishaps.kills + mishaps.handovers + mishaps.takeovers).toBeGreaterThan(0);
});
