import { jest } from '@jest/globals';
import { Database } from '@thornbill/database';
import { randomUUID } from 'node:crypto';
import { TOTP } from 'otpauth';
import {
  AccountService,
  CodeChecks,
  hasExpired,
  LockedOutError,
  PASSWORD_SETTINGS,
  ProofNeededError,
  recoverAccount,
  resealSecondFactors,
  SecondFactors,
  SecretKey,
  SecuritySettings,
  systemScope,
  TooManyAttemptsError,
  TWO_FACTOR_SETTINGS,
  userScope,
  UserService,
} from '../index.js';
import { openTestEntities } from '../testing/test-entities.js';

const SYSTEM = systemScope('test');
const DAY_MS = 86_400_000;
// The secret of RFC 6238's examples.
const SECRET = 'GEZDGNBVGY3TQOJQGEZDGNBVGY3TQOJQ';
let entities, factors, accounts, sysadmin, user, now;

beforeAll(async () => {
  entities = await openTestEntities();
  [factors, accounts] = [SecondFactors, AccountService].map(entities.get);
  sysadmin = userScope(
    await entities.get(UserService).findByEmail(SYSTEM, 'sysadmin@thornbill.local'),
  );
}, 60_000);
afterAll(() => entities.lifecycle.stop());

beforeEach(async () => {
  now = 1_234_567_890_000;
  jest.spyOn(Date, 'now').mockImplementation(() => now);
  await offer();
  const draft = {
    email: `${randomUUID()}@example.com`,
    authority: 'SYS_ADMIN',
    tenantId: null,
    customerId: null,
  };
  const blank = { firstName: null, lastName: null, phone: null, additionalInfo: null };
  user = {
    ...(await entities.get(UserService).save(SYSTEM, { ...draft, ...blank })),
    session: { id: randomUUID(), epoch: 0 },
  };
  await factors.enrol(
    user,
    { type: 'TOTP', isDefault: false, contact: null, secrets: [SECRET] },
    '005 924',
  );
});
afterEach(() => jest.restoreAllMocks());

const save = (section, value) =>
  entities.get(SecuritySettings).save(sysadmin, section, section.schema.parse(value));
const offer = (more = {}) =>
  save(TWO_FACTOR_SETTINGS, {
    providers: [
      { providerType: 'TOTP', issuerName: 'Acme' },
      { providerType: 'EMAIL', verificationCodeLifetime: 120 },
    ],
    minVerificationCodeSendPeriod: 30,
    totalAllowedTimeForVerification: 600,
    ...more,
  });
const codeAt = (steps = 0) =>
  new TOTP({ secret: SECRET }).generate({ timestamp: now + steps * 30_000 });
const outcomeOf = (code, type = 'TOTP') =>
  factors.verify(user, type, code).then(
    () => 'ok',
    (error) => error,
  );
const messageOf = async (...check) => (await outcomeOf(...check)).message ?? 'ok';

test('the present code and the one before pass once each, the one that enrolled included', async () => {
  expect(await messageOf(codeAt())).toMatch(/has been used/);
  now += 90_000;
  const messages = [];
  for (const steps of [1, -2, 0, -1, 0, -1])
    messages.push((await messageOf(codeAt(steps))).replace(/.*(incorrect|used).*/, '$1'));
  expect(messages).toEqual(['incorrect', 'incorrect', 'ok', 'ok', 'used', 'used']);
});

test('of one code given many times at once, one passes', async () => {
  now += 30_000;
  const outcomes = await Promise.all(Array.from({ length: 5 }, () => outcomeOf(codeAt())));
  expect(outcomes.filter((each) => each === 'ok')).toHaveLength(1);
});

test('without any setting, ten wrong codes bar even the right one for a quarter of an hour', async () => {
  const outcomes = await Promise.all(Array.from({ length: 12 }, () => outcomeOf('000000')));
  expect(outcomes.filter((each) => each instanceof TooManyAttemptsError)).toHaveLength(2);
  now += 899_000;
  expect(await messageOf(codeAt())).toBe('Too many wrong codes. Try again in 1 min');
  now += 1000;
  expect(await outcomeOf(codeAt())).toBe('ok');
});

test('a locked account passes no code, until whoever has the database recovers it', async () => {
  await offer({ maxVerificationFailuresBeforeUserLockout: 2 });
  now += 30_000;
  const outcomes = [await outcomeOf('1'), await outcomeOf('2'), await outcomeOf(codeAt())];
  expect(outcomes.map((each) => each instanceof LockedOutError)).toEqual([false, true, true]);
  await recoverAccount(entities.database, user.email);
  expect((await accounts.get(SYSTEM, user.id)).credentials.enabled).toBe(true);
  expect(await factors.of(user)).toEqual([]);
});

test("a sent code expires, and so does a session's right to change factors", async () => {
  const mail = { type: 'EMAIL', isDefault: true, contact: 'a@example.com', secrets: [] };
  const issue = async () =>
    entities.get(CodeChecks).issue(user.id, await factors.offer('EMAIL'), mail.contact);
  await factors.enrol(user, mail, await issue());
  const code = await issue();
  now += 120_000;
  expect(await messageOf(code, 'EMAIL')).toMatch(/incorrect/);
  now += 480_000;
  await expect(factors.remove(user, 'EMAIL')).rejects.toThrow(ProofNeededError);
});

test('a factor that is withdrawn comes back when it is offered again', async () => {
  await offer({ providers: [] });
  expect(await factors.of(user)).toEqual([]);
  await offer();
  expect(await factors.of(user)).toMatchObject([{ type: 'TOTP', isDefault: true }]);
});

test('a password expires, and may come back only after the reuse period', async () => {
  const passwordPolicy = { passwordExpirationPeriodDays: 30, passwordReuseFrequencyDays: 10 };
  await save(PASSWORD_SETTINGS, { passwordPolicy });
  const first = await recoverAccount(entities.database, user.email);
  const isExpired = async () =>
    hasExpired(passwordPolicy, (await accounts.get(SYSTEM, user.id)).credentials);
  expect(await isExpired()).toBe(false);
  now += 30 * DAY_MS;
  expect(await isExpired()).toBe(true);
  await accounts.changePassword(user, first, 'the second');
  expect(await isExpired()).toBe(false);
  await expect(accounts.changePassword(user, 'the second', first)).rejects.toThrow('last 10 days');
  now += 10 * DAY_MS;
  expect(await accounts.changePassword(user, 'the second', first)).not.toBeNull();
});

test('a new secret key gets the secrets, and a lost one leaves a factor that passes no code', async () => {
  const [key, other] = [entities.get(SecretKey), new SecretKey('another key'.repeat(4))];
  const reseal = (from, to) =>
    entities.get(Database).transaction((transaction) => resealSecondFactors(transaction, from, to));
  expect([await reseal(key, other), await reseal(other, key)]).toEqual([[], []]);
  now += 30_000;
  expect(await outcomeOf(codeAt())).toBe('ok');
  expect(await reseal(undefined, key)).toContain(`The user ${user.email}: the second factor TOTP`);
  now += 30_000;
  expect(await messageOf(codeAt())).toMatch(/incorrect/);
});
