import { payloadTooLarge, Refusal } from '@thornbill/transport-common';

const EMPTY = Buffer.alloc(0);
const MAX_LENGTH_BYTES = 4;

/** Cuts a byte stream into whole MQTT packets, and judges each one's size by its prefix alone. */
export class PacketReader {
  private buffer: Buffer = EMPTY;
  private later: Buffer[] | undefined;
  private missingBytes = 0;
  /** Of the packet that `next` found to be incomplete. Otherwise 0. */
  awaitedSize = 0;

  constructor(private readonly maxLength: number) {}

  /** With its type and its length. */
  get maxPacketBytes(): number {
    const lengthBytes = Math.ceil((32 - Math.clz32(this.maxLength)) / 7);
    return 1 + lengthBytes + this.maxLength;
  }

  /** The first byte of the next packet, which holds its type. */
  get header(): number | undefined {
    return this.buffer[0];
  }

  push(chunk: Buffer): void {
    if (this.buffer.length === 0) this.buffer = chunk;
    else (this.later ??= []).push(chunk);
    if (this.missingBytes > 0) this.missingBytes -= chunk.length;
  }

  /** The next packet, if all of it is here. Throws a `Refusal` on a length that is not allowed. */
  next(): Buffer | undefined {
    if (this.missingBytes > 0) return undefined;
    if (this.later !== undefined) {
      this.buffer = Buffer.concat([this.buffer, ...this.later]);
      this.later = undefined;
    }
    const { buffer } = this;
    const size = this.packetSize();
    if (size === undefined) return undefined;
    if (size > buffer.length) {
      this.missingBytes = size - buffer.length;
      this.awaitedSize = size;
      return undefined;
    }
    this.awaitedSize = 0;
    const isLast = size === buffer.length;
    this.buffer = isLast ? EMPTY : buffer.subarray(size);
    return isLast ? buffer : buffer.subarray(0, size);
  }

  private packetSize(): number | undefined {
    let length = 0;
    for (let index = 0; index < MAX_LENGTH_BYTES; index++) {
      const byte = this.buffer[1 + index];
      if (byte === undefined) return undefined;
      length |= (byte & 0x7f) << (7 * index);
      if (length > this.maxLength) throw payloadTooLarge(this.maxLength);
      if (byte < 0x80) return 2 + index + length;
    }
    throw new Refusal('malformed', 'The packet length takes more than four bytes');
  }
}
