import type { Uuid } from '@thornbill/model';
import murmur from 'murmurhash3js-revisited';
import { createHash } from 'node:crypto';

/** Each gives the first four bytes of its digest, read as a little-endian signed integer. */
const HASH_FUNCTIONS = {
  // The library prints the two output words big-endian, so the low half of the first is second.
  murmur3_128: (bytes: Buffer) => parseInt(murmur.x64.hash128(bytes).slice(8, 16), 16) | 0,
  murmur3_32: (bytes: Buffer) => murmur.x86.hash32(bytes) | 0,
  sha256: (bytes: Buffer) => createHash('sha256').update(bytes).digest().readInt32LE(),
};

export type HashFunctionName = keyof typeof HASH_FUNCTIONS;

/** ThingsBoard's hash of an entity. It takes microseconds: keep the result per device. */
export function hashOf(id: Uuid, hashFunction: HashFunctionName): number {
  return HASH_FUNCTIONS[hashFunction](Buffer.from(id.replaceAll('-', ''), 'hex').swap64());
}

export function partitionOfHash(hash: number, partitions: number): number {
  return Math.abs(hash % partitions);
}
