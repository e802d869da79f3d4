import { AdminSettings, AlarmService, DeviceService, SecretKey } from '@thornbill/entities';
import { mailServer } from '@thornbill/runtime/testing/mail';
import { httpEndpoint } from '@thornbill/runtime/testing/servers';
import { eventually } from '@thornbill/runtime/testing/waiting';
import { createHmac } from 'node:crypto';
import {
  Acknowledgements,
  ChannelTests,
  DeliveryLog,
  Dispatcher,
  NotificationSettings,
  RequestService,
  resealNotifications,
  Sender,
  TargetService,
  templateConfiguration,
} from '../index.js';
import { notificationBox, revealed } from '../targets/target-secrets.js';
import { alarmRuleOf, templateOf, WORDING } from '../testing/bodies.js';
import { openWorld } from '../testing/world.js';
import { releaseFollowUps } from './follow-ups.js';

const HOSTILE = '<b>"A" & [x](y) ${targetToken}';
const PAGER = {
  body: '{"key": "${targetToken}", "action": "trigger", "id": "${alarmId}", "text": "${details.note}", "level": "${alarmLevel}"}',
  clearedBody: '{"action": "resolve", "id": "${alarmId}"}',
};

let world, get, tenant, device, smtp, http, answer;

beforeAll(async () => {
  [smtp, http] = await Promise.all([mailServer(), httpEndpoint((request) => answer(request))]);
  world = await openWorld({ THORNBILL_SLACK_URL: http.url, THORNBILL_TWILIO_URL: http.url });
  ({ get } = world);
  await get(AdminSettings).save(world.sysadmin, 'mail', smtp.settings);
  await get(AdminSettings).save(world.sysadmin, 'sms', {
    type: 'TWILIO',
    accountSid: 'AC1',
    accountToken: 'a',
    numberFrom: '+4700000000',
  });
}, 60_000);
afterAll(() => Promise.all([world.close(), smtp.stop(), http.close()]));
beforeEach(async () => {
  await world.reset();
  answer = () => [200, { ok: true }];
  smtp.mails.length = http.requests.length = 0;
  tenant = await world.newTenant();
  device = await tenant.newDevice({ name: 'Freezer' });
});

const bodies = () => http.requests.map(({ body }) => JSON.parse(body));
const states = async () => (await tenant.log()).map(({ state }) => state);
const webhook = (more = {}) =>
  tenant.target({ type: 'WEBHOOK', webhookUrl: `${http.url}/hook`, token: 'se"cret', ...more });
const mailTo = async (user) => tenant.tell(await tenant.targetOf(user), { EMAIL: WORDING });
async function raiseHostile() {
  const alarm = await tenant.raise(device, { details: { note: '' } });
  world.changes.at(-1).after.details.note = HOSTILE;
  await world.settle();
  return alarm;
}

test("an alarm's text overtakes an announcement to many", async () => {
  const users = [];
  for (let count = 10; count < 40; count++)
    users.push(await tenant.newUser({ phone: `+47000000${count}` }));
  // The last by id, so that no other order brings it to the front.
  const [paged, ...others] = users.toSorted((a, b) => (a.id < b.id ? 1 : -1));
  await get(RequestService).create(tenant.scope, {
    targets: [await tenant.targetOf(...others)],
    templateId: null,
    template: {
      notificationType: 'GENERAL',
      configuration: templateConfiguration.parse(templateOf({ SMS: WORDING })),
    },
    additionalConfig: null,
  });
  await get(Dispatcher).dispatchDue();
  await world.database.query('UPDATE notification SET due_at = due_at - 1');
  await tenant.tell(await tenant.targetOf(paged), { SMS: WORDING });
  await tenant.raise(device);
  // No answer until a tenant's ten places are taken, so that no later text overtakes those.
  answer = async () => {
    await eventually(() => expect(http.requests.length).toBeGreaterThanOrEqual(10));
    return [200, {}];
  };
  await world.settle();
  const first = http.requests.slice(0, 10).map(({ body }) => new URLSearchParams(body).get('To'));
  expect(first).toContain(paged.phone);
});

