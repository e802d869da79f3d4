import { eventually } from '@thornbill/runtime/testing/waiting';
import { copyFileSync, mkdtempSync, rmSync } from 'node:fs';
import { once } from 'node:events';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { connect } from 'node:tls';
import { newCertificate } from '@thornbill/runtime/testing';
import { closeClients, mqttDevice, newProfile, setCredentials } from '../harness/device-clients.js';
import { ownDeployment, tenantOf } from '../harness/own-deployment.js';

const folder = mkdtempSync(join(tmpdir(), 'thornbill-tls-'));
const certificate = (name: string, options = {}) => newCertificate(folder, name, options);
const authority = certificate('authority', { isAuthority: true });
const server = certificate('first', { issuer: authority });
const files = (prefix: string) => ({
  [`${prefix}_ENABLED`]: 'true',
  [`${prefix}_PEM_CERT`]: server.certFile,
  [`${prefix}_PEM_KEY`]: server.keyFile,
  TB_TRANSPORT_SSL_CERTIFICATE_RELOAD_CHECK_INTERVAL_SECONDS: '1',
});
let deployment, tenant, mqttPort, httpPort;

beforeAll(async () => {
  deployment = await ownDeployment('cluster');
  const [mqtt, http] = await Promise.all([
    deployment.launch('transport-mqtt', {
      ...files('MQTT_SSL'),
      MQTT_SSL_BIND_ADDRESS: '127.0.0.1',
      MQTT_SSL_BIND_PORT: '0',
    }).ready,
    deployment.launch('transport-http', files('SSL')).ready,
    deployment.start(['tb-core']),
  ]);
  [mqttPort, httpPort] = [mqtt.ports.get('mqtts'), http.ports.get('http')];
  tenant = await tenantOf(deployment);
}, 120_000);
afterEach(closeClients);
afterAll(async () => {
  await deployment.destroy();
  rmSync(folder, { recursive: true });
});

const connects = ({ cert, key } = {}, username = undefined) =>
  mqttDevice(`mqtts://127.0.0.1:${mqttPort}`, username, { ca: authority.own, cert, key }).then(
    () => 0,
    (error) => error.code ?? error,
  );

test('a token works over TLS, and a certificate is judged by itself alone', async () => {
  const [withToken, withCertificate] = [await tenant.newDevice(), await tenant.newDevice()];
  const own = certificate('own', { issuer: authority });
  await setCredentials(tenant, withCertificate, 'X509_CERTIFICATE', own.cert);
  expect([
    await connects({}, withToken.token),
    await connects(own),
    await connects(certificate('own'), withToken.token),
  ]).toEqual([0, 0, 0x87]);
}, 60_000);

test('a chain that a profile trusts makes a device, and renews its certificate', async () => {
  const factory = certificate('factory', { isAuthority: true });
  const line = certificate('line', { issuer: factory, isAuthority: true });
  const provision = {
    type: 'X509_CERTIFICATE_CHAIN',
    provisionDeviceSecret: factory.own,
    certificateRegExPattern: '(.*)\\.fleet',
    allowCreateNewDevicesByX509Certificate: true,
  };
  await newProfile(tenant, undefined, { provision });
  const [first, renewed] = [1, 2].map(() => certificate('pump.fleet', { issuer: line }));
  expect([await connects(first), await connects(renewed)]).toEqual([0, 0]);
  const { id } = await tenant.get('/api/tenant/device?deviceName=pump');
  expect((await tenant.get(`/api/device/${id.id}/credentials`)).credentialsValue).toBe(
    renewed.own.replace(/-----.*?-----|\n/g, ''),
  );

  const impostor = certificate('factory', { isAuthority: true });
  const forged = certificate('valve.fleet', { issuer: impostor });
  const refused = [
    { ...forged, cert: forged.own + factory.own },
    certificate('valve.fleet', { issuer: first }),
    certificate('unmatched', { issuer: line }),
  ];
  for (const each of refused) expect(await connects(each)).toBe(0x87);
}, 60_000);

test('both listeners take up a new certificate without a restart', async () => {
  const served = () =>
    Promise.all(
      [mqttPort, httpPort].map(async (port) => {
        const socket = connect({ host: '127.0.0.1', port, ca: authority.own });
        await once(socket, 'secureConnect');
        const name = socket.getPeerCertificate().subject.CN;
        socket.destroy();
        return name;
      }),
    );
  expect(await served()).toEqual(['first', 'first']);
  const next = certificate('second', { issuer: authority });
  copyFileSync(next.certFile, server.certFile);
  copyFileSync(next.keyFile, server.keyFile);
  await eventually(async () => expect(await served()).toEqual(['second', 'second']));
});
