import { mailServer } from '@thornbill/runtime/testing/mail';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { saveNodes } from '../harness/rule-chains.js';
import { newCustomerUser, newUser } from '../harness/users.js';
import {
  choose,
  click,
  field,
  fill,
  fromMenu,
  role,
  row,
  save,
  sees,
  soon,
  submit,
  useConsole,
} from './browser.js';
import { secondFactorJourneys } from './second-factor-journeys.js';

const PHONE = { viewport: { width: 375, height: 700 } };
const calls = [];
let isPagerDown = false;

/** Slack, Twilio and a pager. */
const outside = createServer(async (request, response) => {
  calls.push({ url: request.url, body: await text(request) });
  response.statusCode = request.url === '/pager' && isPagerDown ? 503 : 200;
  response.end(JSON.stringify({ ok: true, channels: [{ id: 'C1', name: 'on-call' }] }));
});
await once(outside.listen(0, '127.0.0.1'), 'listening');
const smtp = await mailServer();
const OUTSIDE = `http://127.0.0.1:${outside.address().port}`;

const site = useConsole('embedded', {
  THORNBILL_OUTBOUND_ALLOW: '127.0.0.1',
  THORNBILL_SLACK_URL: OUTSIDE,
  THORNBILL_TWILIO_URL: OUTSIDE,
});
afterAll(() => {
  outside.close().closeAllConnections();
  return smtp.stop();
});

const raise = (tenant, { id }, type) =>
  tenant.post('/api/alarm', {
    originator: { entityType: 'DEVICE', id },
    type,
    severity: 'CRITICAL',
  });
const named = async (user, list, name) =>
  (await user.get(`/api/notification/${list}?page=0&pageSize=100`)).data.find(
    (each) => each.name === name,
  );
const bodiesAt = (path) => calls.filter(({ url }) => url.endsWith(path)).map(({ body }) => body);

/** In a field that takes several, whose list stays open. */
async function pick(scope, label, option) {
  await choose(scope, label, option);
  await field(scope, label).blur();
}

test('one dialog makes an escalation, the bell leads to the alarm, and a mail acknowledges it', async () => {
  await site.system.post('/api/admin/settings', { key: 'mail', jsonValue: smtp.settings });
  const tenant = await site.newTenant();
  const device = await tenant.newDevice({ name: 'Fish &amp; chips' });
  const profile = await tenant.get(`/api/deviceProfile/${device.entity.deviceProfileId.id}`);
  const predicate = { type: 'NUMERIC', operation: 'GREATER', value: { defaultValue: 0 } };
  const condition = [{ key: { type: 'TIME_SERIES', key: 't' }, valueType: 'NUMERIC', predicate }];
  const alarms = [
    { id: 'a', alarmType: 'Too warm', createRules: { CRITICAL: { condition: { condition } } } },
  ];
  await tenant.post('/api/deviceProfile', {
    ...profile,
    profileData: { ...profile.profileData, alarms },
  });

  const page = await site.open(tenant, `/device-profiles/${profile.id.id}/alarm-rules`);
  await click(page, 'Tell people');
  await submit(page, 'Tell people when Too warm is raised', 'Add rule', async (dialog) => {
    await pick(dialog, 'People', tenant.email);
    await field(dialog, 'Mail').check();
    await click(dialog, /^If nobody answers/, 'switch');
    await pick(dialog, 'Next recipients', 'All users');
    await fill(dialog, { 'Name of the rule': 'Alarm raised' });
    await click(dialog, 'Add rule');
    await sees(dialog, 'already exists');
    expect(await named(tenant, 'targets', 'Alarm raised: first')).toBeUndefined();
    await fill(dialog, { 'Name of the rule': 'Freezers' });
  });

  const alarm = await raise(tenant, device, 'Too warm');
  await click(page, 'Inbox, 3 unread');
  await sees(page, 'Too warm on Fish &amp; chips');
  await click(page, 'Open the alarm', 'link');
  await sees(role(page, 'list', 'Who is next'), 'All users');
  await sees(role(page, 'list', 'Who was told'), 'Mail · Freezers');
  await role(page, 'button', 'Inbox, 2 unread').waitFor();

  await soon(() => expect(smtp.mails).toHaveLength(1));
  const phone = await site.open(
    undefined,
    /\/acknowledge#[\w.-]+/.exec(smtp.mails[0].text)[0],
    PHONE,
  );
  await sees(phone, `As ${tenant.email}`);
  expect((await tenant.get(`/api/alarm/${alarm.id.id}`)).acknowledged).toBe(false);
  await click(phone, 'Acknowledge');
  await sees(phone, 'The alarm is acknowledged');
  await soon(async () =>
    expect(await tenant.get(`/api/notification/upcoming/${alarm.id.id}`)).toEqual([]),
  );
  await phone.goto('/acknowledge#wrong');
  await sees(phone, 'This link does not work');
  await phone.goto(`/alarms/${alarm.id.id}`);
  await fill(phone, { Email: tenant.email, Password: tenant.password });
  await click(phone, 'Log in');
  await sees(role(phone, 'dialog', 'Too warm'), 'Acknowledged');

  await click(page, 'Open in the log', 'link');
  await click(page, /Mail to/);
  await sees(page.frameLocator('iframe[sandbox=""]'), 'Critical alarm');

  await page.goto(`/device-profiles/${profile.id.id}/alarm-rules`);
  await click(page, 'Convert');
  await submit(page, /^Convert/, 'Convert');
  await click(row(page, 'Too warm'), 'Tell people');
  await sees(page, 'not by the profile');
});

