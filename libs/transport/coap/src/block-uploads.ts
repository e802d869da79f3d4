import { payloadTooLarge, Refusal } from '@thornbill/transport-common';
import { LRUCache } from 'lru-cache';

const TRANSFER_LIFETIME_MS = 300_000;
const MIN_MEMORY_BYTES = 64 * 1024 * 1024;
/** What a block costs beside its payload: it keeps its whole datagram. */
const BLOCK_OVERHEAD_BYTES = 256;
const RESERVED_SIZE_EXPONENT = 7;

interface Transfer {
  readonly blocks: Buffer[];
  readonly bytes: number;
}

/** A block came without those before it. */
export class IncompleteUpload extends Refusal {
  constructor() {
    super('malformed', 'An earlier block is missing. Send the upload again from its start');
  }
}

/** Joins Block1 transfers (RFC 7959) in bounded memory, which the `coap` server's own does not. */
export class BlockUploads {
  private readonly transfers: LRUCache<string, Transfer>;

  constructor(private readonly maxBytes: number) {
    this.transfers = new LRUCache({
      maxSize: Math.max(MIN_MEMORY_BYTES, 2 * maxBytes),
      sizeCalculation: ({ blocks, bytes }) => bytes + blocks.length * BLOCK_OVERHEAD_BYTES,
      ttl: TRANSFER_LIFETIME_MS,
    });
  }

  /** The whole body after its last block, and undefined before. Throws a `Refusal`. */
  add(key: string, option: Buffer, payload: Buffer): Buffer | undefined {
    const value = unsignedOf(option);
    const sizeExponent = value & 0b111;
    const hasMore = (value & 0b1000) !== 0;
    if (option.length > 3 || sizeExponent === RESERVED_SIZE_EXPONENT) {
      throw new Refusal('malformed', 'The Block1 option is not valid');
    }
    const offset = (value >> 4) * (16 << sizeExponent);
    const earlier = offset === 0 ? { blocks: [], bytes: 0 } : this.transfers.get(key);
    this.transfers.delete(key);
    if (earlier?.bytes !== offset) throw new IncompleteUpload();
    const bytes = offset + payload.length;
    if (bytes > this.maxBytes) throw payloadTooLarge(this.maxBytes);

    const { blocks }: Transfer = earlier;
    blocks.push(payload);
    if (!hasMore) return Buffer.concat(blocks);
    this.transfers.set(key, { blocks, bytes });
    return undefined;
  }
}

export function unsignedOf(option: Buffer): number {
  return option.reduce((value, byte) => value * 256 + byte, 0);
}
