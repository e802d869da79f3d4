import { KeyClient, newTenant, newUser, RestClient, sysadmin } from '../harness/index.js';
import { byPassword } from '../harness/second-factors.js';
import { openSocket } from '../harness/sockets.js';
import { ALL, anonymous, send } from './calls.js';

let tenant;
beforeAll(async () => {
  tenant = await newTenant();
});

const statusOf = async (client) => (await send(client, 'GET', '/api/auth/user')).status;
const refresh = ({ refreshToken }) => send(anonymous, 'POST', '/api/auth/token', { refreshToken });
const logIn = ({ email, password }) =>
  send(anonymous, 'POST', '/api/auth/login', { username: email, password });

test('logging out ends one session, with its refresh token', async () => {
  const user = await newUser(tenant);
  const other = await RestClient.login(user.url, user.email, user.password);
  await user.post('/api/auth/logout');
  expect([await statusOf(user), await statusOf(other)]).toEqual([401, 200]);
  expect((await refresh(user)).body.message).toBe('Token is outdated');
});

test('a new password ends every older session at once, for a read-only user too', async () => {
  const user = await newUser(tenant, { readOnly: true });
  const change = (currentPassword, newPassword) =>
    send(user, 'POST', '/api/auth/changePassword', { currentPassword, newPassword });
  expect((await change('wrong', 'new password')).status).toBe(400);
  expect((await change(user.password, user.password)).status).toBe(400);
  const { token } = (await change(user.password, 'new password')).body;
  expect([await statusOf(user), await statusOf(new RestClient(user.url, token))]).toEqual([
    401, 200,
  ]);
  expect((await logIn({ ...user, password: 'new password' })).status).toBe(200);
  const { readOnly, ...asOtherClientsSendIt } = user.user;
  expect((await tenant.post('/api/user', asOtherClientsSendIt)).readOnly).toBe(readOnly);
});

test('without mail, an administrator passes on a reset link, which works once', async () => {
  const user = await newUser(tenant);
  const link = new URL(
    (await tenant.get(`/api/user/${user.user.id.id}/passwordResetLinkInfo`)).value,
  );
  const body = { resetToken: link.searchParams.get('resetToken'), password: 'new password' };
  expect((await send(anonymous, 'GET', link.href)).status).toBe(303);
  await anonymous.post('/api/noauth/resetPassword', body);
  expect((await send(anonymous, 'POST', '/api/noauth/resetPassword', body)).status).toBe(400);
  expect((await send(anonymous, 'GET', link.href)).status).toBe(409);
  expect([await statusOf(user), (await logIn({ ...user, ...body })).status]).toEqual([401, 200]);
});

test('an API key is shown once, and works while it and its user are enabled', async () => {
  const user = await newUser(tenant);
  const userId = user.user.id;
  const key = await user.post('/api/apiKey', { userId, description: 'Script' });
  const script = new KeyClient(user.url, key.value);
  expect(await statusOf(script)).toBe(401);
  await send(user, 'PUT', `/api/apiKey/${key.id.id}/enabled/true`);
  expect(await statusOf(script)).toBe(200);
  for (const path of [`/api/apiKeys/${userId.id}`, '/api/audit/logs']) {
    expect((await send(tenant, 'GET', `${path}?${ALL}`)).text).not.toMatch(/tb_\w{20}|valueHash/);
  }
  const enable = (flag) =>
    tenant.post(`/api/user/${userId.id}/userCredentialsEnabled?userCredentialsEnabled=${flag}`);
  await enable(false);
  expect([await statusOf(script), await statusOf(user)]).toEqual([401, 401]);
  expect((await logIn(user)).body.message).toBe('User account is not active');
  await enable(true);
  expect([await statusOf(script), await statusOf(user)]).toEqual([200, 401]);
  await tenant.post('/api/apiKey', { ...key, enabled: true, expirationTime: 1 });
  expect((await send(script, 'GET', '/api/auth/user')).body.message).toBe('API key is expired');
});

test('a change made as another user is audited under both, after a refresh and a second hop too', async () => {
  const [admin, second, third] = await Promise.all([1, 2, 3].map(() => newUser(tenant)));
  const as = async (client, { user }) => {
    const { body } = await refresh(await client.get(`/api/user/${user.id.id}/token`));
    return new RestClient(tenant.url, body.token);
  };
  const asSecond = await as(admin, second);
  await asSecond.post('/api/asset', { name: 'By two' });
  await (await as(asSecond, third)).post('/api/asset', { name: 'By three' });
  await second.post('/api/asset', { name: 'Alone' });

  const added = async ({ user }) => {
    const path = `/api/audit/logs/user/${user.id.id}?${ALL}&actionTypes=ADDED`;
    const entries = (await tenant.get(path)).data;
    return entries.map((each) => [each.entityName, each.userName, each.impersonatorName]).sort();
  };
  const byTwo = ['By two', second.email, admin.email];
  expect(await added(admin)).toEqual([['By three', third.email, admin.email], byTwo]);
  expect(await added(second)).toEqual([['Alone', second.email, null], byTwo]);
});

