import type { INestApplicationContext } from '@nestjs/common';
import { Installation, keySourceOf, SYSADMIN_EMAIL, TENANT_EMAIL } from '@thornbill/entities';
import { Addresses, type Listener, Settings } from '@thornbill/runtime';
import { isIPv6 } from 'node:net';

const READING = `'{temperature:25}'`;

/** Where everything listens, and at the first start commands to paste for the sample device. */
export async function printWelcome(app: INestApplicationContext): Promise<void> {
  const { bound } = app.get(Addresses);
  const settings = app.get(Settings);
  const endpoint = (
    listener: Listener,
  ): { host: string; port: number; url: string } | undefined => {
    const { address, port } = bound.get(listener) ?? {};
    if (address === undefined || port === undefined) return undefined;
    const host = address === '0.0.0.0' || address === '::' ? '127.0.0.1' : address;
    return { host, port, url: `${listener}://${isIPv6(host) ? `[${host}]` : host}:${port}` };
  };
  const [http, mqtt, coap] = [endpoint('http'), endpoint('mqtt'), endpoint('coap')];
  const lines = [
    'Thornbill is running.',
    http && `  Console   ${http.url}`,
    http && `  REST API  ${http.url}/api, documented at ${http.url}/swagger-ui`,
    mqtt && `  MQTT      ${mqtt.url}`,
    coap && `  CoAP      ${coap.url}`,
    `  Logins    ${SYSADMIN_EMAIL}, ${TENANT_EMAIL}`,
    `  Key       The secret key is in ${keySourceOf(settings)}. Keep a copy with your backups.`,
  ];

  // Logs are collected, a cluster's from the start, and a token does not belong there.
  const installation = app.get(Installation);
  const showsToken = installation.isFirstStart && !settings.ZOOKEEPER_ENABLED;
  const device = showsToken ? await installation.sampleDevice() : null;
  // A token that a user chose could mean something to a shell.
  if (http && device && /^[\w-]+$/.test(device.token)) {
    const path = `/api/v1/${device.token}/telemetry`;
    lines.push(
      '\nSend a reading as the sample device:',
      mqtt &&
        `  mosquitto_pub -q 1 -h ${mqtt.host} -p ${mqtt.port} -t v1/devices/me/telemetry -u ${device.token} -m ${READING}`,
      settings.HTTP_ENABLED ? `  curl -X POST ${http.url}${path} -d ${READING}` : undefined,
      coap && `  coap-client -m post ${coap.url}${path} -e ${READING}`,
      '\nRead it back, with the password of the tenant in $PASSWORD:',
      `  JWT=$(curl -s ${http.url}/api/auth/login --json "{\\"username\\":\\"${TENANT_EMAIL}\\",\\"password\\":\\"$PASSWORD\\"}" | cut -d'"' -f4)`,
      `  curl -H "X-Authorization: Bearer $JWT" ${http.url}/api/plugins/telemetry/DEVICE/${device.id}/values/timeseries`,
    );
  }
  process.stdout.write(`\n${lines.filter(Boolean).join('\n')}\n\n`);
}
