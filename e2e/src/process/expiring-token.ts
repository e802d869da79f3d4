import { createDecoder, createSigner } from 'fast-jwt';
import { hkdfSync } from 'node:crypto';
import { readFileSync } from 'node:fs';

/** The same token with a short life, signed with the deployment's own key. */
export function expiringIn(seconds: number, token: string, keyFile: string) {
  const secret = readFileSync(keyFile, 'utf8').trim();
  const key = Buffer.from(hkdfSync('sha512', secret, 'thornbill', 'json web tokens', 64));
  const exp = Math.ceil(Date.now() / 1000) + seconds;
  return createSigner({ key, algorithm: 'HS512' })({ ...createDecoder()(token), exp });
}
