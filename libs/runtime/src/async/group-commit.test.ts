import { GroupCommit } from './group-commit.js';

const HOUR_MS = 3_600_000;

/** Writes 0, while `during` arrive. Gives the batches so far, and a way to add more. */
async function afterOneWrite(gathering, during) {
  const batches = [];
  const add = (item) => new Promise((resolve) => commit.add(item, resolve));
  const commit = new GroupCommit({
    maxWeight: 100,
    gathering,
    write: async (batch) => {
      batches.push(batch);
      if (batches.length === 1) during.forEach(add);
    },
  });
  await add(0);
  return { batches, add, commit };
}

const turns = async (count) => {
  for (let turn = 0; turn < count; turn++) await new Promise(setImmediate);
};

test('a stream is gathered until there is enough', async () => {
  const gathering = { fromItems: 2, enoughItems: 4, quietMs: HOUR_MS, longestMs: HOUR_MS };
  const { batches, add } = await afterOneWrite(gathering, [1, 2]);
  await turns(5);
  await Promise.all([add(3), add(4)]);
  expect(batches).toEqual([[0], [1, 2, 3, 4]]);
});

test('a trickle is written at once', async () => {
  const gathering = { fromItems: 2, enoughItems: 4, quietMs: HOUR_MS, longestMs: HOUR_MS };
  const { batches } = await afterOneWrite(gathering, [1]);
  await turns(5);
  expect(batches).toEqual([[0], [1]]);
});

test('gathering ends when the stream does', async () => {
  const gathering = { fromItems: 2, enoughItems: 4, quietMs: 1, longestMs: HOUR_MS };
  const { batches, commit } = await afterOneWrite(gathering, [1, 2]);
  await commit.idle();
  expect(batches).toEqual([[0], [1, 2]]);
});
