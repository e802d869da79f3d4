import type { Credentials } from '@thornbill/transport-common';
import type { Socket } from 'node:net';
import { type DetailedPeerCertificate, TLSSocket } from 'node:tls';
import type { Connect } from './wire/wire.js';

const MAX_CHAIN_LENGTH = 10;

export function asksForProvisioning({ clientId, username }: Connect): boolean {
  return username === 'provision' || clientId === 'provision';
}

/** A client that shows a certificate is judged by that alone. */
export function credentialsOf(
  socket: Socket,
  { clientId, username, password }: Connect,
): Credentials {
  const chain: Buffer[] = [];
  let link: Partial<DetailedPeerCertificate> | undefined =
    socket instanceof TLSSocket ? socket.getPeerCertificate(true) : undefined;
  // A root is its own issuer.
  while (link?.raw !== undefined && link.raw !== chain.at(-1) && chain.length < MAX_CHAIN_LENGTH) {
    chain.push(link.raw);
    link = link.issuerCertificate;
  }
  const [leaf, ...issuers] = chain;
  return leaf
    ? { certificates: [leaf, ...issuers] }
    : { clientId, username, password: password?.toString() };
}
