import type { ParsedPacket } from 'coap-packet';
import type { RemoteInfo } from 'node:dgram';
import { unsignedOf } from './block-uploads.js';

export const GET = '0.01';
export const POST = '0.02';

/** RFC 9175. It tells apart two transfers from one sender to one path. */
const REQUEST_TAG = '292';

/** The critical options that the parser has a name for, and that are not served. It numbers the rest. */
const UNSUPPORTED = /^(If-|Proxy-|Q-Block|OCF-|OSCORE$|\d*[13579]$)/;

export interface CoapRequest {
  readonly code: string;
  readonly path: readonly string[];
  readonly query: readonly string[];
  readonly token: Buffer;
  readonly isConfirmable: boolean;
  readonly observe: number | undefined;
  readonly contentFormat: number | undefined;
  readonly block2: number | undefined;
  readonly payload: Buffer;
  readonly sender: RemoteInfo;
  readonly block1: Buffer | undefined;
  /** The size of the whole body, if the sender announces it. */
  readonly size1: number;
  readonly tag: string;
  /** An option that must not be ignored (RFC 7252 §5.4.1). */
  readonly unsupportedOption: string | undefined;
}

export function toRequest(
  { code, options, payload, token, confirmable }: ParsedPacket,
  sender: RemoteInfo,
): CoapRequest {
  const option = (name: string): Buffer | undefined =>
    options.find((each) => each.name === name)?.value;
  const number = (name: string): number | undefined => {
    const value = option(name);
    return value && unsignedOf(value);
  };
  const texts = (wanted: string): string[] =>
    options
      .filter(({ name, value }) => name === wanted && value.length > 0)
      .map(({ value }) => value.toString());
  return {
    code,
    path: texts('Uri-Path'),
    query: texts('Uri-Query'),
    token,
    isConfirmable: confirmable,
    observe: number('Observe'),
    contentFormat: number('Content-Format'),
    block2: number('Block2'),
    payload,
    sender,
    block1: option('Block1'),
    size1: number('Size1') ?? 0,
    tag: option(REQUEST_TAG)?.toString('hex') ?? '',
    unsupportedOption: options
      .map(({ name }) => String(name))
      .find((name) => UNSUPPORTED.test(name)),
  };
}

export function parameterOf({ query }: CoapRequest, name: string): string | undefined {
  return query.find((each) => each.startsWith(`${name}=`))?.slice(name.length + 1);
}
