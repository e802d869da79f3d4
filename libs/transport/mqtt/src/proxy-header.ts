import { Refusal } from '@thornbill/transport-common';
import { isIP, type Socket, SocketAddress } from 'node:net';

const V1_SIGNATURE = Buffer.from('PROXY ');
const V1_MAX_LENGTH = 107;
const V2_SIGNATURE = Buffer.from('\r\n\r\n\0\r\nQUIT\n');
const V2_FIXED_LENGTH = 16;
const V2_PROXY = 0x21;
const V2_LOCAL = 0x20;

interface ProxyHeader {
  readonly length: number;
  /** Undefined for the proxy's own connection, such as a health check. */
  readonly address: string | undefined;
}

/** Takes HAProxy's PROXY header off a socket, which is left paused. Rejects with a `Refusal`. */
export function readProxyHeader(socket: Socket, timeoutMs: number): Promise<string | undefined> {
  return new Promise((resolve, reject) => {
    let bytes = Buffer.alloc(0);
    const stop = (): void => {
      clearTimeout(timer);
      socket.off('readable', read).off('end', giveUp).off('close', giveUp);
    };
    const fail = (refusal: Refusal): void => {
      stop();
      reject(refusal);
    };
    const giveUp = (): void => fail(new Refusal('timeout', 'No PROXY header arrived'));
    const read = (): void => {
      bytes = Buffer.concat([bytes, (socket.read() as Buffer | null) ?? Buffer.alloc(0)]);
      const header = parse(bytes);
      if (header === 'invalid')
        fail(new Refusal('malformed', 'The connection starts with no valid PROXY header'));
      if (typeof header === 'string') return;
      stop();
      if (bytes.length > header.length) socket.unshift(bytes.subarray(header.length));
      resolve(header.address);
    };
    const timer = setTimeout(giveUp, timeoutMs);
    socket.on('readable', read).on('end', giveUp).on('close', giveUp);
  });
}

function parse(bytes: Buffer): ProxyHeader | 'incomplete' | 'invalid' {
  const mayBe = (signature: Buffer): boolean =>
    signature.subarray(0, bytes.length).equals(bytes.subarray(0, signature.length));
  if (mayBe(V1_SIGNATURE)) {
    const end = bytes.subarray(0, V1_MAX_LENGTH).indexOf('\r\n');
    if (end < 0) return bytes.length < V1_MAX_LENGTH ? 'incomplete' : 'invalid';
    const [, family, address = ''] = bytes.toString('latin1', 0, end).split(' ');
    if (family === 'UNKNOWN') return { length: end + 2, address: undefined };
    return family === `TCP${isIP(address) || ''}` && address
      ? { length: end + 2, address }
      : 'invalid';
  }
  if (!mayBe(V2_SIGNATURE)) return 'invalid';
  if (bytes.length < V2_FIXED_LENGTH) return 'incomplete';
  const length = V2_FIXED_LENGTH + bytes.readUInt16BE(14);
  if (bytes.length < length) return 'incomplete';
  if (bytes[12] !== V2_PROXY)
    return bytes[12] === V2_LOCAL ? { length, address: undefined } : 'invalid';
  const body = bytes.subarray(V2_FIXED_LENGTH, length);
  switch (bytes.readUInt8(13) >> 4) {
    case 1:
      return body.length < 12 ? 'invalid' : { length, address: body.subarray(0, 4).join('.') };
    case 2: {
      if (body.length < 36) return 'invalid';
      const address = body.toString('hex', 0, 16).replace(/.{4}(?!$)/g, '$&:');
      return { length, address: new SocketAddress({ address, family: 'ipv6' }).address };
    }
    default:
      return { length, address: undefined };
  }
}
