import { NodeDefinitionError } from '@thornbill/rule-engine';
import type { SASLOptions } from 'kafkajs';
import type { SecureContextOptions } from 'node:tls';
import { checkedTls } from './credentials.js';

/** Java's producer properties, by which exported chains set up security. */
type Properties = Readonly<Partial<Record<string, string>>>;

const MECHANISMS = ['plain', 'scram-sha-256', 'scram-sha-512'] as const;

const READ =
  /^(client\.id|security\.protocol|sasl\.(mechanism|jaas\.config)|ssl\.(key\.password|truststore\.(type|certificates)|keystore\.(type|key|certificate\.chain)))$/;

export function unreadProperties(properties: Properties): string[] {
  return Object.entries(properties).flatMap(([name, value = '']) => {
    const isRead = name === 'compression.type' ? ['gzip', 'none'].includes(value) : READ.test(name);
    return isRead ? [] : name;
  });
}

const protocolOf = (properties: Properties): string =>
  properties['security.protocol']?.toUpperCase() ?? 'PLAINTEXT';

export function kafkaTls(properties: Properties): SecureContextOptions | undefined {
  if (!protocolOf(properties).endsWith('SSL')) return undefined;
  if (properties['ssl.truststore.location'] || properties['ssl.keystore.location'])
    throw new NodeDefinitionError('Key stores cannot be files: give their contents as PEM');
  // A form's single line can hold a line break only as an escape.
  const pem = (name: string): string | undefined => properties[name]?.replaceAll('\\n', '\n');
  return checkedTls({
    ca: pem('ssl.truststore.certificates'),
    cert: pem('ssl.keystore.certificate.chain'),
    key: pem('ssl.keystore.key'),
    passphrase: properties['ssl.key.password'],
  });
}

export function kafkaSasl(properties: Properties): SASLOptions | undefined {
  if (!protocolOf(properties).startsWith('SASL')) return undefined;
  const mechanism = MECHANISMS.find((each) => each === properties['sasl.mechanism']?.toLowerCase());
  const options = new Map(
    [
      ...(properties['sasl.jaas.config'] ?? '').matchAll(
        /\b(username|password)\s*=\s*(["'])((?:\\.|(?!\2)[^\\])*)\2/g,
      ),
    ].map(([, name, , value = '']) => [name, value.replace(/\\(.)/g, '$1')]),
  );
  const [username, password] = [options.get('username'), options.get('password')];
  if (mechanism === undefined || username === undefined || password === undefined)
    throw new NodeDefinitionError(
      'SASL needs PLAIN or SCRAM in sasl.mechanism, and a username and password in sasl.jaas.config',
    );
  return { mechanism, username, password };
}