describe('mail', () => {
  test('waits through an outage with its cause shown, and then arrives in order, without the repeats', async () => {
    const trigger = { notifyOn: ['CREATED', 'SEVERITY_CHANGED'] };
    const rule = alarmRuleOf({ 0: [await tenant.targetOf(tenant.admin)] }, trigger, {
      repeatEverySec: 300,
    });
    await tenant.rule(rule, await tenant.template({ EMAIL: WORDING }));
    await smtp.stop();
    await tenant.raise(device);
    await world.settle();
    await tenant.raise(device, { severity: 'CRITICAL' });
    for (let round = 0; round < 4; round++) await world.pass(301);
    const waiting = { state: 'PENDING', error: expect.stringContaining('ECONNREFUSED') };
    expect(await tenant.log()).toMatchObject([waiting, waiting]);
    await smtp.start();
    await world.pass(60);
    expect(smtp.mails.map(({ subject }) => subject)).toEqual([
      'Hot created',
      'Hot severity changed',
    ]);
    expect(await tenant.log()).toMatchObject([{ state: 'SENT', error: null }, { state: 'SENT' }]);
  });

  test('that is refused fails with the cause, and goes to the mended address on a retry', async () => {
    const user = await tenant.newUser({ email: 'bounce@example.com' });
    await mailTo(user);
    await tenant.raise(device);
    await world.settle();
    const [failed] = await tenant.log();
    expect(failed).toMatchObject({
      state: 'FAILED',
      attempts: 1,
      error: expect.stringContaining('No such user'),
    });
    await world.database.query(`UPDATE app_user SET email = 'mended@example.com' WHERE id = $1`, [
      user.id,
    ]);
    await get(DeliveryLog).retry(tenant.scope, failed.id);
    await world.settle();
    expect(smtp.mails.map(({ to }) => to)).toEqual(['mended@example.com']);
  });

  test('does not go to a disabled user', async () => {
    await mailTo(tenant.admin);
    await world.database.query('UPDATE user_credentials SET enabled = false WHERE user_id = $1', [
      tenant.admin.id,
    ]);
    await tenant.raise(device);
    await world.settle();
    expect([smtp.mails, await states()]).toEqual([[], ['SKIPPED']]);
  });

  test('of a storm is a few, and a digest when the minute is over', async () => {
    await mailTo(tenant.admin);
    for (let index = 0; index < 8; index++)
      await tenant.raise(await tenant.newDevice({ name: `D${index}` }));
    await world.settle();
    expect(smtp.mails).toHaveLength(5);
    await world.pass(60);
    const { id } = (await tenant.log()).at(-1);
    expect(smtp.mails.slice(5)).toMatchObject([{ subject: expect.stringMatching(/^3 more: /) }]);
    for (const part of [
      'D5: Hot',
      'D7: Hot',
      `https://iot.example.com/notifications/digests/${id}`,
    ])
      expect(smtp.mails[5].text).toContain(part);
  });
});

describe("a mail's link", () => {
  const tokenIn = ({ text }) =>
    /https:\/\/iot\.example\.com\/acknowledge#([\w.-]+)/.exec(text)?.[1];
  async function mailed(user, alarmed = device) {
    await mailTo(user);
    const alarm = await tenant.raise(alarmed);
    await world.settle();
    return { alarm, token: tokenIn(smtp.mails.at(-1)) };
  }

  test('acknowledges only when that is confirmed, and is in no log', async () => {
    const { alarm, token } = await mailed(tenant.admin);
    const links = get(Acknowledgements);
    expect(await links.describe(token)).toMatchObject({
      type: 'Hot',
      originatorName: 'Freezer',
      acknowledged: false,
    });
    await Promise.all([links.acknowledge(token), links.acknowledge(token)]);
    expect(await get(AlarmService).get(tenant.scope, alarm.id)).toMatchObject({
      acknowledged: true,
    });
    expect(JSON.stringify(await tenant.log())).not.toContain(token.split('.')[1]);
  });

  test('is refused if it is altered, or a week old', async () => {
    const { token } = await mailed(tenant.admin);
    for (const altered of [
      token.slice(0, -1),
      `${token.split('.')[0]}.`,
      token.replace(/\..{4}/, '.AAAA'),
      '',
    ])
      await expect(get(Acknowledgements).acknowledge(altered)).rejects.toThrow('not valid');
    await world.pass(7 * 86_400 + 1);
    await expect(get(Acknowledgements).acknowledge(token)).rejects.toThrow('not valid');
  });

  test("is refused once the alarm is another customer's", async () => {
    const customerId = (await tenant.newCustomer()).id;
    const rented = await tenant.newDevice({ customerId });
    const { token } = await mailed(await tenant.newUser({ customerId }), rented);
    await get(DeviceService).save(tenant.scope, {
      ...rented,
      customerId: (await tenant.newCustomer()).id,
    });
    await expect(get(Acknowledgements).describe(token)).rejects.toThrow('permission');
  });

  test('is not given to a read-only user', async () => {
    expect((await mailed(await tenant.newUser({ readOnly: true }))).token).toBeUndefined();
  });
});