test('a session as another user ends for good when its administrator is disabled', async () => {
  const [admin, user] = await Promise.all([newUser(tenant), newUser(tenant)]);
  const pair = await admin.get(`/api/user/${user.user.id.id}/token`);
  const asUser = new RestClient(tenant.url, pair.token);
  expect(await statusOf(asUser)).toBe(200);
  const path = `/api/user/${admin.user.id.id}/userCredentialsEnabled?userCredentialsEnabled=`;
  for (const isEnabled of [false, true]) {
    await tenant.post(path + isEnabled);
    expect([await statusOf(asUser), (await refresh(pair)).status]).toEqual([401, 401]);
  }
  expect(await statusOf(user)).toBe(200);
});

test("the system administrator's log has what it did as a tenant's user, and nothing else of the tenant", async () => {
  const user = await newUser(tenant);
  const { token } = await sysadmin.get(`/api/user/${user.user.id.id}/token`);
  const { id } = await new RestClient(tenant.url, token).post('/api/asset', { name: 'Helped' });
  await user.delete(`/api/asset/${id.id}`);
  const { data } = await sysadmin.get(`/api/audit/logs/entity/ASSET/${id.id}?${ALL}`);
  expect(data).toMatchObject([
    { actionType: 'ADDED', impersonatorName: 'sysadmin@thornbill.local' },
  ]);
});

test('an address has one user, in whichever case it is typed', async () => {
  const unique = crypto.randomUUID();
  const user = await newUser(tenant, { email: `Åsa.${unique}@Example.com` });
  const email = `åSA.${unique}@example.COM`;
  expect((await logIn({ ...user, email })).status).toBe(200);
  expect((await logIn({ ...user, email: email.replace('å', 'ø') })).status).toBe(401);

  const save = (fields) =>
    send(tenant, 'POST', '/api/user?sendActivationMail=false', {
      authority: 'TENANT_ADMIN',
      ...fields,
    });
  expect((await save({ email })).body.message).toContain('already present');
  expect((await save({ ...(await newUser(tenant)).user, email })).status).toBe(400);
  expect((await save({ ...user.user, email })).body.email).toBe(email);
});

test('a user sees its own sessions, which outlast a refresh, and ends one or all the others', async () => {
  const user = await newUser(tenant, { readOnly: true });
  const [second, third] = [await byPassword(user), await byPassword(user)];
  const refreshed = await anonymous.post('/api/auth/token', { refreshToken: second.refreshToken });
  const listed = async (client) => (await client.get(`/api/auth/sessions?${ALL}`)).data;
  expect(await listed(user)).toMatchObject(
    Array(3).fill({ clientAddress: '127.0.0.1', providerName: null }),
  );
  const { id } = (await listed(second)).find(({ isCurrent }) => isCurrent);
  expect((await send(tenant, 'DELETE', `/api/auth/session/${id}`)).status).toBe(404);

  const socket = await openSocket(second);
  await socket.ask({ type: 'NOTIFICATIONS_COUNT' });
  await user.delete(`/api/auth/session/${id}`);
  expect(await socket.closed).toBe(1008);
  for (const { refreshToken } of [second, refreshed])
    expect((await send(anonymous, 'POST', '/api/auth/token', { refreshToken })).status).toBe(401);
  expect(await listed(third)).toHaveLength(2);

  const kept = new RestClient(user.url, (await user.delete('/api/auth/sessions')).token);
  expect((await send(third, 'GET', '/api/auth/user')).status).toBe(401);
  expect(await listed(kept)).toMatchObject([{ isCurrent: true }]);
});

test('an API key is a bearer token too, and opens a WebSocket until it is disabled', async () => {
  const { user } = await newUser(tenant);
  const key = await tenant.post('/api/apiKey', {
    userId: user.id,
    description: 'Key',
    enabled: true,
  });
  const bearer = new RestClient(tenant.url, key.value);
  expect((await bearer.get('/api/auth/user')).id).toEqual(user.id);
  expect((await send(bearer, 'GET', `/api/auth/sessions?${ALL}`)).status).toBe(403);
  const sockets = [await openSocket(bearer), await openSocket({ url: tenant.url })];
  sockets[1].send({ authCmd: { cmdId: 0, apiKey: key.value } });
  for (const socket of sockets)
    expect(await socket.ask({ type: 'NOTIFICATIONS_COUNT' })).toMatchObject({ errorCode: 0 });
  await send(tenant, 'PUT', `/api/apiKey/${key.id.id}/enabled/false`);
  expect(await Promise.all(sockets.map(({ closed }) => closed))).toEqual([1008, 1008]);
});
