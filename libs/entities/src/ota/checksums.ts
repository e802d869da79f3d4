import murmur from 'murmurhash3js-revisited';
import { createHash } from 'node:crypto';
import { crc32 } from 'node:zlib';

export const CHECKSUM_ALGORITHMS = [
  'MD5',
  'SHA256',
  'SHA384',
  'SHA512',
  'CRC32',
  'MURMUR3_32',
  'MURMUR3_128',
] as const;

export type ChecksumAlgorithm = (typeof CHECKSUM_ALGORITHMS)[number];

/** In hex. Those that are integers are written least byte first, as ThingsBoard's devices expect. */
export function checksumOf(algorithm: ChecksumAlgorithm, bytes: Buffer): string {
  switch (algorithm) {
    case 'CRC32':
      return littleEndian(crc32(bytes));
    case 'MURMUR3_32':
      return littleEndian(murmur.x86.hash32(bytes));
    case 'MURMUR3_128':
      return Buffer.from(murmur.x64.hash128(bytes), 'hex').swap64().toString('hex');
    default:
      return createHash(algorithm).update(bytes).digest('hex');
  }
}

function littleEndian(value: number): string {
  const bytes = Buffer.alloc(4);
  bytes.writeUInt32LE(value >>> 0);
  return bytes.toString('hex');
}