test('a rule pages a webhook and Slack, a failure is tried again, and a mute holds an alarm back', async () => {
  const tenant = await site.newTenant();
  const device = await tenant.newDevice({ name: 'Pump' });
  const page = await site.open(tenant, '/notifications/channels');
  await fill(page, { 'Bot token': 'xoxb-1' });
  await save(page, '/api/notification/settings');
  await click(page, 'Recipients', 'link');
  await click(page, 'Add recipient');
  await submit(page, 'Add recipient', 'Add recipient', async (dialog) => {
    await fill(dialog, { Name: 'Chat' });
    await choose(dialog, 'Kind', 'Slack');
    await choose(dialog, 'Conversation', 'on-call');
  });

  await click(page, 'Rules', 'link');
  await click(page, 'Add rule');
  await submit(page, 'Add rule', 'Add rule', async (dialog) => {
    await fill(dialog, { Name: 'Page' });
    await click(dialog, 'New recipient');
    await submit(page, 'Add recipient', 'Add recipient', async (inner) => {
      await choose(inner, 'Kind', 'Webhook');
      await fill(inner, { Name: 'Pager', URL: `${OUTSIDE}/pager`, Token: 'key' });
    });
    await click(dialog, 'Add step');
    await pick(dialog.locator('.list-item').last(), 'Recipients', 'Chat');
    await click(dialog, 'New template');
    await submit(page, 'Add template', 'Add template', async (inner) => {
      await fill(inner, { Name: 'Paging', Subject: 'Wake up: ' });
      await click(inner, 'alarmType');
      await click(inner, 'Webhook', 'tab');
      await click(inner, /^Send by Webhook/, 'switch');
      await click(inner, 'PagerDuty');
    });
    await sees(dialog, 'Chat gets nothing');
  });
  await sees(row(page, 'Pager'), 'Then Chat after 15 min');
  const { configuration } = await named(tenant, 'templates', 'Paging');
  expect(configuration.deliveryMethodsTemplates.WEB.subject).toBe('Wake up: ${alarmType}');

  await click(page, 'Channels', 'link');
  await click(row(page, 'Slack'), 'Test');
  await submit(page, 'Test Slack', 'Send the test');
  expect(bodiesAt('chat.postMessage')).toEqual([expect.stringContaining('C1')]);

  await page.goto(`/devices/${device.id}`);
  await fromMenu(page, 'Device actions', 'Mute notifications');
  await submit(page, 'Add mute window', 'Add mute window', { Name: 'Service' });
  await click(page, 'Muted', 'link');
  const alarm = await raise(tenant, device, 'Dry');
  await soon(async () =>
    expect(await tenant.get(`/api/notification/upcoming/${alarm.id.id}`)).toContainEqual(
      expect.objectContaining({ ruleName: 'Page', isMuted: true }),
    ),
  );
  expect(bodiesAt('/pager')).toEqual([]);

  isPagerDown = true;
  await click(page, 'Service');
  await submit(page, 'Edit mute window', 'Save', async (dialog) => {
    await choose(dialog, 'How often', 'Every week');
    await fill(dialog, { Starts: '2099-01-01T00:00' });
  });
  await sees(row(page, 'Planned'), 'Daily 02:00–04:00');
  await soon(() => expect(bodiesAt('/pager')).not.toEqual([]));
  await click(page, 'Log', 'link');
  await sees(row(page, 'Retrying'), '503');
  await click(row(page, 'Retrying'), 'Actions');
  await click(page, 'Try again now', 'menuitem');
  await sees(page, 'Trying again');
  expect(JSON.parse(bodiesAt('/pager')[0])).toMatchObject({
    routing_key: 'key',
    dedup_key: alarm.id.id,
  });
});

