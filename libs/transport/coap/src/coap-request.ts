import type { ParsedPacket } from 'coap-packet';
import type { RemoteInfo } from 'node:dgram';
import { unsignedOf } from './block-uploads.js';

export const GET = '0.01';
export const POST = '0.02';

/** RFC 9175. It tells apart two transfers from one sender to one path. */
const REQUEST_TAG = '292';

export interface CoapRequest {
  readonly code: string;
  readonly path: readonly string[];
  readonly payload: Buffer;
  readonly sender: RemoteInfo;
  readonly block1: Buffer | undefined;
  /** The size of the whole body, if the sender announces it. */
  readonly size1: number;
  readonly tag: string;
}

export function toRequest(
  { code, options, payload }: ParsedPacket,
  sender: RemoteInfo,
): CoapRequest {
  const option = (name: string): Buffer | undefined =>
    options.find((each) => each.name === name)?.value;
  const size1 = option('Size1');
  return {
    code,
    path: options
      .filter(({ name, value }) => name === 'Uri-Path' && value.length > 0)
      .map(({ value }) => value.toString()),
    payload,
    sender,
    block1: option('Block1'),
    size1: size1 === undefined ? 0 : unsignedOf(size1),
    tag: option(REQUEST_TAG)?.toString('hex') ?? '',
  };
}
