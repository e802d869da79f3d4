import type { Endpoints } from '../api/entities.js';

export interface Credentials {
  credentialsType: 'ACCESS_TOKEN' | 'MQTT_BASIC' | 'X509_CERTIFICATE';
  credentialsId?: string | null;
  credentialsValue?: string | null;
}

export interface MqttLogin {
  clientId?: string | null;
  userName?: string | null;
  password?: string | null;
}

type Endpoint = Endpoints[keyof Endpoints];

export interface Connection {
  credentials: Credentials;
  endpoints: Endpoints;
  /** The console's own address, which stands in for what the operator has not set. */
  page: { protocol: string; hostname: string; port: string };
  /** Its profile's transport is MQTT, which rules out CoAP. */
  isMqttOnly: boolean;
  /** The profile's topic filter, if it has one of its own. */
  topic?: string | null | undefined;
}

export interface ShellCommand {
  protocol: string;
  /** The program, and where to get it. */
  needs: string;
  text: string;
}

const READING = '{"temperature":25}';
const MOSQUITTO = 'mosquitto_pub, from the package mosquitto-clients';

/** For a POSIX shell. A token is text that a user chose. */
function commandLine(...words: (string | number)[]): string {
  return words
    .map(String)
    .map((word) => (/^[\w@%+:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`))
    .join(' ');
}

export function mqttLoginOf({
  credentialsType,
  credentialsId,
  credentialsValue,
}: Credentials): MqttLogin {
  if (credentialsType === 'MQTT_BASIC') return JSON.parse(credentialsValue ?? '{}') as MqttLogin;
  return credentialsType === 'ACCESS_TOKEN' ? { userName: credentialsId } : {};
}

/** A command that sends one reading, for each protocol that the credentials work with. */
export function commandsFor({
  credentials,
  endpoints,
  page,
  topic,
  isMqttOnly,
}: Connection): ShellCommand[] {
  const { http, mqtt, mqtts, coap } = endpoints;
  const hostOf = ({ host }: Endpoint): string => host || page.hostname.replace(/[[\]]/g, '');
  const authority = (endpoint: Endpoint, port: number | string): string =>
    `${hostOf(endpoint).includes(':') ? `[${hostOf(endpoint)}]` : hostOf(endpoint)}${port ? `:${port}` : ''}`;

  const { clientId, userName, password } = mqttLoginOf(credentials);
  const login = Object.entries({ '-i': clientId, '-u': userName, '-P': password }).flatMap(
    ([flag, value]) => (value ? [flag, value] : []),
  );
  const publish = (endpoint: Endpoint, port: number, ...more: string[]): string =>
    commandLine(
      'mosquitto_pub',
      '-q',
      1,
      '-h',
      hostOf(endpoint),
      '-p',
      endpoint.port ?? port,
      ...more,
      ...login,
      '-t',
      (topic ?? 'v1/devices/me/telemetry').replace(/[+#]/g, 'any'),
      '-m',
      READING,
    );

  const hasToken = credentials.credentialsType === 'ACCESS_TOKEN';
  const hasCertificate = credentials.credentialsType === 'X509_CERTIFICATE';
  const path = `/api/v1/${encodeURIComponent(credentials.credentialsId ?? '')}/telemetry`;
  const httpUrl = `${page.protocol}//${authority(http, http.port ?? page.port)}${path}`;
  const tls = [
    '--cafile',
    'ca.pem',
    ...(hasCertificate ? ['--cert', 'device.pem', '--key', 'device.key'] : []),
  ];
  return [
    mqtt.enabled &&
      !hasCertificate && { protocol: 'MQTT', needs: MOSQUITTO, text: publish(mqtt, 1883) },
    mqtts.enabled && {
      protocol: 'MQTT over TLS',
      needs: `${MOSQUITTO}, and the PEM files that it names`,
      text: publish(mqtts, 8883, ...tls),
    },
    http.enabled &&
      hasToken && {
        protocol: 'HTTP',
        needs: 'curl',
        text: commandLine('curl', httpUrl, '-H', 'Content-Type: application/json', '-d', READING),
      },
    coap.enabled &&
      !isMqttOnly &&
      hasToken && {
        protocol: 'CoAP',
        needs: 'coap-client from libcoap, which Debian installs as coap-client-notls',
        text: commandLine(
          'coap-client',
          '-m',
          'post',
          `coap://${authority(coap, coap.port ?? '')}${path}`,
          '-e',
          READING,
        ),
      },
  ].filter((command) => command !== false);
}