test('an announcement is previewed and read, another is scheduled, and a storm is one digest', async () => {
  const tenant = await site.newTenant();
  const reader = await newCustomerUser(tenant);
  const inbox = await site.open(reader, '/inbox', PHONE);
  const page = await site.open(tenant, '/notifications/announcements');
  const announce = async (Subject, more) => {
    await click(page, 'Send a notification');
    await submit(page, 'Send a notification', 'Send', async (dialog) => {
      await pick(dialog, 'Recipients', 'All users');
      await fill(dialog, { Subject, Message: 'Hello ${recipientEmail}' });
      await more(dialog);
    });
  };
  await announce('Tonight', (dialog) => sees(dialog, 'To 2 recipients'));
  await sees(inbox, `Hello ${reader.email}`);
  await click(inbox, 'Mark all as read');
  await role(inbox, 'button', 'Inbox').waitFor();
  await click(inbox, 'Preferences');
  await field(inbox, 'Announcement: Inbox').uncheck();
  await save(inbox, '/api/notification/settings/user');
  await announce('Later', (dialog) => click(dialog, /^Send later/, 'switch'));
  await fromMenu(row(page, 'Scheduled'), 'Actions', 'Do not send');
  await submit(page, 'Do not send Later?', 'Do not send');
  await row(page, 'Later').waitFor({ state: 'detached' });

  const devices = await Promise.all(Array.from({ length: 30 }, () => tenant.newDevice()));
  await Promise.all(devices.map((device) => raise(tenant, device, 'Offline')));
  await page.goto('/inbox?q=Offline');
  await click(page, 'See them all', 'link');
  await click(page, /Offline/, 'link');
  await role(page, 'dialog', 'Offline').waitFor();
});

