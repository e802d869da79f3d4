import { mailServer } from '@thornbill/runtime/testing/mail';
import { execFile } from 'node:child_process';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { text as bodyOf } from 'node:stream/consumers';
import { promisify } from 'node:util';
import { eventually, platform, RestClient } from '../harness/index.js';
import { ownDeployment, sysadminOf, tenantOf } from '../harness/own-deployment.js';
import { ALL, send } from './calls.js';
import { securitySuite } from './security-suite.js';

const PASSWORD = 'the mail password';
let inbox, deployment, server, system, tenant, anonymous, settings;
const texts = [];
const twilio = createServer(async (request, response) => {
  texts.push(Object.fromEntries(new URLSearchParams(await bodyOf(request))));
  response.writeHead(201).end('{}');
});

// Mail settings are the whole system's, so this cannot use the shared deployment.
beforeAll(async () => {
  server = await mailServer({
    authOptional: false,
    onAuth: ({ password }, _, done) =>
      done(password === PASSWORD ? null : new Error('Wrong password'), { user: 'a' }),
  });
  inbox = server.mails;
  await once(twilio.listen(0, '127.0.0.1'), 'listening');
  deployment = await ownDeployment(platform.shape, {
    THORNBILL_PUBLIC_URL: 'https://iot.example.com/',
    THORNBILL_TRUSTED_PROXIES: '127.0.0.1',
    THORNBILL_OUTBOUND_ALLOW: 'localhost',
    THORNBILL_TWILIO_URL: `http://localhost:${twilio.address().port}`,
  });
  await deployment.start(platform.shape === 'cluster' ? ['tb-core'] : ['thornbill']);
  [system, tenant] = await Promise.all([sysadminOf(deployment), tenantOf(deployment)]);
  anonymous = new RestClient(system.url);
  const jsonValue = {
    ...server.settings,
    smtpPort: String(server.settings.smtpPort),
    username: 'a',
    password: PASSWORD,
  };
  settings = await system.post('/api/admin/settings', { key: 'mail', jsonValue });
}, 120_000);

afterAll(async () => {
  await deployment.destroy();
  await server.stop();
  twilio.close();
});

const tokenMailedTo = (address, name) =>
  eventually(() => {
    const link = new RegExp(`https://iot\\.example\\.com/api/noauth/\\w+\\?${name}=([\\w-]+)`);
    return link.exec(inbox.find(({ to, text }) => to === address && link.test(text)).text)[1];
  });

test('secrets are never returned, and a stored one goes only to the stored server', async () => {
  const slack = { deliveryMethodsConfigs: { SLACK: { method: 'SLACK', botToken: PASSWORD } } };
  await system.post('/api/admin/settings', { key: 'notifications', jsonValue: slack });
  await system.post('/api/admin/settings', {
    key: 'sms',
    jsonValue: { type: 'TWILIO', accountToken: PASSWORD },
  });
  for (const path of [
    'admin/settings/mail',
    'admin/settings/sms',
    'admin/settings/notifications',
    `audit/logs?${ALL}`,
  ]) {
    expect(JSON.stringify(await system.get(`/api/${path}`))).not.toContain(PASSWORD);
  }
  const tryWith = (change) =>
    send(system, 'POST', '/api/admin/settings/testMail', {
      ...settings,
      jsonValue: { ...settings.jsonValue, ...change },
    });
  await system.post('/api/admin/settings', settings);
  expect((await tryWith({})).status).toBe(200);
  expect(inbox.map(({ to }) => to)).toEqual(['sysadmin@thornbill.local']);
  for (const change of [
    { password: 'other' },
    { smtpHost: '::ffff:127.0.0.1' },
    { enableTls: true },
  ]) {
    expect((await tryWith(change)).body).toMatchObject({
      status: 502,
      message: expect.stringMatching(/^Unable to send mail/),
    });
  }
});

test('a new user activates its account, and resets its password, by mail', async () => {
  const email = 'new@example.com';
  await tenant.post('/api/user', { email, authority: 'TENANT_ADMIN' });
  await anonymous.post('/api/noauth/activate', {
    activateToken: await tokenMailedTo(email, 'activateToken'),
    password: 'first password',
  });
  await anonymous.post('/api/noauth/resetPasswordByEmail', { email: 'unknown@example.com' });
  await anonymous.post('/api/noauth/resetPasswordByEmail', { email });
  await anonymous.post('/api/noauth/resetPassword', {
    resetToken: await tokenMailedTo(email, 'resetToken'),
    password: 'second password',
  });
  expect(
    (await (await RestClient.login(system.url, email, 'second password')).get('/api/auth/user'))
      .email,
  ).toBe(email);
});

test('a user that no mail reaches is not kept', async () => {
  const body = { email: 'bounce@example.com', authority: 'TENANT_ADMIN' };
  expect((await send(tenant, 'POST', '/api/user', body)).status).toBe(502);
  expect((await tenant.get(`/api/users?${ALL}&textSearch=bounce`)).data).toEqual([]);
});

test("behind a trusted proxy, one client's failed logins do not stop another", async () => {
  const logIn = async (client, password) => {
    const body = JSON.stringify({ username: tenant.email, password });
    const headers = { 'x-forwarded-for': client };
    return (await fetch(`${system.url}/api/auth/login`, { method: 'POST', headers, body })).status;
  };
  for (let attempt = 0; attempt < 10; attempt++) await logIn('192.0.2.1', 'wrong');
  expect([
    await logIn('192.0.2.1', tenant.password),
    await logIn('192.0.2.2', tenant.password),
  ]).toEqual([429, 200]);
});

describe('the settings for logging in', () =>
  securitySuite(() => ({ system, tenant, inbox, texts })));

test('`thornbill reset-password` lets a user back in', async () => {
  await Promise.all(deployment.running().map((service) => service.stop('SIGTERM')));
  const env = { PATH: process.env.PATH, ...deployment.environment };
  const reset = (email) =>
    promisify(execFile)(process.execPath, ['dist/thornbill/main.js', 'reset-password', email], {
      env,
    });
  await expect(reset('unknown@example.com')).rejects.toMatchObject({
    stderr: 'No user has the email unknown@example.com\n',
  });
  const password = (await reset(tenant.email)).stdout.trim().split(' ').at(-1);
  await deployment.start(platform.shape === 'cluster' ? ['tb-core'] : ['thornbill']);
  const { restUrl } = deployment.endpoints;
  expect((await RestClient.login(restUrl, tenant.email, password)).token).toBeDefined();
  expect((await send(tenant.at(restUrl), 'GET', '/api/auth/user')).status).toBe(401);
}, 120_000);
