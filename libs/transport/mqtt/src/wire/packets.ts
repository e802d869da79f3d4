import { Refusal } from '@thornbill/transport-common';
import type { IPublishPacket } from 'mqtt-packet';
import type { Reply } from '../topics/topic-handler.js';

/** A packet's first byte, which is the same in every version. */
export const Header = {
  CONNECT: 0x10,
  PUBLISH: 0x30,
  PUBACK: 0x40,
  PUBREC: 0x50,
  PUBREL: 0x62,
  PUBCOMP: 0x70,
  DISCONNECT: 0xe0,
} as const;

export function isPublish(header: number): boolean {
  return (header & 0xf0) === Header.PUBLISH;
}

/** A whole packet without its type and length. */
export function bodyOf(packet: Buffer): Buffer {
  return packet.subarray(endOfVarint(packet, 1));
}

export interface Publish {
  readonly topic: string;
  readonly payload: Buffer;
  readonly qos: number;
  /** 0 at QoS 0. */
  readonly messageId: number;
}

/**
 * A PUBLISH is the same in every version but for MQTT 5's properties, which the device API ignores.
 * It is read here, once, because the general parsers cost a tenth of a message's CPU.
 */
export function readPublish(packet: Buffer, hasProperties: boolean): Publish {
  const qos = (packet.readUInt8(0) >> 1) & 3;
  // [MQTT-3.3.1-4]
  if (qos === 3) throw new Refusal('malformed', 'There is no QoS 3');
  const topicAt = endOfVarint(packet, 1) + 2;
  const idAt = topicAt + (topicAt > packet.length ? 0 : packet.readUInt16BE(topicAt - 2));
  let payloadAt = qos === 0 ? idAt : idAt + 2;
  if (hasProperties) payloadAt = endOfVarint(packet, payloadAt) + valueOfVarint(packet, payloadAt);
  if (payloadAt > packet.length)
    throw new Refusal('malformed', 'The PUBLISH is too short for its topic and properties');
  const topic = packet.toString('utf8', topicAt, idAt);
  const messageId = qos === 0 ? 0 : packet.readUInt16BE(idAt);
  // [MQTT-2.3.1-1], [MQTT-3.3.2-2]
  if (qos > 0 && messageId === 0) throw new Refusal('malformed', 'The PUBLISH has no packet id');
  if (/^$|[#+]/.test(topic))
    throw new Refusal('malformed', 'A PUBLISH needs a topic without wildcards');
  return { topic, payload: packet.subarray(payloadAt), qos, messageId };
}

export function publishOf({ topic, payload, qos }: Reply, messageId?: number): IPublishPacket {
  return { cmd: 'publish', topic, payload, qos, messageId, dup: false, retain: false };
}

function endOfVarint(bytes: Buffer, start: number): number {
  let at = start;
  while ((bytes[at] ?? 0) >= 0x80 && at < start + 3) at++;
  return at + 1;
}

function valueOfVarint(bytes: Buffer, start: number): number {
  let value = 0;
  for (let at = endOfVarint(bytes, start) - 1; at >= start; at--)
    value = value * 0x80 + ((bytes[at] ?? 0) & 0x7f);
  return value;
}

export function messageIdOf(ack: Buffer): number {
  const body = bodyOf(ack);
  if (body.length < 2) throw new Refusal('malformed', 'The packet has no packet id');
  return body.readUInt16BE(0);
}

/** Only MQTT 5 has a reason code, and may leave it out. */
export function isPositive(ack: Buffer): boolean {
  return (bodyOf(ack)[2] ?? 0) < 0x80;
}

/** The same four bytes in every version: MQTT 5 may leave out a reason code of success. */
export function ackOf(header: number, messageId: number): Buffer {
  const bytes = Buffer.allocUnsafe(4);
  bytes[0] = header;
  bytes[1] = 2;
  bytes.writeUInt16BE(messageId, 2);
  return bytes;
}
