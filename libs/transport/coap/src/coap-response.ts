import type { PayloadFormat } from '@thornbill/transport-common';
import { LRUCache } from 'lru-cache';
import { crc32 } from 'node:zlib';
import type { CoapRequest } from './coap-request.js';

const JSON_CONTENT = 50;
const OCTET_STREAM = 42;
/** 1024 bytes. */
const LARGEST_SIZE_EXPONENT = 6;
const TRANSFER_LIFETIME_MS = 300_000;
const MEMORY_BYTES = 64 * 1024 * 1024;
const TRANSFER_OVERHEAD_BYTES = 512;

export interface CoapResponse {
  readonly code: string;
  readonly options?: Record<string, Buffer | number> | undefined;
  readonly payload?: Buffer | undefined;
  /** The payload is held elsewhere anyway, and costs a transfer no memory. */
  readonly isShared?: boolean;
}

export function content(
  request: CoapRequest,
  format: Pick<PayloadFormat, 'isJson'>,
  payload: Buffer,
  code = '2.05',
): CoapResponse {
  const type = format.isJson ? (request.contentFormat ?? JSON_CONTENT) : OCTET_STREAM;
  return { code, payload, options: { 'Content-Format': unsigned(type) } };
}

/** The shortest form, as RFC 7252 §3.2 asks. */
export function unsigned(value: number): Buffer {
  const bytes: number[] = [];
  for (let rest = value; rest > 0; rest = Math.floor(rest / 256)) bytes.unshift(rest % 256);
  return Buffer.from(bytes);
}

/** Cuts responses into Block2 blocks (RFC 7959), and keeps each whole until its blocks are fetched. */
export class BlockDownloads {
  private readonly transfers = new LRUCache<string, CoapResponse>({
    maxSize: MEMORY_BYTES,
    sizeCalculation: ({ payload, isShared }) =>
      (isShared ? 0 : (payload?.length ?? 0)) + TRANSFER_OVERHEAD_BYTES,
    ttl: TRANSFER_LIFETIME_MS,
    updateAgeOnGet: true,
  });

  /** The next block of a response that has begun. */
  continuation(request: CoapRequest): CoapResponse | undefined {
    const whole = blockNumberOf(request) > 0 ? this.transfers.get(keyOf(request)) : undefined;
    return whole && blockOf(whole, request);
  }

  /** The response itself if it fits one block, and otherwise the block that was asked for. */
  begin(request: CoapRequest, response: CoapResponse): CoapResponse {
    const { payload, code } = response;
    if (payload === undefined || !code.startsWith('2.')) return response;
    if (payload.length <= 16 << sizeExponentOf(request) && blockNumberOf(request) === 0)
      return response;
    const options = {
      ...response.options,
      ETag: unsigned(crc32(payload) || 1),
      Size2: unsigned(payload.length),
    };
    const { Observe, Block1, ...later }: Record<string, Buffer | number> = options;
    this.transfers.set(keyOf(request), { ...response, options: later });
    return blockOf({ ...response, options }, request);
  }
}

export function blockNumberOf({ block2 }: CoapRequest): number {
  return (block2 ?? 0) >>> 4;
}

function sizeExponentOf({ block2 }: CoapRequest): number {
  return Math.min((block2 ?? LARGEST_SIZE_EXPONENT) & 0b111, LARGEST_SIZE_EXPONENT);
}

function blockOf(
  { code, options, payload = Buffer.alloc(0) }: CoapResponse,
  request: CoapRequest,
): CoapResponse {
  const [number, exponent] = [blockNumberOf(request), sizeExponentOf(request)];
  const size = 16 << exponent;
  if (number * size >= payload.length) return { code: '4.02' };
  const hasMore = (number + 1) * size < payload.length;
  const Block2 = unsigned(number * 16 + (hasMore ? 0b1000 : 0) + exponent);
  return {
    code,
    options: { ...options, Block2 },
    payload: payload.subarray(number * size, (number + 1) * size),
  };
}

function keyOf({ sender, path, query }: CoapRequest): string {
  return JSON.stringify([sender.address, sender.port, path, query]);
}
