import { Cache } from './cache.js';

function countingLoader<Value>(value: Value) {
  const load = async () => (load.calls++, value);
  load.calls = 0;
  return load;
}

it('shares one load among callers, and keeps its value until it is invalidated', async () => {
  const [cache, load] = [new Cache(10), countingLoader({})];
  await Promise.all([cache.get('a', load), cache.get('a', load)]);
  await cache.get('a', load);
  expect(load.calls).toBe(1);

  cache.invalidate(['a']);
  await cache.get('a', load);
  expect(load.calls).toBe(2);
});

it.each([
  ['an invalidation', (cache: Cache) => cache.invalidate(['a'])],
  ['a clear', (cache: Cache) => cache.clear()],
])('loads again when %s comes during a load', async (_, interrupt) => {
  const cache = new Cache(10);
  let version = 1;
  const load = async () => {
    const read = { version };
    if (version === 1) {
      await Promise.resolve();
      version = 2;
      interrupt(cache);
    }
    return read;
  };

  expect(await cache.get('a', load)).toEqual({ version: 2 });
  expect(await cache.get('a', load)).toEqual({ version: 2 });
});

it('keeps neither an absence nor a failure', async () => {
  const cache = new Cache(10);
  expect(await cache.get('a', async () => null)).toBeNull();
  await expect(cache.get('a', () => Promise.reject(new Error('down')))).rejects.toThrow('down');

  expect(await cache.get('a', async () => ({ found: true }))).toEqual({ found: true });
});

it('drops the least recently used entry at its bound', async () => {
  const [cache, load] = [new Cache(2), countingLoader({})];
  for (const key of ['a', 'b', 'a', 'c', 'a']) await cache.get(key, load);
  expect(load.calls).toBe(3);

  await cache.get('b', load);
  expect(load.calls).toBe(4);
});
