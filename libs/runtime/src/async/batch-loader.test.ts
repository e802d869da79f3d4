import { BatchLoader } from './batch-loader.js';

function upperCaser(options) {
  const queries = [];
  const loader = new BatchLoader({
    ...options,
    load: async (keys) => {
      queries.push(keys);
      if (keys.includes('bad')) throw new Error('refused');
      return keys.map((key) => key.toUpperCase());
    },
  });
  return { queries, loadAll: (keys) => Promise.allSettled(keys.map((key) => loader.load(key))) };
}

test('look-ups share queries up to the weight, and each gets its own result', async () => {
  const { queries, loadAll } = upperCaser({ maxWeight: 4, weigh: (key) => key.length });
  const outcomes = await loadAll(['a', 'bb', 'a', 'c']);
  expect(outcomes.map(({ value }) => value)).toEqual(['A', 'BB', 'A', 'C']);
  expect(queries).toEqual([['a', 'bb', 'a'], ['c']]);
});

test("a failed query fails all its look-ups, unless the fault may be one key's", async () => {
  const statuses = async (options) =>
    (await upperCaser({ maxWeight: 9, ...options }).loadAll(['a', 'bad', 'c'])).map(
      ({ value, reason }) => value ?? reason.message,
    );
  expect(await statuses({})).toEqual(['refused', 'refused', 'refused']);
  expect(await statuses({ isItemFault: () => true })).toEqual(['A', 'refused', 'C']);
});
