import { BadInputError, type RuleMessage } from '@thornbill/model';
import { type Outcome, RuleNode, SUCCESS } from '@thornbill/rule-engine';
import type { IConnackPacket, MqttClient } from 'mqtt';
import { addAbortSignal } from 'node:stream';
import { z } from 'zod';
import { expand } from '../common/patterns.js';
import { Slots } from '../common/slots.js';
import { booleanField, countField, portField, textField } from '../configuration-fields.js';
import { BrokerLink, type Lifetime } from './broker-link.js';
import { ANONYMOUS, credentialsField, tlsOf } from './credentials.js';
import { payloadOf } from './encodings.js';
import { EXTERNAL, ExternalNode } from './external-node.js';

const PROTOCOLS = {
  MQTT_3_1: { protocolId: 'MQIsdp', protocolVersion: 3 },
  MQTT_3_1_1: { protocolId: 'MQTT', protocolVersion: 4 },
  MQTT_5: { protocolId: 'MQTT', protocolVersion: 5 },
} as const;
const CONNECT_TIMEOUT_SECONDS = 10;
const MAX_TOPIC_BYTES = 65_535;
const DEFAULT_RECEIVE_MAXIMUM = 65_535;

interface Connection {
  readonly client: MqttClient;
  readonly signal: AbortSignal;
  /** The client ignores the broker's Receive Maximum [MQTT-3.3.4-7]. */
  readonly inFlight: Slots;
}

const configuration = z.object({
  topicPattern: z.string().min(1).describe('The topic. A pattern.'),
  host: z.string().trim().min(1).describe("The broker's host."),
  port: portField.describe("The broker's port."),
  connectTimeoutSec: countField().describe('How long to wait for the connection.'),
  clientId: textField.describe('The client id. Empty is a random one.'),
  appendClientIdSuffix: booleanField.describe(
    'Appends the service id, so that each rule engine has a client id of its own.',
  ),
  cleanSession: booleanField.describe('Asks the broker for a clean session.'),
  retainedMessage: booleanField.describe('Sets the retain flag.'),
  parseToPlainText: booleanField.describe(
    'Sends a body that is a JSON string as plain text, without its quotes.',
  ),
  protocolVersion: z
    .enum(['MQTT_3_1', 'MQTT_3_1_1', 'MQTT_5'])
    .nullish()
    .describe('The version of MQTT.'),
  ssl: booleanField.describe('Connects with TLS.'),
  credentials: credentialsField,
});

@RuleNode({
  ...EXTERNAL,
  type: 'org.thingsboard.rule.engine.mqtt.TbMqttNode',
  name: 'mqtt',
  description: 'Publishes the body to an MQTT broker, at QoS 1.',
  configuration,
  check: ({ ssl, credentials }) => ssl && tlsOf(credentials),
  defaults: {
    topicPattern: 'my-topic',
    host: null,
    port: 1883,
    connectTimeoutSec: CONNECT_TIMEOUT_SECONDS,
    cleanSession: true,
    appendClientIdSuffix: false,
    retainedMessage: false,
    parseToPlainText: false,
    protocolVersion: 'MQTT_3_1_1',
    ssl: false,
    credentials: ANONYMOUS,
  },
  upgrades: [
    (old) => (old.parseToPlainText ??= false),
    (old) => (old.protocolVersion ??= 'MQTT_3_1'),
  ],
})
export class Mqtt extends ExternalNode<typeof configuration> {
  private readonly tls = this.settings.ssl ? tlsOf(this.settings.credentials) : undefined;
  private readonly link = new BrokerLink(
    (lifetime) => this.connect(lifetime),
    (this.settings.connectTimeoutSec || CONNECT_TIMEOUT_SECONDS) * 1000,
  );

  stop(): void {
    this.link.close();
  }

  protected async call(message: RuleMessage): Promise<Outcome> {
    const { topicPattern, retainedMessage: retain, parseToPlainText } = this.settings;
    const topic = expand(topicPattern, message);
    // A broker would close the connection, and fail the other messages on it [MQTT-3.3.2-2].
    if (!/^[^+#\p{Cc}\p{Cs}\p{NChar}]+$/u.test(topic) || Buffer.byteLength(topic) > MAX_TOPIC_BYTES)
      throw new BadInputError(
        'The topic is empty, too long, or has a wildcard or control character',
      );
    const payload = payloadOf(message, parseToPlainText);
    const { client, signal, inFlight } = await this.link.use((open) => Promise.resolve(open));
    // Outside `use`, so that the wait for a slot is not taken for the broker's silence.
    await inFlight.run(message.originator.id, () => {
      signal.throwIfAborted();
      return this.link.use(() => client.publishAsync(topic, payload, { qos: 1, retain }));
    });
    return SUCCESS;
  }

  private async connect(lifetime: Lifetime): Promise<Connection> {
    const { MqttClient } = await import('mqtt');
    const { host, port, clientId, appendClientIdSuffix, credentials, ...settings } = this.settings;
    const suffix = appendClientIdSuffix ? `_${this.context.serviceId}` : '';
    const socket = this.guard.connectToBroker(host, port, this.tls);
    addAbortSignal(lifetime.signal, socket).on('error', (error) => lifetime.abort(error));
    const client = new MqttClient(() => socket, {
      ...PROTOCOLS[settings.protocolVersion ?? 'MQTT_3_1_1'],
      ...(clientId && { clientId: clientId + suffix }),
      ...(credentials?.type === 'basic' && {
        username: credentials.username,
        password: credentials.password,
      }),
      clean: settings.cleanSession,
      reconnectPeriod: 0,
    })
      .on('error', (error) => lifetime.abort(error))
      .on('close', () => lifetime.abort(new Error('The broker closed the connection')));
    const { properties } = await new Promise<IConnackPacket>((resolve) =>
      client.once('connect', resolve),
    );
    const inFlight = new Slots(properties?.receiveMaximum ?? DEFAULT_RECEIVE_MAXIMUM);
    return { client, signal: lifetime.signal, inFlight };
  }
}
