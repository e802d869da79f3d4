import { LoginLimiter } from './login-limiter.js';

const wrong = async () => null;
const right = async () => 'user';
const outcomes = (count, attempt) =>
  Promise.all(Array.from({ length: count }, (_, at) => attempt(at).catch(({ status }) => status)));

test('one address cannot lock a user out elsewhere', async () => {
  const limiter = new LoginLimiter();
  for (let round = 0; round < 5; round++)
    await outcomes(40, () => limiter.limit('a', 'ann', wrong));
  await expect(limiter.limit('a', 'ann', right)).rejects.toMatchObject({ status: 429 });
  expect(await limiter.limit('b', 'ann', right)).toBe('user');
  expect(await limiter.limit('a', 'bob', right)).toBe('user');
});

test('guesses sent at once learn no more than guesses in a row', async () => {
  const limiter = new LoginLimiter();
  const results = await outcomes(30, (at) => limiter.limit('a', 'ann', at === 29 ? right : wrong));
  expect(results).toEqual([...Array(10).fill(null), ...Array(20).fill(429)]);
});

test('guesses spread over addresses, or over users, run out too', async () => {
  const limiter = new LoginLimiter();
  for (let at = 0; at < 100; at++) {
    await limiter.limit(`address ${at}`, 'ann', wrong);
    await limiter.limit('a', `user ${at}`, wrong);
  }
  await expect(limiter.limit('b', 'ann', right)).rejects.toMatchObject({ status: 429 });
  await expect(limiter.limit('a', 'bob', right)).rejects.toMatchObject({ status: 429 });
});

test('logins that succeed are not counted', async () => {
  const limiter = new LoginLimiter();
  for (let at = 0; at < 200; at++) expect(await limiter.limit('a', 'ann', right)).toBe('user');
});

test('another spelling of an address gives no more guesses', async () => {
  const limiter = new LoginLimiter();
  await outcomes(10, () => limiter.limit('a', 'ann', wrong));
  await expect(limiter.limit('a', 'Ann', right)).rejects.toMatchObject({ status: 429 });
});
