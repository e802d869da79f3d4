import { newCertificate } from '@thornbill/runtime/testing';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { SMTPServer } from 'smtp-server';
import { eventually, platform } from '../harness/index.js';
import { ownDeployment, sysadminOf, tenantOf } from '../harness/own-deployment.js';
import { tbel, TRANSFORM } from '../harness/probes.js';
import { deadLetters, deviceWithChain, upload } from '../harness/rule-chains.js';
import { send } from './calls.js';

const LOGIN = { username: 'user', password: 'the mail password' };
const STARTTLS = { smtpProtocol: 'smtp', enableTls: true };
const SMTPS = { smtpProtocol: 'smtps', enableTls: false };

const folder = mkdtempSync(join(tmpdir(), 'mail-tls-'));
const issuer = newCertificate(folder, 'Authority', { isAuthority: true });
const CERTIFICATES = {
  trusted: newCertificate(folder, 'mail', { issuer }),
  untrusted: newCertificate(folder, 'mail'),
  "another host's": newCertificate(folder, 'other', { issuer, altName: 'DNS:other.example.com' }),
};

const servers = [];
let deployment, system, tenant;

beforeAll(async () => {
  deployment = await ownDeployment(platform.shape, {
    NODE_EXTRA_CA_CERTS: issuer.certFile,
    THORNBILL_OUTBOUND_ALLOW: '127.0.0.1',
  });
  await deployment.start();
  [system, tenant] = await Promise.all([sysadminOf(deployment), tenantOf(deployment)]);
}, 180_000);

afterAll(async () => {
  await deployment.destroy();
  await Promise.all(servers.map((server) => new Promise((resolve) => server.close(resolve))));
  rmSync(folder, { recursive: true });
}, 60_000);

/** It would take a password in clear too, so that only the client can keep it back. */
async function mailServer(security, certificate) {
  const [logins, mails] = [[], []];
  const { cert, key } = CERTIFICATES[certificate] ?? {};
  const server = new SMTPServer({
    ...(cert ? { cert, key, secure: security === SMTPS } : { disabledCommands: ['STARTTLS'] }),
    allowInsecureAuth: true,
    disableReverseLookup: true,
    onAuth({ password }, { secure }, done) {
      logins.push({ password, secure });
      done(null, { user: 'user' });
    },
    async onData(stream, { secure }, done) {
      const quoted = Buffer.concat(await stream.toArray()).toString();
      mails.push({ secure, text: quoted.replaceAll('=\r\n', '') });
      done();
    },
  }).on('error', () => undefined);
  servers.push(server);
  await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve));
  const address = { smtpHost: '127.0.0.1', smtpPort: server.server.address().port };
  return { logins, mails, settings: { ...address, ...LOGIN, ...security } };
}

const systemMail = (settings) => ({
  key: 'mail',
  jsonValue: { ...settings, mailFrom: 'iot@example.com' },
});

async function sendByNode(configuration) {
  const mail = "{from: 'a@example.com', to: 'b@example.com', body: 'From the node'}";
  const device = await deviceWithChain(
    tenant,
    {
      write: [TRANSFORM, tbel(`{msg: ${mail}, metadata: metadata, msgType: 'SEND_EMAIL'}`)],
      send: ['mail.TbSendEmailNode', configuration],
    },
    [['write', 'Success', 'send']],
  );
  await upload(deployment.endpoints.httpUrl, device, { n: 1 });
  return device;
}

test.each([
  ['STARTTLS', STARTTLS],
  ['SMTPS', SMTPS],
])('over %s, the system and the node log in and send inside TLS', async (_, security) => {
  const { logins, mails, settings } = await mailServer(security, 'trusted');
  await system.post('/api/admin/settings', systemMail(settings));
  await tenant.post('/api/user', {
    email: `${settings.smtpPort}@example.com`,
    authority: 'TENANT_ADMIN',
  });
  expect(mails).toEqual([{ secure: true, text: expect.stringContaining('activateToken') }]);
  await sendByNode(settings);
  await sendByNode({ useSystemSmtpSettings: true });
  const fromNode = { secure: true, text: expect.stringContaining('From the node') };
  await eventually(() => expect(mails.slice(1)).toEqual([fromNode, fromNode]));
  expect(logins).toEqual(Array(3).fill({ password: LOGIN.password, secure: true }));
});

test.each([
  ['STARTTLS', 'untrusted', STARTTLS, 'NODE_EXTRA_CA_CERTS'],
  ['SMTPS', 'untrusted', SMTPS, 'NODE_EXTRA_CA_CERTS'],
  ['STARTTLS', "another host's", STARTTLS, 'does not match'],
  ['SMTPS', "another host's", SMTPS, 'does not match'],
  ['STARTTLS', 'no', STARTTLS, 'STARTTLS'],
  ['SMTPS', 'no', SMTPS, 'does not speak TLS'],
])(
  'over %s, a server with %s certificate gets no password and no mail',
  async (_, certificate, security, cause) => {
    const { logins, mails, settings } = await mailServer(security, certificate);
    const { body } = await send(
      system,
      'POST',
      '/api/admin/settings/testMail',
      systemMail(settings),
    );
    expect(body).toMatchObject({ status: 502, message: expect.stringContaining(cause) });
    const { id } = await sendByNode(settings);
    await eventually(async () =>
      expect(
        (await deadLetters(tenant)).find(({ message }) => message.originator.id === id).cause,
      ).toContain(cause),
    );
    expect([logins, mails]).toEqual([[], []]);
  },
);

test('without a public URL, the settings and the test mail say where links lead', async () => {
  const { mails, settings } = await mailServer(STARTTLS, 'trusted');
  const hint = /http:\/\/localhost.*THORNBILL_PUBLIC_URL/;
  expect((await system.get('/api/admin/settings/mail')).problem).toMatch(hint);
  await system.post('/api/admin/settings/testMail', systemMail(settings));
  expect(mails[0].text).toMatch(hint);
});