describe('a webhook', () => {
  test('is signed, and gets values as JSON text', async () => {
    const id = await webhook({ authorization: 'Bearer a' });
    await tenant.tell(id, { WEBHOOK: PAGER });
    const alarm = await raiseHostile();
    expect(bodies()).toEqual([
      { key: 'se"cret', action: 'trigger', id: alarm.id, text: HOSTILE, level: 'error' },
    ]);
    const [{ headers, body }] = http.requests;
    const { signingSecret } = get(TargetService).withSecrets(
      await get(TargetService).get(tenant.scope, id),
    ).configuration;
    const signature = createHmac('sha256', Buffer.from(signingSecret.slice(6), 'base64'))
      .update(`${headers['webhook-id']}.${Date.now() / 1000}.${body}`)
      .digest('base64');
    expect(headers).toMatchObject({
      authorization: 'Bearer a',
      'webhook-signature': `v1,${signature}`,
    });
    const stored = await world.database.query(
      'SELECT configuration FROM notification_target UNION ALL SELECT action_data::json FROM audit_log',
    );
    expect(JSON.stringify([stored, await tenant.log()])).not.toMatch(
      /cret\\*"[,}]|whsec|Bearer a|\/hook/,
    );
  });

  test('is tried again after a 503, with growing pauses and one id, and hears of the clearing only afterwards', async () => {
    await tenant.tell(await webhook(), { WEBHOOK: PAGER });
    answer = () => [503];
    const alarm = await tenant.raise(device);
    await world.settle();
    await get(AlarmService).clear(tenant.scope, alarm.id);
    for (let second = 0; second < 14; second++) await world.pass(1);
    expect(http.requests).toHaveLength(4);
    answer = () => [202];
    await world.pass(1);
    expect(bodies().map(({ action }) => action)).toEqual([...Array(5).fill('trigger'), 'resolve']);
    expect(
      new Set(http.requests.slice(0, 5).map(({ headers }) => headers['webhook-id'])).size,
    ).toBe(1);
  });

  test('that is down is tried once a minute, however many messages wait', async () => {
    await tenant.tell(await webhook(), { WEBHOOK: PAGER });
    answer = () => [429];
    for (let count = 0; count < 12; count++) {
      await tenant.raise(device, { type: `T${count}` });
      await world.pass(5);
    }
    await world.pass(60);
    http.requests.length = 0;
    for (let count = 0; count < 12; count++) await world.pass(5);
    expect(http.requests).toHaveLength(1);
  });

  test('hears once that an alarm has cleared, however often it was told of it', async () => {
    const rule = alarmRuleOf(
      { 0: [await webhook()] },
      { notifyOn: ['CREATED', 'CLEARED'] },
      { repeatEverySec: 60 },
    );
    await tenant.rule(rule, await tenant.template({ WEBHOOK: PAGER }));
    const alarm = await tenant.raise(device);
    await world.settle();
    await world.pass(60);
    await get(AlarmService).clear(tenant.scope, alarm.id);
    await world.pass(60);
    expect(bodies().map(({ action }) => action)).toEqual(['trigger', 'trigger', 'resolve']);
  });

  test('hears of an alarm that went with its device', async () => {
    await tenant.tell(await webhook(), { WEBHOOK: PAGER });
    await tenant.raise(device);
    await world.settle();
    await get(DeviceService).delete(tenant.scope, device.id);
    await releaseFollowUps(world.database);
    await world.settle();
    expect(bodies().map(({ action }) => action)).toEqual(['trigger', 'resolve']);
  });

  test('hears of an alarm that went to another tenant', async () => {
    await tenant.tell(await webhook(), { WEBHOOK: PAGER });
    const { id } = await tenant.raise(device);
    await world.settle();
    const other = await world.newTenant();
    await world.database.query('UPDATE alarm SET tenant_id = $2 WHERE id = $1', [id, other.id]);
    await releaseFollowUps(world.database);
    await world.settle();
    expect(bodies().map(({ action }) => action)).toEqual(['trigger', 'resolve']);
  });

  test('that chokes on one message gets the others, and that one fails after three days', async () => {
    await tenant.tell(await webhook(), { WEBHOOK: { body: '{"type": "${alarmType}"}' } });
    answer = ({ body }) => [{ Poison: 500, Bad: 400 }[JSON.parse(body).type] ?? 200, 'Why'];
    for (const type of ['Poison', 'Bad', 'Sound']) await tenant.raise(device, { type });
    await world.settle();
    expect(await states()).toEqual(['PENDING', 'FAILED', 'SENT']);
    await world.pass(3 * 86_400 + 1);
    expect((await tenant.log())[0]).toMatchObject({
      state: 'FAILED',
      error: 'The webhook answered 500: Why',
    });
  });

  test('that hangs holds up no other tenant or method, and is not sent again meanwhile', async () => {
    const hanging = [];
    answer = ({ url }) =>
      url === '/hook' ? new Promise((resolve) => hanging.push(resolve)) : [200];
    for (let count = 0; count < 12; count++) await tenant.tell(await webhook(), { WEBHOOK: PAGER });
    await tenant.tell(await tenant.targetOf(tenant.admin), { EMAIL: WORDING });
    const other = await world.newTenant();
    await other.tell(await other.target({ type: 'WEBHOOK', webhookUrl: http.url }), {
      WEBHOOK: PAGER,
    });
    await tenant.raise(device);
    await other.raise(await other.newDevice());
    await world.deliver(world.changes.splice(0));
    await get(Dispatcher).dispatchDue();
    await world.database.query(
      `UPDATE notification SET due_at = due_at - 1 WHERE method = 'WEBHOOK'`,
    );
    await get(Sender).startDue();
    await eventually(async () =>
      expect([hanging.length, (await other.log())[0].state, smtp.mails.length]).toEqual([
        10,
        'SENT',
        1,
      ]),
    );
    // The passes meanwhile renew the leases.
    world.advance(6);
    await get(Sender).startDue();
    const leased = (await tenant.log({ state: 'PENDING' })).filter(({ attempts }) => attempts > 0);
    expect(leased.map(({ dueAt }) => dueAt - Date.now())).toEqual(Array(10).fill(15_000));
    answer = () => [200];
    for (const resolve of hanging) resolve([200]);
    await get(Sender).idle();
    await world.settle();
    expect(http.requests).toHaveLength(13);
  });

  test('gets every message of a storm, unless its template has a digest', async () => {
    await tenant.tell(await webhook(), { WEBHOOK: { body: '"each"' } });
    await tenant.tell(await webhook(), {
      WEBHOOK: { body: '"few"', digestBody: '"${count} ${targetToken}"' },
    });
    for (let index = 0; index < 7; index++) await tenant.raise(await tenant.newDevice());
    await world.settle();
    await world.pass(60);
    expect(bodies().sort()).toEqual([
      '2 se"cret',
      ...Array(7).fill('each'),
      ...Array(5).fill('few'),
    ]);
  });

  test('at an address that the guard refuses fails at once', async () => {
    await tenant.tell(await webhook({ webhookUrl: `http://[::1]:${http.port}` }), {
      WEBHOOK: PAGER,
    });
    await tenant.raise(device);
    await world.settle();
    expect((await tenant.log())[0]).toMatchObject({
      state: 'FAILED',
      error: expect.stringContaining('THORNBILL_OUTBOUND_ALLOW'),
    });
  });

  test('can be tested with a made-up alarm, which is then cleared', async () => {
    const test = {
      method: 'WEBHOOK',
      targetId: await webhook(),
      templateId: (await tenant.template({ WEBHOOK: PAGER })).id,
    };
    await get(ChannelTests).run(tenant.scope, test);
    expect(bodies()).toMatchObject([
      { action: 'trigger', level: 'info' },
      { action: 'resolve', id: bodies()[0].id },
    ]);
    answer = () => [404, 'No such hook'];
    await expect(get(ChannelTests).run(tenant.scope, test)).rejects.toThrow('404: No such hook');
  });
});

