// Passwords, sessions, and what an operator may do.
import { RestClient } from '@thornbill/bench/client';
import { mqttDevice, RPC } from '../harness/device-clients.js';
import { newUser } from '../harness/users.js';
import {
  choose,
  click,
  fill,
  fromMenu,
  givePassword,
  isLoggedIn,
  linesOf,
  logIn,
  role,
  row,
  save,
  sees,
  submit,
} from './browser.js';

export function accountJourneys(site) {
  test('a password that breaks a new policy must be changed, by rules that the form shows', async () => {
    const [tenant, before] = await Promise.all([
      site.newTenant(),
      site.system.get('/api/admin/securitySettings'),
    ]);
    try {
      const page = await site.open(site.system, '/security');
      await fill(page, { 'Capital letters': '2' });
      await click(page, /^Apply to present passwords/, 'switch');
      await save(page, '/api/admin/securitySettings');

      const theirs = await site.open();
      await givePassword(theirs, tenant);
      await sees(theirs, 'Your password no longer meets the rules');
      await sees(theirs, 'At least 6 characters, with 2 capital letters.');
      await fill(theirs, { 'New password': 'Two Capitals', 'Repeat it': 'Two Capitals' });
      await click(theirs, 'Set password');
      await logIn(theirs, tenant.email, 'Two Capitals');
    } finally {
      await site.system.post('/api/admin/securitySettings', before);
    }
  });

  test('a user ends one session, and then all others', async () => {
    const user = await newUser(await site.newTenant());
    const firefox = await site.open(undefined, '/', {
      userAgent: 'Mozilla/5.0 (Windows NT 10.0; Win64; x64; rv:140.0) Gecko/20100101 Firefox/140.0',
    });
    await logIn(firefox, user.email, user.password);
    const script = await RestClient.login(user.url, user.email, user.password);

    const page = await site.open(user, '/account/sessions');
    await fromMenu(row(page, 'Firefox on Windows'), 'Actions', 'End session');
    await sees(page, '1–2 of 2');
    await firefox.reload();
    await role(firefox, 'heading', 'Log in').waitFor();

    await click(page, 'End all others');
    await submit(page, 'End all other sessions?', 'End them');
    await sees(page, '1–1 of 1');
    await sees(page, 'This session');
    expect((await script.request('GET', '/api/auth/user')).status).toBe(401);
  });

  test("a customer's new user is an operator, who works a switch and an alarm, and edits nothing", async () => {
    const tenant = await site.newTenant();
    const { id: customerId } = await tenant.post('/api/customer', { title: 'Plant' });
    const device = await tenant.newDevice({ name: 'Fan', customerId });
    const entity = device.entity.id;
    const widgets = [{ type: 'switch', title: 'Power', entity, method: 'setPower' }];
    const { id } = await tenant.post('/api/dashboard', {
      title: 'Hall',
      configuration: { format: 'thornbill/1', widgets },
    });
    await tenant.post(`/api/customer/${customerId.id}/dashboard/${id.id}`);
    await tenant.post('/api/alarm', { originator: entity, type: 'Stalled', severity: 'MAJOR' });
    const client = await mqttDevice(site.deployment.endpoints.mqttUrl, device.token);
    await client.subscribe(RPC);

    const admin = await site.open(tenant, '/users');
    await click(admin, 'Add user');
    await submit(admin, 'Add user', 'Add user', async (dialog) => {
      await fill(dialog, { Email: 'shift@example.com' });
      await choose(dialog, 'Role', 'Customer user');
      await choose(dialog, 'Customer', 'Plant');
    });
    const [link] = await linesOf(admin, 'Activation link');
    await sees(admin.locator('tr', { hasText: 'shift@example.com' }), 'Operator');
    const page = await site.open(undefined, link);
    await fill(page, { 'New password': 'night shift', 'Repeat it': 'night shift' });
    await click(page, 'Activate');
    await isLoggedIn(page);

    await page.goto(`/dashboards/${id.id}`);
    await role(role(page, 'region', 'Power'), 'switch').click();
    expect(JSON.parse((await client.next()).text)).toEqual({ method: 'setPower', params: true });

    await click(page, /^Alarms/, 'link');
    await click(row(page, 'Stalled'), 'Actions');
    await role(page, 'menuitem', 'Clear').waitFor();
    expect(await role(page, 'menuitem').allInnerTexts()).toEqual(['Acknowledge', 'Clear']);
    await click(page, 'Acknowledge', 'menuitem');
    await sees(row(page, 'Stalled'), 'Acknowledged');

    await page.goto(`/devices/${device.id}/attributes`);
    await sees(page, 'lastConnectTime');
    expect(await role(page, 'button', /^(Edit|Add|Delete)/).count()).toBe(0);
    const tabs = await role(page, 'navigation', 'Sections').getByRole('link').allInnerTexts();
    expect(tabs).not.toContain('Credentials');
  });
}
