// What every page relies on: its size, its link, the session and the socket.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { upload } from '../harness/rule-chains.js';
import { KeyClient, newUser } from '../harness/users.js';
import { expiringIn } from '../process/expiring-token.js';
import {
  choose,
  click,
  fill,
  fromMenu,
  giveFile,
  logIn,
  role,
  row,
  save,
  sees,
  soon,
  submit,
  useConsole,
} from './browser.js';

const SCRIPT_BUDGET_BYTES = 300_000;

const site = useConsole('embedded');

test('the login and the home page together need under 300 KB of gzipped script', async () => {
  const tenant = await site.newTenant();
  const page = await site.open();
  await logIn(page, tenant.email, tenant.password);
  await sees(page, 'Connect your first device');
  await page.waitForLoadState('networkidle');
  const urls = await page.evaluate(() =>
    performance.getEntriesByType('resource').map(({ name }) => name),
  );
  const scripts = [...new Set(urls)]
    .filter((url) => url.endsWith('.js'))
    .map((url) => new URL(url).pathname);
  expect(scripts.join()).toContain('start-page');
  expect(scripts.join()).not.toMatch(/plot|editor|dashboard-page/);
  const bytes = scripts.reduce(
    (sum, path) => sum + readFileSync(`dist/web-ui/public${path}.gz`).length,
    0,
  );
  process.stdout.write(`The first page's scripts: ${bytes} bytes\n`);
  expect(bytes).toBeLessThan(SCRIPT_BUDGET_BYTES);
});

test('each page opens by its link, fits a phone, and makes no call that fails', async () => {
  const tenant = await site.newTenant();
  const device = await tenant.newDevice();
  await upload(site.deployment.endpoints.httpUrl, device, { temperature: 21 });
  const made = async (path, body) => (await tenant.post(path, body)).id.id;
  const [root] = (await tenant.get('/api/ruleChains?page=0&pageSize=1')).data;
  const tenantProfile = await site.system.get('/api/tenantProfileInfo/default');
  const visits = [
    [
      tenant,
      [
        '/',
        '/alarms',
        '/dashboards',
        '/devices',
        '/devices/import',
        '/assets',
        '/assets/import',
        '/entity-views',
        '/device-profiles',
        '/ota-packages',
        '/rule-chains',
        '/notifications',
        '/inbox',
        '/dead-letters',
        '/customers',
        '/users',
        '/sign-on',
        '/audit-log',
        '/images',
        '/resources',
        '/account',
      ],
      `/devices/${device.id}`,
      `/assets/${await made('/api/asset', { name: 'Site' })}`,
      `/entity-views/${await made('/api/entityView', { name: 'Part', type: 'Gauge', entityId: device.entity.id })}`,
      `/customers/${await made('/api/customer', { title: 'Buyer' })}`,
      `/dashboards/${await made('/api/dashboard', { title: 'Empty' })}`,
      `/device-profiles/${device.entity.deviceProfileId.id}`,
      `/rule-chains/${root.id.id}`,
    ],
    [
      site.system,
      ['/tenants', '/tenant-profiles', '/cluster', '/queues', '/settings', '/audit-log'],
      ['/security', '/sign-on', '/notifications', '/dead-letters', '/images', '/resources'],
      `/tenants/${tenant.tenantId}`,
      `/tenant-profiles/${tenantProfile.id.id}`,
    ],
  ];
  for (const [user, ...paths] of visits) {
    const page = await site.open(user, '/account', { viewport: { width: 375, height: 700 } });
    const failures = [];
    page.on('response', (response) => response.status() >= 400 && failures.push(response.url()));
    const check = async () => {
      await page.locator('h1').waitFor();
      await page.waitForFunction(() => !document.querySelector('.loading'));
      const seen = await page.evaluate(() => [
        document.documentElement.scrollWidth,
        document.querySelector('main [role=alert]')?.textContent,
      ]);
      expect([page.url(), ...seen, failures]).toEqual([page.url(), 375, undefined, []]);
    };
    for (const path of paths.flat()) {
      // Every link gives the same document, so it need not be loaded each time.
      expect(await (await page.request.get(path)).text()).toContain('<div id="root">');
      await page.evaluate((to) => history.pushState(null, '', to), path);
      await check();
      for (const tab of (await role(page, 'navigation', 'Sections').getByRole('link').all()).slice(
        1,
      )) {
        await tab.press('Enter');
        await check();
      }
    }
  }
});