test('a database that cannot write is not asked again at once', async () => {
  await mailTo(tenant.admin);
  await tenant.raise(device);
  await world.deliver(world.changes.splice(0));
  await get(Dispatcher).dispatchDue();
  const alter = (change) => world.database.query(`ALTER TABLE notification ${change}`);
  await alter('ADD CONSTRAINT stuck CHECK (attempts = 0)');
  await get(Sender).startDue();
  await alter('DROP CONSTRAINT stuck');
  await get(Sender).startDue();
  await get(Sender).idle();
  expect(smtp.mails).toHaveLength(0);
  await world.settle();
  expect(smtp.mails).toHaveLength(1);
});

test('each method gets a value escaped for its place', async () => {
  const user = await tenant.newUser({ phone: '+47 123 45-678' });
  const wording = { subject: '${details.note}', body: '*${details.note}*' };
  const button = { enabled: true, text: 'Open', link: '/devices?q=${details.note}' };
  const teams = (useOldApi) =>
    tenant.target({
      type: 'MICROSOFT_TEAMS',
      webhookUrl: `${http.url}/${useOldApi}`,
      channelName: 'a',
      useOldApi,
    });
  await get(NotificationSettings).saveSlackToken(tenant.scope, 'xoxb-own');
  const targets = [
    await tenant.targetOf(user),
    await tenant.target({ type: 'SLACK', conversation: { id: 'C1', name: 'a' } }),
    await teams(true),
    await teams(false),
  ];
  const template = await tenant.template({
    EMAIL: wording,
    SMS: wording,
    SLACK: wording,
    MICROSOFT_TEAMS: { ...wording, button },
  });
  await tenant.rule(alarmRuleOf({ 0: targets }), template);
  await raiseHostile();

  const sentTo = (path) => http.requests.find(({ url }) => url.endsWith(path));
  expect(smtp.mails[0].text).toContain('*&#60;b&#62;&#34;A&#34; &#38; [x](y) ${targetToken}*');
  expect(Object.fromEntries(new URLSearchParams(sentTo('Messages.json').body))).toMatchObject({
    To: '+4712345678',
    Body: `*${HOSTILE}*`,
  });
  expect(sentTo('chat.postMessage').headers.authorization).toBe('Bearer xoxb-own');
  expect(JSON.parse(sentTo('chat.postMessage').body)).toEqual({
    channel: 'C1',
    text: '*&lt;b&gt;"A" &amp; [x](y) ${targetToken}*',
  });
  const text = '*&#60;b&#62;"A" & \\[x\\](y) ${targetToken}*';
  const url = `https://iot.example.com/devices?q=${encodeURIComponent(HOSTILE)}`;
  expect(JSON.parse(sentTo('/true').body)).toMatchObject({
    '@type': 'MessageCard',
    text,
    potentialAction: [{ targets: [{ uri: url }] }],
  });
  expect(JSON.parse(sentTo('/false').body).attachments[0].content).toMatchObject({
    type: 'AdaptiveCard',
    body: [{}, { text }],
    actions: [{ url }],
  });
});

