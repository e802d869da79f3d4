import { deferred } from '../testing/waiting.js';
import { KeyedMutex, Mutex } from './mutex.js';

test('work runs one at a time and in order, past a failure', async () => {
  const mutex = new Mutex();
  const steps = [];
  const work = (name) =>
    mutex.run(async () => {
      steps.push(`${name} starts`);
      await new Promise(setImmediate);
      steps.push(`${name} ends`);
      if (name === 'a') throw new Error('a failed');
      return name;
    });
  const outcomes = Promise.allSettled([work('a'), work('b')]);
  expect(steps).toEqual([]);
  expect(await outcomes).toMatchObject([{ reason: { message: 'a failed' } }, { value: 'b' }]);
  expect(steps).toEqual(['a starts', 'a ends', 'b starts', 'b ends']);
});

test('a key holds up no other, and is forgotten once its last work has ended', async () => {
  const mutex = new KeyedMutex();
  const [first, second] = [deferred(), deferred()];
  void mutex.run('a', () => first.promise);
  const firstEnded = mutex.pending('a');
  mutex.run('a', () => second.promise).catch(() => undefined);
  expect(await mutex.run('b', () => 'free')).toBe('free');

  first.resolve();
  await firstEnded;
  const secondEnded = mutex.pending('a');
  expect(secondEnded).toBeDefined();
  second.reject(new Error('failed'));
  await secondEnded;
  expect(mutex.pending('a')).toBeUndefined();
});
