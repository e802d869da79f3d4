import { newTenant, platform, RestClient } from '../harness/index.js';
import { anonymous, send } from './calls.js';

const claimsOf = (token) => JSON.parse(Buffer.from(token.split('.')[1], 'base64url').toString());
const logIn = (username, password) =>
  send(anonymous, 'POST', '/api/auth/login', { username, password });
const whoIs = (token) => send(new RestClient(platform.restUrl, token), 'GET', '/api/auth/user');

test('a login gives the claims that clients read, and works in either header', async () => {
  const tenant = await newTenant();
  const { token } = (await logIn(tenant.email, tenant.password)).body;
  const claims = claimsOf(token);
  expect(claims).toMatchObject({
    sub: tenant.email,
    scopes: ['TENANT_ADMIN'],
    tenantId: tenant.tenantId,
    isPublic: false,
  });
  expect(claims.exp - claims.iat).toBe(9000);
  expect((await whoIs(token)).body).toMatchObject({ email: tenant.email, name: tenant.email });
  const response = await fetch(`${platform.restUrl}/api/auth/user`, {
    headers: { authorization: `Bearer ${token}` },
  });
  expect(response.status).toBe(200);
});

test('a wrong password and an unknown user look the same', async () => {
  const tenant = await newTenant();
  for (const username of [tenant.email, tenant.email.toUpperCase(), 'nobody@example.com']) {
    const password = username === 'nobody@example.com' ? tenant.password : 'wrong';
    expect((await logIn(username, password)).body).toEqual({
      status: 401,
      errorCode: 10,
      message: 'Invalid username or password',
      timestamp: expect.any(Number),
    });
  }
});

test('repeated failures are refused, for that user alone', async () => {
  const [guessed, other] = [await newTenant(), await newTenant()];
  for (let attempt = 0; attempt < 10; attempt++) await logIn(guessed.email, 'wrong');
  expect((await logIn(guessed.email, guessed.password)).body).toMatchObject({
    status: 429,
    errorCode: 33,
  });
  expect((await logIn(other.email, other.password)).status).toBe(200);
});

test('each kind of token serves only its purpose, and a forged one none', async () => {
  const { email, password } = await newTenant();
  const tokens = (await logIn(email, password)).body;
  const refresh = (refreshToken) => send(anonymous, 'POST', '/api/auth/token', { refreshToken });
  const renewed = (await refresh(tokens.refreshToken)).body;
  expect((await whoIs(renewed.token)).status).toBe(200);
  expect((await refresh(tokens.token)).status).toBe(401);
  expect((await whoIs(tokens.refreshToken)).status).toBe(401);

  const encode = (json) => Buffer.from(JSON.stringify(json)).toString('base64url');
  const [header, payload, signature] = tokens.token.split('.');
  const raised = encode({ ...claimsOf(tokens.token), scopes: ['SYS_ADMIN'] });
  expect((await whoIs(`${header}.${raised}.${signature}`)).body).toMatchObject({
    status: 401,
    errorCode: 11,
  });
  expect((await whoIs(`${encode({ alg: 'none' })}.${payload}.`)).status).toBe(401);
  expect((await whoIs('garbage')).body).toMatchObject({ status: 401, errorCode: 10 });
});

test('a user is activated once, and its tokens end with it', async () => {
  const tenant = await newTenant();
  const email = `second-${tenant.email}`;
  const { id } = await tenant.post('/api/user', { email, authority: 'TENANT_ADMIN' });
  const { text: link } = await tenant.request('GET', `/api/user/${id.id}/activationLink`);
  expect((await tenant.get(`/api/user/${id.id}/activationLinkInfo`)).value).toBe(link);
  const activateToken = new URL(link).searchParams.get('activateToken');
  const activate = (password) =>
    send(anonymous, 'POST', '/api/noauth/activate', { activateToken, password });

  expect((await logIn(email, 'long enough')).status).toBe(401);
  expect((await activate('short')).status).toBe(400);
  const { token, refreshToken } = (await activate('long enough')).body;
  expect((await activate('another one')).status).toBe(400);
  expect((await send(tenant, 'GET', `/api/user/${id.id}/activationLink`)).status).toBe(400);
  expect((await tenant.get(`/api/user/${id.id}`)).additionalInfo.userActivated).toBe(true);

  await tenant.delete(`/api/user/${id.id}`);
  expect((await whoIs(token)).status).toBe(401);
  expect((await send(anonymous, 'POST', '/api/auth/token', { refreshToken })).status).toBe(401);
});

test('a tenant administrator can neither rise nor leave the tenant without one', async () => {
  const [tenant, other] = [await newTenant(), await newTenant()];
  const self = await tenant.get('/api/auth/user');
  const save = (user) => send(tenant, 'POST', '/api/user', user);
  expect((await save({ ...self, authority: 'SYS_ADMIN', tenantId: null })).status).toBe(403);
  expect((await save({ email: 'root@example.com', authority: 'SYS_ADMIN' })).status).toBe(403);
  const planted = await save({
    email: `x${tenant.email}`,
    authority: 'TENANT_ADMIN',
    tenantId: { id: other.tenantId },
  });
  expect(planted.body.tenantId.id).toBe(tenant.tenantId);
  expect((await save({ email: other.email, authority: 'TENANT_ADMIN' })).body.message).toMatch(
    /already present/,
  );
  await tenant.delete(`/api/user/${planted.body.id.id}`);
  expect((await send(tenant, 'DELETE', `/api/user/${self.id.id}`)).status).toBe(400);
});
