import { Refusal, type RefusalReason } from '@thornbill/transport-common';
import { generate, type IConnectPacket, type Packet, parser } from 'mqtt-packet';
import { randomUUID } from 'node:crypto';
import type { Reply } from '../topics/topic-handler.js';
import { publishOf } from './packets.js';
import type { CloseReason, Wire, WirePeer } from './wire.js';

const VERSION = { protocolVersion: 5 };
const SUCCESS = 0x00;
const NO_SUBSCRIPTION_EXISTED = 0x11;
const SERVER_SHUTTING_DOWN = 0x8b;
const TOPIC_FILTER_INVALID = 0x8f;
const SERVER_UNAVAILABLE = 0x88;

const REASON_CODES: Record<RefusalReason, number> = {
  malformed: 0x81,
  badRequest: 0x83,
  notFound: 0x83,
  forbidden: 0x87,
  evicted: 0x8e,
  rateLimited: 0x96,
  unavailable: 0x83,
  wrongTransport: 0x98,
  badClientId: 0x85,
  badToken: 0x86,
  noCredentials: 0x87,
  busy: 0x89,
  timeout: 0x8d,
  unknownEndpoint: 0x90,
  tooLarge: 0x95,
  revoked: 0x98,
  quotaSpent: 0x97,
  deadLettersFull: 0x97,
  badPayload: 0x99,
};
/** A CONNACK and a PUBACK each allow only some of the codes. */
const CONNACK_CODES = {
  ...REASON_CODES,
  unavailable: SERVER_UNAVAILABLE,
  wrongTransport: SERVER_UNAVAILABLE,
  rateLimited: 0x9f,
  revoked: REASON_CODES.noCredentials,
  evicted: REASON_CODES.noCredentials,
};
const PUBACK_CODES = { ...REASON_CODES, tooLarge: REASON_CODES.badPayload };

/** MQTT 5, which aedes does not speak. */
export class Mqtt5Wire implements Wire {
  readonly hasProperties = true;
  private readonly parser = parser(VERSION);
  private wishes: IConnectPacket['properties'];
  private hasClientId = false;
  private state: 'new' | 'connecting' | 'accepted' = 'new';

  constructor(private readonly peer: WirePeer) {
    this.parser.on('packet', (packet) => this.handle(packet));
    this.parser.on('error', (error: Error) => peer.close(new Refusal('malformed', error.message)));
  }

  get receiveMaximum(): number {
    return this.wishes?.receiveMaximum ?? Infinity;
  }

  read(packet: Buffer): void {
    this.parser.parse(packet);
  }

  accept(): void {
    this.state = 'accepted';
    const properties = {
      maximumPacketSize: this.peer.maxPacketBytes,
      // [MQTT-3.2.2-16]
      ...(!this.hasClientId && { assignedClientIdentifier: randomUUID() }),
      // No session outlives its connection.
      ...(this.wishes?.sessionExpiryInterval && { sessionExpiryInterval: 0 }),
    };
    this.peer.write(
      this.described({ cmd: 'connack', reasonCode: SUCCESS, sessionPresent: false }, properties),
    );
    this.peer.onAccepted();
  }

  negativeAck(qos: number, messageId: number, { reason, message }: Refusal): Buffer {
    const cmd = qos === 1 ? 'puback' : 'pubrec';
    const packet = { cmd, messageId, reasonCode: PUBACK_CODES[reason] } as const;
    // [MQTT-3.1.2-29]
    return this.wishes?.requestProblemInformation === false
      ? generate(packet, VERSION)
      : this.explained(packet, message);
  }

  encodePublish(reply: Reply, messageId: number | undefined): Buffer | undefined {
    const { subscriptionIds: subscriptionIdentifier } = reply;
    const properties = subscriptionIdentifier.length > 0 ? { subscriptionIdentifier } : undefined;
    return this.encode({ ...publishOf(reply, messageId), properties });
  }

  close(closeReason: CloseReason): void {
    const isRefusal = closeReason instanceof Refusal;
    const message = isRefusal ? closeReason.message : 'The server is stopping';
    if (this.state !== 'accepted') {
      // No DISCONNECT may follow it [MQTT-3.14.0-1].
      const reasonCode = isRefusal ? CONNACK_CODES[closeReason.reason] : SERVER_UNAVAILABLE;
      this.peer.write(
        this.explained({ cmd: 'connack', reasonCode, sessionPresent: false }, message),
      );
    } else if (closeReason === undefined) {
      this.send({ cmd: 'disconnect', reasonCode: SUCCESS });
    } else {
      const reasonCode = isRefusal ? REASON_CODES[closeReason.reason] : SERVER_SHUTTING_DOWN;
      this.peer.write(this.explained({ cmd: 'disconnect', reasonCode }, message));
    }
  }

  private handle(packet: Packet): void {
    const { peer } = this;
    const { cmd, messageId } = packet;
    if (cmd === 'pingreq') {
      this.send({ cmd: 'pingresp' });
    } else if (cmd === 'subscribe' && packet.subscriptions.length > 0) {
      const granted = packet.subscriptions.map(
        ({ topic, qos }) =>
          peer.onSubscribe(topic, qos, packet.properties?.subscriptionIdentifier) ??
          TOPIC_FILTER_INVALID,
      );
      this.send({ cmd: 'suback', messageId, granted });
    } else if (cmd === 'unsubscribe' && packet.unsubscriptions.length > 0) {
      const granted = packet.unsubscriptions.map((filter) =>
        peer.onUnsubscribe(filter) ? SUCCESS : NO_SUBSCRIPTION_EXISTED,
      );
      this.send({ cmd: 'unsuback', messageId, granted });
    } else if (cmd === 'connect' && this.state === 'new') {
      this.state = 'connecting';
      this.wishes = packet.properties;
      this.hasClientId = packet.clientId !== '';
      if (this.receiveMaximum > 0) peer.onConnect(packet);
      else peer.close(new Refusal('malformed', 'Receive Maximum must not be 0'));
    } else {
      peer.close(new Refusal('malformed', `Unexpected ${cmd.toUpperCase()} packet`));
    }
  }

  private explained(packet: Packet, reasonString: string): Buffer {
    return this.described(packet, { reasonString });
  }

  /** The properties are left out where the client could not take so large a packet [MQTT-3.4.2-2]. */
  private described(packet: Packet, properties: object): Buffer {
    return this.encode({ ...packet, properties } as Packet) ?? generate(packet, VERSION);
  }

  private send(packet: Packet): void {
    const bytes = this.encode(packet);
    if (bytes !== undefined) this.peer.write(bytes);
  }

  /** [MQTT-3.1.2-25] */
  private encode(packet: Packet): Buffer | undefined {
    const bytes = generate(packet, VERSION);
    return bytes.length <= (this.wishes?.maximumPacketSize ?? Infinity) ? bytes : undefined;
  }
}