test('a link outlasts the login, a refused token is renewed, and a failed list can be tried again', async () => {
  const user = await newUser(await site.newTenant());
  const page = await site.open(undefined, '/customers');
  await logIn(page, user.email, user.password);
  await sees(page, 'No customers yet');
  await fromMenu(page, 'Account menu', 'Dark');
  await page.reload();
  await page.locator('html[data-mantine-color-scheme=dark]').waitFor();

  const renewed = await site.open(
    { token: `${user.token}x`, refreshToken: user.refreshToken },
    '/devices',
  );
  await sees(renewed, 'No devices yet');
  await renewed.route(
    '/api/customers?*',
    (route) => route.fulfill({ status: 500, json: { message: 'Out of order' } }),
    { times: 1 },
  );
  await click(renewed, 'Customers', 'link');
  await sees(renewed, 'Out of order');
  await click(renewed, 'Try again');
  await sees(renewed, 'No customers yet');
  await fromMenu(renewed, 'Account menu', 'Log out');
  await role(renewed, 'heading', 'Log in').waitFor();
});

test('the system administrator makes a tenant, whose user activates, resets a password and makes an API key', async () => {
  const page = await site.open(site.system, '/tenant-profiles');
  await click(page, 'Add profile');
  await submit(page, 'Add profile', 'Add profile', { Name: 'Small' });
  await click(page, 'Quotas', 'link');
  await fill(page, { Devices: '5' });
  await click(role(page, 'navigation', 'Sections'), 'Queues', 'link');
  await click(page, /^Each tenant has its own queues/, 'switch');
  await save(page, '/api/tenantProfile');

  await click(page, 'Tenants', 'link');
  await click(page, 'Add tenant');
  await submit(page, 'Add tenant', 'Add tenant', async (dialog) => {
    await fill(dialog, { Title: 'Orchard' });
    await choose(dialog, 'Profile', 'Small');
  });
  const email = 'orchard@example.com';
  await click(page, 'Add user');
  await submit(page, 'Add user', 'Add user', { Email: email });
  const follow = async (title, password, button) => {
    const link = await role(page, 'group', title).innerText();
    await submit(page, title, 'Done');
    const theirs = await site.open(undefined, link);
    await fill(theirs, { 'New password': password, 'Repeat it': password });
    await click(theirs, button);
    return theirs;
  };
  await sees(
    await follow('Activation link', 'first secret', 'Activate'),
    'Connect your first device',
  );
  await click(page, email);
  await click(page, 'Password reset link');
  const theirs = await follow('Password reset link', 'second secret', 'Set password');
  await logIn(theirs, email, 'second secret');

  await fromMenu(theirs, 'Account menu', 'API keys');
  await click(theirs, 'Add API key');
  await submit(theirs, 'Add API key', 'Add API key', { Description: 'Reports' });
  const script = new KeyClient(site.system.url, await role(theirs, 'group', 'Key').innerText());
  expect((await script.get('/api/usage')).maxDevices).toBe(5);
});