test('what the forms do not show survives a save, a node picks from lists, and a reader only looks', async () => {
  const tenant = await site.newTenant();
  const triggerType = 'EDGE_CONNECTION';
  const WEB = {
    enabled: true,
    subject: 'S',
    body: 'B',
    additionalConfig: { icon: { icon: 'wifi' } },
  };
  const configuration = {
    deliveryMethodsTemplates: { WEB, MOBILE_APP: { subject: 'S', body: 'B' } },
  };
  const template = await tenant.post('/api/notification/template', {
    name: 'Edge',
    notificationType: triggerType,
    configuration,
  });
  const target = await named(tenant, 'targets', 'All users');
  const rule = await tenant.post('/api/notification/rule', {
    name: 'Edge',
    triggerType,
    templateId: template.id,
    triggerConfig: { triggerType, notifyOn: ['CONNECTED'] },
    recipientsConfig: { triggerType, targets: [target.id.id] },
    additionalConfig: { other: 1 },
  });
  const page = await site.open(tenant, '/notifications');
  await field(page, 'Edge is on').click({ force: true });
  await soon(async () => expect(await field(page, 'Edge is on').isChecked()).toBe(true));
  await click(page, /^Edge/);
  await submit(page, 'Edit rule', 'Save', async (dialog) => {
    await click(dialog, 'Edit this template');
    await submit(page, 'Edit template', 'Save', { Name: 'Edges' });
    await fill(dialog, { Name: 'Edges' });
  });
  expect(await named(tenant, 'rules', 'Edges')).toMatchObject({
    ...rule,
    name: 'Edges',
    enabled: true,
  });
  expect(await named(tenant, 'templates', 'Edges')).toEqual({ ...template, name: 'Edges' });

  const ofNode = await tenant.post('/api/notification/template', {
    name: 'Of a node',
    notificationType: 'RULE_NODE',
    configuration,
  });
  const { id } = await tenant.post('/api/ruleChain', { name: 'Chain' });
  await saveNodes(tenant, id, {
    tell: ['notification.TbNotificationNode', { targets: null, templateId: null }],
  });
  await page.goto(`/rule-chains/${id.id}`);
  await page.locator('.rule-node').click();
  await pick(page, 'Recipients', 'All users');
  await choose(page, 'Template', 'Of a node');
  await save(page, '/api/ruleChain/metadata');
  const [node] = (await tenant.get(`/api/ruleChain/${id.id}/metadata`)).nodes;
  expect(node.configuration).toEqual({ targets: [target.id.id], templateId: ofNode.id });

  const locked = await site.open(await newUser(tenant, { readOnly: true }), '/notifications');
  await click(locked, /^Alarm raised/);
  expect(await field(role(locked, 'dialog', 'Alarm raised'), 'Name').isDisabled()).toBe(true);
});

test('the system administrator sets up SMS, and tells the administrators of one tenant', async () => {
  const tenant = await site.newTenant();
  const { title } = await site.system.get(`/api/tenant/${tenant.tenantId}`);
  const page = await site.open(site.system, '/settings/sms');
  await choose(page, 'Provider', 'Twilio');
  await fill(page, { 'Account SID': 'AC1', 'Auth token': 'secret', Sender: '+15550001111' });
  await save(page, '/api/admin/settings');
  await page.reload();
  await click(page, 'Send a test SMS');
  await submit(page, 'Test SMS', 'Send the test', { 'Phone number': '+1 555 000 2222' });
  expect(bodiesAt('/AC1/Messages.json')).toEqual([expect.stringContaining('15550002222')]);

  await page.goto('/notifications');
  await click(page, /^Disk, memory or CPU running out/);
  await submit(page, 'Edit rule', 'Save', async (dialog) => {
    await fill(dialog, { 'Disk, %': '57' });
    await click(dialog, 'New recipient');
    await submit(page, 'Add recipient', 'Add recipient', async (inner) => {
      await fill(inner, { Name: 'Host' });
      await pick(inner, 'Users', tenant.email);
      await choose(inner, 'Who', 'Tenant administrators');
      await pick(inner, 'Tenants', title);
    });
  });
  const { triggerConfig, recipientsConfig } = await named(
    site.system,
    'rules',
    'Disk, memory or CPU running out',
  );
  const { id, configuration } = await named(site.system, 'targets', 'Host');
  expect([
    triggerConfig.storageThreshold,
    recipientsConfig.targets[1],
    configuration.usersFilter.tenantsIds,
  ]).toEqual([0.57, id.id, [tenant.tenantId]]);
});

secondFactorJourneys(site, smtp);
