import type { Endpoints } from '../api/entities.js';
import type { Answer } from '../api/operations.js';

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
  upload: Answer<'get', '/api/deviceProfileInfo/{deviceProfileId}/sampleUpload'>;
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

/** A shell's arguments cannot hold every byte, so these go through a pipe. */
function piped(base64: string, command: string): string {
  const escapes = Array.from(
    atob(base64),
    (byte) => `\\${byte.charCodeAt(0).toString(8).padStart(3, '0')}`,
  );
  return `${commandLine('printf', escapes.join(''))} | ${command}`;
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
export function commandsFor({ credentials, endpoints, page, upload }: Connection): ShellCommand[] {
  const { http, mqtt, mqtts, coap } = endpoints;
  const hostOf = ({ host }: Endpoint): string => host || page.hostname.replace(/[[\]]/g, '');
  const authority = (endpoint: Endpoint, port: number | string): string =>
    `${hostOf(endpoint).includes(':') ? `[${hostOf(endpoint)}]` : hostOf(endpoint)}${port ? `:${port}` : ''}`;

  const { clientId, userName, password } = mqttLoginOf(credentials);
  const login = Object.entries({ '-i': clientId, '-u': userName, '-P': password }).flatMap(
    ([flag, value]) => (value ? [flag, value] : []),
  );
  const send = (protocol: 'MQTT' | 'COAP', ...words: (string | number)[]): string => {
    const [fromPipe, fromText] = protocol === 'MQTT' ? [['-s'], '-m'] : [['-f', '-'], '-e'];
    return upload.protobuf !== null
      ? piped(upload.protobuf, commandLine(...words, ...fromPipe))
      : commandLine(...words, fromText, READING);
  };
  const publish = (endpoint: Endpoint, port: number, ...more: string[]): string =>
    send(
      'MQTT',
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
      upload.topic.replace(/[+#]/g, 'any'),
    );

  const takes = (protocol: string): boolean => ['DEFAULT', protocol].includes(upload.transportType);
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
      takes('MQTT') &&
      !hasCertificate && { protocol: 'MQTT', needs: MOSQUITTO, text: publish(mqtt, 1883) },
    mqtts.enabled &&
      takes('MQTT') && {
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
      takes('COAP') &&
      hasToken && {
        protocol: 'CoAP',
        needs: 'coap-client from libcoap, which Debian installs as coap-client-notls',
        text: send(
          'COAP',
          'coap-client',
          '-m',
          'post',
          `coap://${authority(coap, coap.port ?? '')}${path}`,
        ),
      },
  ].filter((command) => command !== false);
}
