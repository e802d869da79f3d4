// Single sign-on, against a real provider.
import { once } from 'node:events';
import { createServer, request as forward } from 'node:http';
import { CLIENT, identityProvider } from '../harness/identity-provider.js';
import { choose, click, field, fill, fromMenu, role, row, save, sees, submit } from './browser.js';

const CALLBACK = '/login/oauth2/code/';
const verified = (email, claims = {}) => ({ email, email_verified: true, ...claims });
const sessionIn = (page) => page.evaluate(() => localStorage.getItem('thornbill.session'));

async function signIn(page, provider: string, account: string) {
  await click(page, `Sign in with ${provider}`, 'link');
  await role(page, 'textbox', 'Account').fill(account);
  await click(page, 'Continue');
}

/** Sends callbacks to the second core, and all else to the first. `tamper` may change a callback. */
async function balancerOf([first, second]) {
  const balancer = { served: [], tamper: (callback) => callback };
  const server = createServer((request, response) => {
    const isCallback = request.url.startsWith(CALLBACK);
    const core = isCallback ? second : first;
    const given = { url: new URL(request.url, core.url('http')), headers: request.headers };
    const { url, headers } = isCallback ? balancer.tamper(given) : given;
    const onward = forward(url, { method: request.method, headers }, (answer) => {
      balancer.served.push([url.pathname, core.environment.TB_SERVICE_ID]);
      answer.pipe(response.writeHead(answer.statusCode, answer.headers));
    });
    request.pipe(onward.on('error', () => response.destroy()));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const url = `http://127.0.0.1:${server.address().port}`;
  return Object.assign(balancer, { url, close: () => server.close().closeAllConnections() });
}

/** It adds a tb-core to the cluster. */
export function signOnAcrossCores(site) {
  describe('a sign-in whose callback reaches another tb-core', () => {
    let balancer, provider, tenant, clientId;

    beforeAll(async () => {
      await site.deployment.launch('tb-core').ready;
      balancer = await balancerOf(site.deployment.running('tb-core'));
      [provider, tenant] = await Promise.all([
        identityProvider(balancer.url + CALLBACK),
        site.newTenant(),
      ]);
      const client = await tenant.post('/api/oauth2/client', {
        ...CLIENT,
        title: 'Acme',
        issuerUri: provider.issuerUri,
        mapperConfig: {
          allowUserCreation: true,
          roleClaim: 'groups',
          roleRules: [
            { value: 'admins', authority: 'TENANT_ADMIN', role: 'FULL' },
            {
              value: 'shift',
              authority: 'CUSTOMER_USER',
              role: 'OPERATOR',
              customerNamePattern: '%{company}',
            },
          ],
        },
      });
      clientId = client.id.id;
    });
    afterAll(() => Promise.all([balancer?.close(), provider?.close()]));

    async function attempt(name, claims = {}, tamper = (callback) => callback) {
      provider.accounts[name] = verified(`${name}@example.com`, {
        groups: ['shift'],
        company: 'Cold Ltd',
        ...claims,
      });
      Object.assign(balancer, { tamper, served: [] });
      const options = { baseURL: balancer.url, origins: [provider.issuerUri] };
      const page = await site.open(undefined, `/login?provider=${clientId}`, options);
      await signIn(page, 'Acme', name);
      return page;
    }
    const userNamed = async (name) =>
      (await tenant.get(`/api/users?page=0&pageSize=9&textSearch=${name}@`)).data[0];
    async function isRefused(page, message) {
      await sees(role(page, 'alert'), message);
      expect(await sessionIn(page)).toBeNull();
    }

    test('lands a new user in the right tenant and role', async () => {
      const page = await attempt('ada');
      await sees(role(page, 'button', 'Account menu'), 'ada@example.com');
      await sees(role(page, 'button', 'Account menu'), 'Operator');
      expect(balancer.served.filter(([path]) => path.includes('/oauth2/'))).toEqual([
        [`/oauth2/authorization/${clientId}`, 'tb-core-0'],
        [CALLBACK, 'tb-core-1'],
        ['/api/noauth/oauth2/login', 'tb-core-0'],
      ]);
      const user = await userNamed('ada');
      expect(user).toMatchObject({
        tenantId: { id: tenant.tenantId },
        authority: 'CUSTOMER_USER',
        readOnly: true,
        mayOperate: true,
      });
      expect((await tenant.get(`/api/customer/${user.customerId.id}`)).title).toBe('Cold Ltd');
    });

    test.each([
      ['a wrong state', 'state', 'another', /not begun in this browser/],
      ['a foreign issuer', 'iss', 'https://other.example.com', /"iss"/],
    ])('is refused with %s', async (_, name, value, message) => {
      const page = await attempt(name, {}, (callback) => {
        callback.url.searchParams.set(name, value);
        return callback;
      });
      await isRefused(page, message);
      expect(await userNamed(name)).toBeUndefined();
    });

    test('is refused with a replayed code, even with the cookie that went with it', async () => {
      let used;
      const first = await attempt('bo', {}, (callback) => (used = callback));
      await role(first, 'button', 'Account menu').waitFor();
      await isRefused(await attempt('bo', {}, () => used), /invalid_grant/);
    });

    test("is refused with another account's address, until an administrator resets that user", async () => {
      await role(await attempt('fay'), 'button', 'Account menu').waitFor();
      const again = () => attempt('fay-again', { email: 'fay@example.com' });
      await isRefused(await again(), /another account of this provider/);
      const admin = await site.open(tenant, '/users');
      await click(admin, 'fay@example.com');
      await click(admin, 'Reset single sign-on');
      await submit(admin, /^Reset the single sign-on/, 'Reset');
      await sees(role(await again(), 'button', 'Account menu'), 'fay@example.com');
    });

    test('is refused with an unverified address', async () => {
      const page = await attempt('cy', { email: tenant.email, email_verified: false });
      await isRefused(page, `The provider has not verified the address ${tenant.email}`);
    });
  });
}

export function signOnSetup(site) {
  describe('a provider that is set up in the console', () => {
    let provider, restUrl;
    beforeAll(async () => {
      ({ restUrl } = site.deployment.endpoints);
      provider = await identityProvider(restUrl + CALLBACK);
    });
    afterAll(() => provider.close());

    const visit = (path, options = {}) =>
      site.open(undefined, path, { origins: [provider.issuerUri], ...options });
    async function add(admin, Title) {
      const page = await site.open(admin, '/sign-on');
      await click(page, 'Add provider');
      await submit(page, 'Add provider', 'Add provider', {
        Title,
        Issuer: provider.issuerUri,
        'Client ID': CLIENT.clientId,
        'Client secret': CLIENT.clientSecret,
      });
      expect(await role(page, 'group', 'Redirect address').innerText()).toBe(restUrl + CALLBACK);
      await click(page, 'Create an account at the first sign-in', 'switch');
      return page;
    }

    test("signs in by a tenant's link, is remembered, and can be required", async () => {
      const tenant = await site.newTenant();
      const page = await add(tenant, 'Acme');
      await fill(page, { 'Role claim': 'groups' });
      await click(page, 'Add rule');
      await fill(page, { Value: 'shift', Customer: 'Cold Ltd' });
      await save(page, '/api/oauth2/client');
      expect(await field(page, 'Client secret').inputValue()).toBe('');

      provider.accounts.di = verified('di@example.com', { groups: ['shift'] });
      const theirs = await visit(await role(page, 'group', 'Sign-in link').innerText());
      await signIn(theirs, 'Acme', 'di');
      await sees(role(theirs, 'button', 'Account menu'), 'Operator');
      await fromMenu(theirs, 'Account menu', 'Log out');
      await role(theirs, 'heading', 'Log in').waitFor();
      await theirs.goto('/devices?q=pump');
      await click(theirs, 'Sign in with Acme', 'link');
      await sees(theirs, 'Nothing matches “pump”');

      await choose(page, 'Required for', 'All users');
      await save(page, '/api/oauth2/client');
      const refused = await visit('/', { viewport: { width: 375, height: 700 } });
      await fill(refused, { Email: tenant.email, Password: tenant.password });
      await click(refused, 'Log in');
      await sees(refused, 'You must sign in with Acme');
      provider.accounts.boss = verified(tenant.email, { groups: ['guests'] });
      await signIn(refused, 'Acme', 'boss');
      await sees(refused, 'Your account has no role here');
    });

    test("shows on the host's login page if it is the system's, until its domain is deleted", async () => {
      const page = await add(site.system, 'Company');
      await sees(page, 'Shown on this host’s login page');
      await save(page, '/api/oauth2/client');
      provider.accounts.ed = verified('ed@orchard.example.com');
      const theirs = await visit('/');
      await signIn(theirs, 'Company', 'ed');
      await sees(role(theirs, 'button', 'Account menu'), 'Operator');

      const tenant = await site.newTenant();
      await tenant.post('/api/oauth2/client', {
        ...CLIENT,
        title: 'Branch',
        issuerUri: provider.issuerUri,
      });
      const { host } = new URL(restUrl);
      await page.goto('/sign-on/domains');
      await click(page, host);
      await submit(page, 'Edit domain', 'Save', async (dialog) => {
        await field(dialog, 'Providers').click();
        await click(page, /^Branch · Tenant tenant-/, 'option');
        await field(dialog, 'Host').click();
      });
      const buttons = async () =>
        (await site.system.post('/api/noauth/oauth2Clients')).map(({ name }) => name).sort();
      expect(await buttons()).toEqual(['Branch', 'Company']);
      await fromMenu(row(page, host), 'Actions', 'Delete');
      await submit(page, `Delete ${host}?`, 'Delete');
      expect(await buttons()).toEqual([]);
    });
  });
}
