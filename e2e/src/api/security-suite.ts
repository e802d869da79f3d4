// Settings of the whole system, for a deployment of their own that has a mail server and an SMS provider.
import { eventually, KeyClient, newUser, RestClient } from '../harness/index.js';
import { byPassword, checkPath, enrol, TWO_FACTORS } from '../harness/second-factors.js';
import { closeSockets, openSocket } from '../harness/sockets.js';
import { send } from './calls.js';

const CONFIG = '/api/2fa/account/config';
const claimsOf = (token) => JSON.parse(Buffer.from(token.split('.')[1], 'base64url').toString());

export function securitySuite(context: () => { system; tenant; inbox; texts }) {
  let system, tenant, inbox, texts, anonymous;
  const logIn = ({ email, password }) =>
    send(anonymous, 'POST', '/api/auth/login', { username: email, password });
  const statusOf = async (...call) => (await send(...call)).status;
  const resetTokenOf = async ({ user }) =>
    new URL(
      (await tenant.get(`/api/user/${user.id.id}/passwordResetLinkInfo`)).value,
    ).searchParams.get('resetToken');

  beforeAll(() => {
    ({ system, tenant, inbox, texts } = context());
    anonymous = new RestClient(system.url);
  });
  beforeEach(() => system.post('/api/2fa/settings', TWO_FACTORS));
  afterEach(async () => {
    closeSockets();
    await system.post('/api/admin/securitySettings', {});
    await system.post('/api/admin/jwtSettings', {});
    await system.post('/api/2fa/settings', TWO_FACTORS);
  });

  test('a second factor outlasts a new password, until an administrator resets it', async () => {
    const user = await newUser(tenant, { readOnly: true });
    const codes = await enrol(user);
    expect(JSON.stringify(await user.get('/api/2fa/account/settings'))).not.toMatch(
      /secret|[\da-f]{8}/,
    );
    user.password = 'a new password';
    await anonymous.post('/api/noauth/resetPassword', {
      resetToken: await resetTokenOf(user),
      password: user.password,
    });
    const half = await byPassword(user);
    expect(half).toMatchObject({ scope: 'PRE_VERIFICATION_TOKEN' });
    expect(await statusOf(anonymous, 'POST', '/api/auth/token', { refreshToken: half.token })).toBe(
      401,
    );
    expect(await (await openSocket(half)).closed).toBe(1011);

    const full = new RestClient(
      user.url,
      (await half.post(checkPath('BACKUP_CODE', codes[0]))).token,
    );
    expect(await statusOf(half, 'POST', checkPath('BACKUP_CODE', codes[1]))).toBe(401);
    expect(await tenant.get(`/api/user/${user.user.id.id}/2fa`)).toEqual(['TOTP', 'BACKUP_CODE']);
    await tenant.delete(`/api/user/${user.user.id.id}/2fa`);
    expect(await statusOf(full, 'GET', '/api/auth/user')).toBe(401);
    expect(await byPassword(user)).toHaveProperty('refreshToken');
  });

  test('neither another session, an API key nor a borrowed login changes the factors', async () => {
    const user = await newUser(tenant);
    const other = await byPassword(user);
    const { value } = await user.post('/api/apiKey', {
      userId: user.user.id,
      description: 'Key',
      enabled: true,
    });
    const key = new KeyClient(user.url, value);
    const byKey = new RestClient(
      user.url,
      (await key.get(`/api/user/${user.user.id.id}/token`)).token,
    );
    await expect(enrol(byKey)).rejects.toThrow('403');
    const codes = await enrol(user);
    const borrowed = new RestClient(
      user.url,
      (await tenant.get(`/api/user/${user.user.id.id}/token`)).token,
    );
    const remove = (client) => send(client, 'DELETE', `${CONFIG}?providerType=TOTP`);
    for (const client of [key, borrowed]) expect((await remove(client)).status).toBe(403);
    expect(await statusOf(user, 'DELETE', `/api/user/${user.user.id.id}/2fa`)).toBe(400);
    expect(await remove(other)).toMatchObject({ status: 403, body: { needsCode: true } });

    await other.post(
      `/api/2fa/account/confirmation/check?providerType=BACKUP_CODE&verificationCode=${codes[0]}`,
    );
    await other.delete(`${CONFIG}?providerType=BACKUP_CODE`);
    await other.post(CONFIG, await other.post(`${CONFIG}/generate?providerType=BACKUP_CODE`));
    const change = { currentPassword: user.password, newPassword: 'a new password' };
    expect(await key.post('/api/auth/changePassword', change)).toMatchObject({
      scope: 'PRE_VERIFICATION_TOKEN',
    });
  });

  test('a code by mail works once', async () => {
    const providers = [{ providerType: 'EMAIL', verificationCodeLifetime: 120 }];
    await system.post('/api/2fa/settings', { ...TWO_FACTORS, providers });
    const user = await newUser(tenant);
    const lastCode = () =>
      /code is (\d{6})/.exec(inbox.findLast(({ to }) => to === user.email).text)[1];
    const factor = await user.post(`${CONFIG}/generate?providerType=EMAIL`);
    await user.post(`${CONFIG}/submit`, factor);
    const enrolment = `${CONFIG}?verificationCode=${lastCode()}`;
    expect(await statusOf(user, 'POST', enrolment, { ...factor, email: 'other@example.com' })).toBe(
      400,
    );
    await user.post(enrolment, factor);

    const half = await byPassword(user);
    expect((await half.get('/api/auth/2fa/providers'))[0].contact).toMatch(
      /^us\*+..@example\.com$/,
    );
    const ask = () => statusOf(half, 'POST', '/api/auth/2fa/verification/send?providerType=EMAIL');
    expect([await ask(), await ask()]).toEqual([200, 429]);
    await half.post(checkPath('EMAIL', lastCode()));
    expect(await statusOf(await byPassword(user), 'POST', checkPath('EMAIL', lastCode()))).toBe(
      400,
    );
  });

  test('a code by SMS goes to the number that was proved, and works once', async () => {
    const jsonValue = { type: 'TWILIO', accountSid: 'AC1', accountToken: 't', numberFrom: '+4711' };
    await system.post('/api/admin/settings', { key: 'sms', jsonValue });
    const smsVerificationMessageTemplate = '${code} for ${userEmail}';
    const providers = [
      { providerType: 'SMS', verificationCodeLifetime: 120, smsVerificationMessageTemplate },
    ];
    await system.post('/api/2fa/settings', { ...TWO_FACTORS, providers });
    const user = await newUser(tenant, { phone: '+47 123-45 678' });
    const lastCode = () => texts.at(-1).Body.slice(0, 6);
    const factor = await user.post(`${CONFIG}/generate?providerType=SMS`);
    await user.post(`${CONFIG}/submit`, factor);
    await user.post(`${CONFIG}?verificationCode=${lastCode()}`, factor);
    await tenant.post('/api/user', { ...user.user, version: null, phone: '+4787654321' });

    const half = await byPassword(user);
    expect((await half.get('/api/auth/2fa/providers'))[0].contact).toBe('+47******78');
    await half.post('/api/auth/2fa/verification/send?providerType=SMS');
    expect(texts.at(-1)).toMatchObject({
      To: '+4712345678',
      Body: `${lastCode()} for ${user.email}`,
    });
    expect(await half.post(checkPath('SMS', lastCode()))).toHaveProperty('refreshToken');
    expect(await statusOf(await byPassword(user), 'POST', checkPath('SMS', lastCode()))).toBe(400);
  });

  test('an enforced factor is set up in the login that it completes, and older sessions end', async () => {
    const user = await newUser(tenant);
    const enforcedUsersFilter = { type: 'TENANT_ADMINISTRATORS', tenantsIds: [tenant.tenantId] };
    await system.post('/api/2fa/settings', {
      ...TWO_FACTORS,
      enforceTwoFa: true,
      enforcedUsersFilter,
    });
    expect(
      await statusOf(anonymous, 'POST', '/api/auth/token', { refreshToken: user.refreshToken }),
    ).toBe(401);
    expect(claimsOf((await newUser(tenant)).token).scopes).toEqual(['MFA_CONFIGURATION_TOKEN']);

    const [owner, thief] = [await byPassword(user), await byPassword(user)];
    expect(await statusOf(owner, 'POST', '/api/auth/2fa/login')).toBe(400);
    await enrol(owner);
    expect(await statusOf(thief, 'POST', '/api/auth/2fa/login')).toBe(400);
    await expect(enrol(thief)).rejects.toThrow('403');
    const full = new RestClient(user.url, (await owner.post('/api/auth/2fa/login')).token);
    expect((await send(full, 'DELETE', `${CONFIG}?providerType=TOTP`)).text).toContain(
      'is required',
    );
  });

  test('the password policy holds for new passwords, and on demand for old ones', async () => {
    const user = await newUser(tenant);
    const passwordPolicy = {
      minimumLength: 10,
      minimumUppercaseLetters: 1,
      forceUserToResetPasswordIfNotValid: true,
    };
    await system.post('/api/admin/securitySettings', { passwordPolicy, passwordResetTokenTtl: 1 });
    expect(await anonymous.get('/api/noauth/userPasswordPolicy')).toMatchObject(passwordPolicy);
    expect((await logIn({ ...user, password: 'wrong' })).body).not.toHaveProperty('resetToken');
    const { errorCode, resetToken } = (await logIn(user)).body;
    expect(errorCode).toBe(45);
    const reset = (password) =>
      send(anonymous, 'POST', '/api/noauth/resetPassword', { resetToken, password });
    expect((await reset('short')).body.message).toBe(
      'A password must have at least 10 characters and at least 1 capital letter',
    );
    expect((await reset('Long enough')).status).toBe(200);
    expect((await logIn({ ...user, password: 'Long enough' })).status).toBe(200);
    const { ttlMs } = await tenant.get(`/api/user/${user.user.id.id}/passwordResetLinkInfo`);
    expect(ttlMs).toBeLessThanOrEqual(3_600_000);
  });

  test('too many wrong passwords lock an account, which is told by mail', async () => {
    const user = await newUser(tenant);
    const to = 'security@example.com';
    await system.post('/api/admin/securitySettings', {
      maxFailedLoginAttempts: 1,
      userLockoutNotificationEmail: to,
    });
    const statuses = [];
    for (const password of [
      'wrong',
      user.password,
      'wrong',
      user.password,
      'wrong',
      'wrong',
      user.password,
    ])
      statuses.push((await logIn({ ...user, password })).status);
    expect(statuses).toEqual([401, 200, 401, 200, 401, 401, 401]);
    await eventually(() => expect(inbox.find((mail) => mail.to === to).text).toContain(user.email));
    await tenant.post(`/api/user/${user.user.id.id}/userCredentialsEnabled`);
    expect((await logIn(user)).status).toBe(200);
  });

  test('tokens get the lifetimes and the issuer that are set, and no key can be', async () => {
    const settings = {
      ...(await system.get('/api/admin/jwtSettings')),
      tokenExpirationTime: 600,
      refreshTokenExpTime: 900,
      tokenIssuer: 'acme',
    };
    const { token, refreshToken } = await system.post('/api/admin/jwtSettings', settings);
    const lives = [token, refreshToken].map(claimsOf).map(({ iss, iat, exp }) => [iss, exp - iat]);
    expect(lives).toEqual([
      ['acme', 600],
      ['acme', 900],
    ]);
    for (const bad of [{ tokenSigningKey: 'a2V5' }, { tokenExpirationTime: 900 }])
      expect(
        await statusOf(system, 'POST', '/api/admin/jwtSettings', { ...settings, ...bad }),
      ).toBe(400);
  });
}