test.each([
  ['ratelimited', 'PENDING'],
  ['invalid_auth', 'PENDING'],
  ['channel_not_found', 'FAILED'],
])("Slack's %s, which comes with status 200, leaves a message %s", async (error, state) => {
  await get(NotificationSettings).saveSlackToken(tenant.scope, 'xoxb-own');
  await tenant.tell(await tenant.target({ type: 'SLACK', conversation: { id: 'C1', name: 'a' } }), {
    SLACK: WORDING,
  });
  answer = () => [200, { ok: false, error }];
  await tenant.raise(device);
  await world.settle();
  expect(await tenant.log()).toMatchObject([{ state, error: `Slack answered ${error}` }]);
});

// Last, since it leaves the secrets under another key.
test('a new secret key gets the secrets, and without the old one they are named as lost', async () => {
  const id = await webhook();
  await get(NotificationSettings).saveSlackToken(tenant.scope, 'xoxb-own');
  const newKey = new SecretKey('another');
  const reseal = (oldKey) =>
    world.database.transaction((transaction) => resealNotifications(transaction, oldKey, newKey));
  expect(await reseal(get(SecretKey))).toEqual([]);
  const target = await get(TargetService).get(tenant.scope, id);
  expect(revealed(notificationBox(newKey), target).token).toBe('se"cret');
  expect(await reseal(undefined)).toEqual(
    expect.arrayContaining([
      `Tenant "Tenant": the notification target "${target.name}"`,
      'Tenant "Tenant": the Slack token',
    ]),
  );
  await expect(
    get(ChannelTests).run(tenant.scope, { method: 'WEBHOOK', targetId: id, templateId: null }),
  ).rejects.toThrow('Enter it again');
});
