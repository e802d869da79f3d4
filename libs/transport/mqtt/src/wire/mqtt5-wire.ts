import { Refusal, type RefusalReason } from '@thornbill/transport-common';
import {
  generate,
  type IConnectPacket,
  type IPublishPacket,
  type Packet,
  parser,
} from 'mqtt-packet';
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
  private state: 'new' | 'connecting' | 'accepted' = 'new';

  constructor(private readonly peer: WirePeer) {
    this.parser.on('packet', (packet) => this.handle(packet));
    this.parser.on('error', (error: Error) => peer.close(new Refusal('malformed', error.message)));
  }

  read(packet: Buffer): void {
    this.parser.parse(packet);
  }

  accept(): void {
    this.state = 'accepted';
    this.send({ cmd: 'connack', reasonCode: SUCCESS, sessionPresent: false });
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

  publish(packet: IPublishPacket): boolean {
    return this.send(packet);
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
        ({ topic, qos }) => peer.onSubscribe(topic, qos) ?? TOPIC_FILTER_INVALID,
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
      peer.onConnect(packet);
    } else {
      peer.close(new Refusal('malformed', `Unexpected ${cmd.toUpperCase()} packet`));
    }
  }

  /** The reason is left out where the client could not take so large a packet [MQTT-3.4.2-2]. */
  private explained(packet: Packet, reasonString: string): Buffer {
    const bytes = generate({ ...packet, properties: { reasonString } } as Packet, VERSION);
    return this.fits(bytes) ? bytes : generate(packet, VERSION);
  }

  private send(packet: Packet): boolean {
    const bytes = generate(packet, VERSION);
    // [MQTT-3.1.2-25]
    if (this.fits(bytes)) this.peer.write(bytes);
    return this.fits(bytes);
  }

  private fits(bytes: Buffer): boolean {
    return bytes.length <= (this.wishes?.maximumPacketSize ?? Infinity);
  }
}
