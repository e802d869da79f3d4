import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { CLIENT, identityProvider, signOn, Visitor } from '../harness/identity-provider.js';
import {
  newCustomerUser,
  newTenant,
  newUser,
  platform,
  RestClient,
  sysadmin,
} from '../harness/index.js';
import { anonymous, send } from './calls.js';

const CALLBACK = `${platform.restUrl}/login/oauth2/code/`;
const CREATES = { allowUserCreation: true };

let provider, tenant;

beforeAll(async () => {
  [provider, tenant] = await Promise.all([identityProvider(CALLBACK), newTenant()]);
});
afterEach(() => (provider.rewrite = (_, body) => body));
afterAll(() => provider.close());

const draftOf = (fields) => ({ ...CLIENT, issuerUri: provider.issuerUri, ...fields });
const newClient = (admin, fields = {}) => admin.post('/api/oauth2/client', draftOf(fields));
const startOf = (client) => `${platform.restUrl}/oauth2/authorization/${client.id.id}`;
const signIn = (client, account) => signOn(platform.restUrl, client.id.id, account);
const userOf = ({ token, message }) =>
  token
    ? new RestClient(platform.restUrl, token).get('/api/auth/user')
    : Promise.reject(new Error(message));
const refusal = (pattern) => ({ status: 401, message: expect.stringMatching(pattern) });

function newAccount(claims = {}) {
  const name = randomUUID();
  provider.accounts[name] = { email: `${name}@example.com`, email_verified: true, ...claims };
  return name;
}

test("an issuer and a client's id and secret suffice, and no URL holds a token", async () => {
  const client = await newClient(tenant);
  expect(client).toMatchObject({ clientSecret: null, redirectPath: '/login/oauth2/code/' });
  const invited = await tenant.post('/api/user?sendActivationMail=false', {
    email: `Invited-${randomUUID()}@example.com`,
    authority: 'TENANT_ADMIN',
  });
  const visitor = new Visitor();
  const account = newAccount({ email: invited.email.toLowerCase() });
  const tokens = await visitor.finish(await visitor.authorize(startOf(client), account));
  expect((await userOf(tokens)).id).toEqual(invited.id);
  expect([...new URL(visitor.visited[1]).searchParams.keys()]).toEqual(
    expect.arrayContaining(['state', 'nonce', 'code_challenge']),
  );
  expect(visitor.visited.filter((url) => url.includes('eyJ'))).toEqual([]);
  const { data } = await new RestClient(tenant.url, tokens.token).get(
    '/api/auth/sessions?pageSize=9&page=0',
  );
  expect(data).toMatchObject([{ providerName: client.title }]);
  expect((await tenant.get(`/api/user/${invited.id.id}`)).additionalInfo.userActivated).toBe(true);

  expect(await signIn(client, newAccount())).toMatchObject(refusal(/has no account/));
  expect(await signIn(client, 'nobody')).toMatchObject(refusal(/access_denied, No such account/));
});

test('an issuer is found by its discovery document, and with a last slash', async () => {
  provider.rewrite = (_, body) => ({ ...body, issuer: `${provider.issuerUri}/realm/` });
  await expect(newClient(tenant)).rejects.toThrow('issuer does not match');
  provider.rewrite = (_, body) => body;
  for (const end of ['/', '/.well-known/openid-configuration'])
    await newClient(tenant, { issuerUri: provider.issuerUri + end });
});

test("a late answer in one tab leaves another tab's sign-in under way", async () => {
  const client = await newClient(tenant, { mapperConfig: CREATES });
  const [visitor, account] = [new Visitor(), newAccount()];
  const older = await visitor.authorize(startOf(client), account);
  const newer = await visitor.authorize(startOf(client), account);
  expect((await visitor.finish(older)).status).toBe(401);
  expect((await visitor.finish(newer)).status).toBe(200);
});

