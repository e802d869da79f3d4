import { Slots } from './slots.js';

test('callers whose calls hang leave slots for others, and get theirs in order', async () => {
  const slots = new Slots(100);
  const started = { a: [], b: [] };
  let answer;
  const answered = new Promise((resolve) => (answer = resolve));
  const calls = ['a', 'b'].flatMap((caller) =>
    Array.from({ length: 300 }, (_, n) =>
      slots.run(caller, () => (started[caller].push(n), answered)),
    ),
  );
  expect(await slots.run('c', async () => 'done')).toBe('done');
  expect([started.a.length, started.b.length]).toEqual([50, 25]);
  answer();
  await Promise.all(calls);
  expect(Object.values(started)).toEqual([[...Array(300).keys()], [...Array(300).keys()]]);
});
