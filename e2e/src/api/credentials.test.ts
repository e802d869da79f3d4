import { newCertificate } from '@thornbill/runtime/testing';
import { createHash } from 'node:crypto';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { closeClients, mqttDevice, newProfile, setCredentials } from '../harness/device-clients.js';
import { newTenant, platform, RestClient, unique } from '../harness/index.js';

const folder = mkdtempSync(join(tmpdir(), 'thornbill-credentials-'));
const issuer = newCertificate(folder, 'factory', { isAuthority: true });
const leaf = newCertificate(folder, 'pump', { issuer });
rmSync(folder, { recursive: true });

let tenant, device;
const stored = () => tenant.get(`/api/device/${device.id}/credentials`);
beforeAll(async () => {
  tenant = await newTenant();
  device = await tenant.newDevice();
});
afterEach(closeClients);

test.each([
  ['a word', 'hello', /400.*must be an X.509 certificate/],
  ['half a certificate', leaf.own.slice(0, 200), /400.*must be an X.509 certificate/],
  ['a private key', leaf.key, /400.*private key/],
  ['a certificate with its key', leaf.own + leaf.key, /400.*private key/],
])('%s is no certificate, and the device keeps its token', async (_, text, cause) => {
  await expect(setCredentials(tenant, device, 'X509_CERTIFICATE', text)).rejects.toThrow(cause);
  expect((await stored()).credentialsId).toBe(device.token);
});

test('of a chain the first certificate is stored, and what is stored can be saved again', async () => {
  const base64 = leaf.own.replace(/-----.*?-----|\n/g, '');
  const credentialsId = createHash('sha3-256').update(base64).digest('hex');
  for (const text of [`subject=pump\r\n${leaf.cert.replaceAll('\n', ' \r\n')}`, base64]) {
    await setCredentials(tenant, device, 'X509_CERTIFICATE', text);
    expect(await stored()).toMatchObject({ credentialsId, credentialsValue: base64 });
  }
});

test('a token, a client id and a user name are trimmed', async () => {
  const [token, clientId, userName] = ['token', 'client', 'user'].map((each) => unique(each));
  await setCredentials(tenant, device, 'ACCESS_TOKEN', `${token} \u200B\n`);
  await mqttDevice(platform.mqttUrl, token);
  const login = { clientId: `\u200E ${clientId}`, userName: `${userName}\u200B `, password: 'p ' };
  await setCredentials(tenant, device, 'MQTT_BASIC', login);
  await mqttDevice(platform.mqttUrl, userName, { clientId, password: 'p ' });
  expect(JSON.parse((await stored()).credentialsValue)).toEqual({
    clientId,
    userName,
    password: 'p ',
  });
});

test.each(['', ' ', '\u200B'])(
  'spaces around a provision key and secret do not count (%j)',
  async (space) => {
    const [key, token] = [unique('key'), unique('token')];
    const provision = { type: 'ALLOW_CREATE_NEW_DEVICES', provisionDeviceSecret: 'secret \u200B' };
    await newProfile(tenant, undefined, { provision, provisionDeviceKey: `${key}\u200B ` });
    const answer = await new RestClient(platform.httpUrl).post('/api/v1/provision', {
      provisionDeviceKey: key + space,
      provisionDeviceSecret: `secret${space}`,
      credentialsType: 'ACCESS_TOKEN',
      token: `${token} `,
    });
    expect(answer).toMatchObject({ status: 'SUCCESS', credentialsValue: token });
  },
);