describe('a provider is refused', () => {
  let client;
  beforeAll(async () => {
    client = await newClient(tenant, { mapperConfig: CREATES });
  });

  async function tampered(change, of = client) {
    const visitor = new Visitor();
    const callback = await visitor.authorize(startOf(of), newAccount());
    await change(callback, visitor);
    return visitor.finish(callback);
  }

  test('with a wrong state, or in another browser', async () => {
    for (const change of [
      (url) => url.searchParams.set('state', 'x'),
      (_, { cookies }) => cookies.clear(),
    ])
      expect(await tampered(change)).toMatchObject(refusal(/not begun in this browser/));
  });

  test('with a code that was used, or was given to another sign-in', async () => {
    const replay = async (callback, visitor) => {
      const cookies = new Map(visitor.cookies);
      expect((await visitor.finish(callback)).status).toBe(200);
      visitor.cookies = cookies;
    };
    expect(await tampered(replay)).toMatchObject(refusal(/invalid_grant/));
    const stolen = await new Visitor().authorize(startOf(client), newAccount());
    const inject = (url) => url.searchParams.set('code', stolen.searchParams.get('code'));
    expect(await tampered(inject)).toMatchObject(refusal(/invalid_grant/));
  });

  test('when its outcome is collected twice', async () => {
    const visitor = new Visitor();
    const { next } = await visitor.request(await visitor.authorize(startOf(client), newAccount()));
    const cookies = new Map(visitor.cookies);
    expect((await visitor.finish(next)).status).toBe(200);
    visitor.cookies = cookies;
    expect(await visitor.finish(next)).toMatchObject(refusal(/already been used/));
  });

  test('when its answer names a foreign issuer, or none', async () => {
    const foreign = (url) => url.searchParams.set('iss', 'https://other.example.com');
    expect(await tampered(foreign)).toMatchObject(refusal(/"iss"/));
    expect(await tampered((url) => url.searchParams.delete('iss'))).toMatchObject(
      refusal(/no issuer/),
    );
    const plain = await newClient(tenant, {
      ...provider.endpoints,
      issuerUri: null,
      mapperConfig: CREATES,
    });
    expect(await tampered(foreign, plain)).toMatchObject(refusal(/another issuer/));
  });

  test.each([
    ['iss', 'https://other.example.com', /"iss"/],
    ['nonce', 'other', /"nonce"/],
    ['sub', 'other', /signature/],
  ])('when the %s of its ID token was changed', async (claim, value, cause) => {
    const plain = await newClient(tenant, {
      ...provider.endpoints,
      issuerUri: null,
      mapperConfig: CREATES,
    });
    provider.rewrite = (path, body) => {
      if (path !== '/token') return body;
      const [head, claims, signature] = body.id_token.split('.');
      const changed = {
        ...JSON.parse(Buffer.from(claims, 'base64url').toString()),
        [claim]: value,
      };
      const middle = Buffer.from(JSON.stringify(changed)).toString('base64url');
      return { ...body, id_token: [head, middle, signature].join('.') };
    };
    for (const each of [client, plain])
      expect(await signIn(each, newAccount())).toMatchObject(refusal(cause));
  });

  test("when its answer comes to another client's address", async () => {
    const plain = await newClient(tenant, {
      ...provider.endpoints,
      issuerUri: null,
      mapperConfig: CREATES,
    });
    expect(plain.redirectPath).toBe(`/login/oauth2/code/${plain.id.id}`);
    const mixUp = (url) => (url.pathname = '/login/oauth2/code/');
    expect(await tampered(mixUp, plain)).toMatchObject(refusal(/another provider's address/));
    expect((await tampered(() => {}, plain)).status).toBe(200);
  });

  test('for an address that it has not verified', async () => {
    for (const email_verified of [false, undefined]) {
      for (const claims of [{ email_verified }, { email_verified, email: tenant.email }])
        expect(await signIn(client, newAccount(claims))).toMatchObject(refusal(/not verified/));
    }
  });

  test('for a user outside its tenant', async () => {
    for (const email of [(await newTenant()).email, 'sysadmin@thornbill.local'])
      expect(await signIn(client, newAccount({ email }))).toMatchObject({ status: 401 });
  });

  test('at an address that the outbound guard refuses', async () => {
    const reply = await send(
      tenant,
      'POST',
      '/api/oauth2/client',
      draftOf({ issuerUri: provider.issuerUri.replace('localhost', '127.0.0.1') }),
    );
    expect(reply).toMatchObject({
      status: 400,
      text: expect.stringContaining('THORNBILL_OUTBOUND_ALLOW'),
    });
  });
});

test('a claim decides the role at each sign-in, and a user stays the same under a new address', async () => {
  const client = await newClient(tenant, {
    mapperConfig: {
      ...CREATES,
      basic: { customerNamePattern: '%{company}' },
      roleClaim: 'realm_access.roles',
      roleRules: [
        { value: 'admin', authority: 'TENANT_ADMIN', role: 'FULL' },
        { value: 'shift', authority: 'CUSTOMER_USER', role: 'OPERATOR' },
      ],
    },
  });
  const account = newAccount({ given_name: 'Ada', company: 'Cold Ltd' });
  const as = (roles, claims = {}) => {
    Object.assign(provider.accounts[account], { realm_access: { roles } }, claims);
    return signIn(client, account);
  };
  const first = await as(['shift', 'admin']);
  const admin = await userOf(first);
  expect(admin).toMatchObject({
    firstName: 'Ada',
    authority: 'TENANT_ADMIN',
    readOnly: false,
    tenantId: { id: tenant.tenantId },
  });
  const operator = await userOf(await as(['shift'], { email: `new-${admin.email}` }));
  expect(operator).toMatchObject({ id: admin.id, authority: 'CUSTOMER_USER', mayOperate: true });
  expect((await tenant.get(`/api/customer/${operator.customerId.id}`)).title).toBe('Cold Ltd');
  await expect(userOf(first)).rejects.toThrow('401');
  expect(await as(['guest'])).toMatchObject(refusal(/no role/));
});

test("where a claim decides the role, a customer's user cannot take another's address", async () => {
  const own = await newTenant();
  const member = await newCustomerUser(own);
  const renames = async (by) => {
    const draft = { ...member.user, version: null, email: `${randomUUID()}@example.com` };
    return (await send(by, 'POST', '/api/user', draft)).status;
  };
  expect(await renames(member)).toBe(200);
  const roleRules = [{ value: 'admin', authority: 'TENANT_ADMIN', role: 'FULL' }];
  await newClient(own, { mapperConfig: { roleClaim: 'groups', roleRules } });
  expect([await renames(member), await renames(own)]).toEqual([400, 200]);
});

test("a newcomer with a leaver's address gets that user only after an administrator's reset", async () => {
  const client = await newClient(tenant, { mapperConfig: CREATES });
  const leaver = newAccount();
  const session = await signIn(client, leaver);
  const { id, email } = await userOf(session);
  const newcomer = newAccount({ email });
  expect(await signIn(client, newcomer)).toMatchObject(refusal(/another account of this provider/));
  expect((await userOf(await signIn(client, leaver))).id).toEqual(id);

  const path = `/api/user/${id.id}/signOn`;
  expect(await tenant.get(path)).toEqual({ isLinked: true, hasUnconfirmedAddress: false });
  await tenant.delete(path);
  await expect(userOf(session)).rejects.toThrow('401');
  expect((await userOf(await signIn(client, newcomer))).id).toEqual(id);
  expect(await signIn(client, leaver)).toMatchObject(refusal(/another account of this provider/));
});

test("an address that a customer's user gave itself links nobody, until an administrator confirms it", async () => {
  const own = await newTenant();
  const member = await newCustomerUser(own);
  const boss = newAccount({ groups: ['admin'] });
  await member.post('/api/user', {
    ...member.user,
    version: null,
    email: provider.accounts[boss].email,
  });
  const roleRules = [{ value: 'admin', authority: 'TENANT_ADMIN', role: 'FULL' }];
  const client = await newClient(own, { mapperConfig: { roleClaim: 'groups', roleRules } });
  const path = `/api/user/${member.user.id.id}`;
  expect(await signIn(client, boss)).toMatchObject(refusal(/has not confirmed/));
  expect((await own.get(path)).authority).toBe('CUSTOMER_USER');
  expect((await send(member, 'DELETE', `${path}/signOn`)).status).toBe(403);

  await own.delete(`${path}/signOn`);
  expect((await userOf(await signIn(client, boss))).id).toEqual(member.user.id);
});

test("GitHub's user has the primary address of its list, if that is verified", async () => {
  const email = `${randomUUID()}@example.com`;
  const primary = { email, primary: true, verified: false };
  const answers = {
    '/token': { error: 'incorrect_client_credentials' },
    '/user': { id: 583231, login: 'ada', name: 'Ada King', email: tenant.email },
    '/user/emails': [{ email: tenant.email, primary: false, verified: true }, primary],
  };
  const github = createServer(({ url, headers }, response) => {
    const { pathname, searchParams: query } = new URL(url, 'http://localhost');
    const location = `${query.get('redirect_uri')}?code=c&state=${query.get('state')}`;
    if (pathname === '/authorize') return response.writeHead(302, { location }).end();
    const isKnown = pathname === '/token' || headers.authorization === 'Bearer gho_a';
    return response
      .writeHead(isKnown && headers['user-agent'] ? 200 : 403, {
        'content-type': 'application/json',
      })
      .end(JSON.stringify(answers[pathname]));
  }).listen(0, '127.0.0.1');
  await once(github, 'listening');
  try {
    const origin = `http://localhost:${github.address().port}`;
    const client = await newClient(tenant, {
      issuerUri: null,
      authorizationUri: `${origin}/authorize`,
      accessTokenUri: `${origin}/token`,
      userInfoUri: `${origin}/user`,
      scope: ['read:user', 'user:email'],
      mapperConfig: { ...CREATES, type: 'GITHUB', basic: { firstNameAttributeKey: 'name' } },
    });
    expect(await signIn(client, 'ada')).toMatchObject(refusal(/incorrect_client_credentials/));
    answers['/token'] = { access_token: 'gho_a', token_type: 'bearer', scope: 'read:user' };
    expect(await signIn(client, 'ada')).toMatchObject(refusal(/not verified/));
    primary.verified = true;
    expect(await userOf(await signIn(client, 'ada'))).toMatchObject({
      email,
      firstName: 'Ada King',
    });
  } finally {
    github.close().closeAllConnections();
  }
});

test("the system's provider, stored as ThingsBoard does, sorts users into tenants while its domain is on", async () => {
  const client = await newClient(sysadmin, {
    ...provider.endpoints,
    issuerUri: undefined,
    title: 'Company',
    loginButtonLabel: 'Company login',
    userNameAttributeName: 'email',
    clientAuthenticationMethod: 'BASIC',
    mapperConfig: {
      ...CREATES,
      activateUser: true,
      type: 'BASIC',
      basic: { emailAttributeKey: 'email', tenantNameStrategy: 'DOMAIN' },
    },
  });
  const name = new URL(platform.restUrl).host;
  const domain = await sysadmin.post(`/api/domain?oauth2ClientIds=${client.id.id}`, {
    name,
    oauth2Enabled: true,
  });
  expect(await anonymous.post('/api/noauth/oauth2Clients')).toEqual([
    { name: 'Company login', icon: null, url: `/oauth2/authorization/${client.id.id}` },
  ]);
  const title = `${randomUUID()}.example.com`;
  const accounts = ['a', 'b', 'c'].map((local) => newAccount({ email: `${local}@${title}` }));
  const users = await Promise.all(accounts.map(async (each) => userOf(await signIn(client, each))));
  const [tenantId, ...others] = new Set(users.map((user) => user.tenantId.id));
  expect([(await sysadmin.get(`/api/tenant/${tenantId}`)).title, others]).toEqual([title, []]);

  await sysadmin.post('/api/domain', { ...domain, oauth2Enabled: false });
  expect(await anonymous.post('/api/noauth/oauth2Clients')).toEqual([]);
  expect(await signIn(client, accounts[0])).toMatchObject(refusal(/switched off/));
  await sysadmin.delete(`/api/domain/${domain.id.id}`);
});

test('a plain OAuth 2.0 provider that says nothing of addresses is believed for the trusted domains', async () => {
  const client = await newClient(tenant, {
    ...provider.endpoints,
    issuerUri: null,
    jwkSetUri: null,
    mapperConfig: { ...CREATES, newUserRole: 'VIEWER', trustedEmailDomains: ['Example.com'] },
  });
  provider.rewrite = (_, { sub, ...body }) => ({
    ...body,
    id: sub,
    id_token: undefined,
    email_verified: undefined,
  });
  expect(await userOf(await signIn(client, newAccount()))).toMatchObject({ readOnly: true });
  const outsider = newAccount({ email: 'a@example.org' });
  expect(await signIn(client, outsider)).toMatchObject(refusal(/not verified/));
});

test('a tenant can require its provider once that has worked, and passwords then open nothing', async () => {
  const own = await newTenant();
  const [member, client, other] = await Promise.all([
    newUser(own),
    newClient(own),
    newClient(sysadmin),
  ]);
  const require = () =>
    send(own, 'POST', '/api/oauth2/client', { ...client, requiredFor: 'ALL_USERS' });
  expect((await require()).text).toContain('Sign in with this provider once');
  const account = newAccount({ email: member.email });
  const { refreshToken } = await signIn(client, account);
  const asOther = `/api/user/${(await own.get('/api/auth/user')).id.id}/token`;
  const borrowed = await member.get(asOther);
  expect((await require()).status).toBe(200);

  const logIn = () =>
    send(anonymous, 'POST', '/api/auth/login', {
      username: member.email,
      password: member.password,
    });
  const refresh = (token) => send(anonymous, 'POST', '/api/auth/token', { refreshToken: token });
  expect(await logIn()).toMatchObject({
    status: 401,
    body: { providers: [{ url: `/oauth2/authorization/${client.id.id}` }] },
  });
  expect(await signIn(other, account)).toMatchObject(refusal(/must sign in with/));
  for (const each of [member, borrowed])
    expect((await refresh(each.refreshToken)).status).toBe(401);
  const change = { currentPassword: member.password, newPassword: 'a new password' };
  for (const call of [
    ['GET', asOther],
    ['DELETE', '/api/auth/sessions'],
    ['POST', '/api/auth/changePassword', change],
  ])
    expect((await send(member, ...call)).body).toMatchObject(refusal(/must sign in with/));
  expect((await refresh(refreshToken)).status).toBe(200);
  expect((await signIn(client, account)).status).toBe(200);

  await own.delete(`/api/oauth2/client/${client.id.id}`);
  expect([(await logIn()).status, (await refresh(refreshToken)).status]).toEqual([200, 401]);
});

test("a client's secret is not sent to another provider, and is in no audit entry", async () => {
  const client = await newClient(tenant);
  const moved = { ...client, ...provider.endpoints, issuerUri: null };
  expect((await send(tenant, 'POST', '/api/oauth2/client', moved)).text).toContain(
    'needs the secret',
  );
  const log = JSON.stringify(await tenant.get('/api/audit/logs?pageSize=1000&page=0'));
  expect(log).toContain(client.id.id);
  expect(log).not.toContain(CLIENT.clientSecret);
});
