import { Refusal } from '@thornbill/transport-common';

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
  return packet.subarray(packet.findIndex((byte, index) => index > 0 && byte < 0x80) + 1);
}

export function messageIdOf(ack: Buffer): number {
  const body = bodyOf(ack);
  if (body.length < 2) throw new Refusal('malformed', 'The packet has no packet id');
  return body.readUInt16BE(0);
}

/** The same four bytes in every version: MQTT 5 may leave out a reason code of success. */
export function ackOf(header: number, messageId: number): Buffer {
  const bytes = Buffer.allocUnsafe(4);
  bytes[0] = header;
  bytes[1] = 2;
  bytes.writeUInt16BE(messageId, 2);
  return bytes;
}