test('a tenant profile names what it sets in vain, and keeps it through an edit', async () => {
  const configuration = {
    type: 'DEFAULT',
    maxDevices: 5,
    maxEdges: 3,
    maxResourceSize: 0,
    smsEnabled: false,
  };
  const { id } = await site.system.post('/api/tenantProfile', {
    name: 'Moved',
    profileData: { configuration },
  });
  const page = await site.open(site.system, `/tenant-profiles/${id.id}`);
  await sees(page, 'maxEdges, smsEnabled');
  await click(page, 'Quotas', 'link');
  await fill(page, { 'Alarms, active ones too': '30' });
  await save(page, '/api/tenantProfile');
  const { profileData } = await site.system.get(`/api/tenantProfile/${id.id}`);
  expect(profileData.configuration).toMatchObject({ ...configuration, alarmsTtlDays: 30 });
});

test('the system administrator adds a queue, sees its partitions, and sets mail and the brand', async () => {
  const page = await site.open(site.system, '/queues');
  await click(page, 'Add queue');
  await submit(page, 'Add queue', 'Add queue', { Name: 'Slow', Partitions: '2' });
  await click(page, 'Cluster', 'link');
  await click(page, 'tb_rule_engine.slow');
  await soon(async () =>
    expect(await row(role(page, 'table', 'Partitions'), 'thornbill-0').allInnerTexts()).toEqual([
      '0\tthornbill-0\t0',
      '1\tthornbill-0\t0',
    ]),
  );

  await click(page, 'Settings', 'link');
  await fill(page, { Host: '127.0.0.1', Port: '2525' });
  await choose(page, 'Encryption', 'STARTTLS');
  await save(page, '/api/admin/settings');
  expect((await site.system.get('/api/admin/settings/mail')).jsonValue).toMatchObject({
    smtpHost: '127.0.0.1',
    smtpPort: 2525,
    enableTls: true,
  });

  await page.goto('/settings/branding');
  const logo = '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 2 2"><circle r="2"/></svg>';
  await giveFile(page, 'Choose a logo', 'logo.svg', logo);
  await role(page, 'button', 'Remove').waitFor();
  await fill(page, { 'Product name': 'Acme Cloud' });
  await save(page, '/api/admin/settings');
  const visitor = await site.open();
  await sees(visitor, 'Acme Cloud');
  expect(await visitor.locator('.brand img').getAttribute('src')).toBe(
    `data:image/svg+xml;base64,${btoa(logo)}`,
  );
});

test('the audit log names who logged in as a user', async () => {
  const tenant = await site.newTenant();
  const { user, email } = await newUser(tenant);
  const page = await site.open(
    await site.system.get(`/api/user/${user.id.id}/token`),
    '/audit-log',
  );
  await sees(page, `sysadmin@thornbill.local as ${email}`);
});

test('when its token expires, the socket reconnects with a fresh one', async () => {
  const { endpoints, environment } = site.deployment;
  const tenant = await site.newTenant();
  const [device, { token, refreshToken }] = [await tenant.newDevice(), await newUser(tenant)];
  const short = expiringIn(8, token, join(environment.THORNBILL_DATA_DIR, 'secret-key'));
  const page = await site.open({ token: short, refreshToken }, `/devices/${device.id}`);
  await page.waitForFunction(
    (old) => !localStorage.getItem('thornbill.session').includes(old),
    short,
  );
  await upload(endpoints.httpUrl, device, { phase: 'renewed' });
  await sees(row(page, 'phase'), 'renewed');
});

test('after a restart of the server, the socket reconnects and subscribes again', async () => {
  const { deployment } = site;
  const tenant = await site.newTenant();
  const device = await tenant.newDevice();
  const page = await site.open(tenant, `/devices/${device.id}`);
  await upload(deployment.endpoints.httpUrl, device, { phase: 'before' });
  await sees(row(page, 'phase'), 'before');

  const HTTP_BIND_PORT = new URL(deployment.endpoints.restUrl).port;
  await deployment.running()[0].stop();
  await sees(page, 'Reconnecting');
  await deployment.launch('thornbill', { HTTP_BIND_PORT }).ready;
  await page.getByText('Reconnecting').waitFor({ state: 'hidden' });
  await upload(deployment.endpoints.httpUrl, device, { phase: 'after' });
  await sees(row(page, 'phase'), 'after');
});
