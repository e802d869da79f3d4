import { BadInputError } from '@thornbill/model';
import { HOTP, Secret, TOTP } from 'otpauth';

/** RFC 4226 asks for at least 128 bits. */
const BASE32_SECRET = /^[A-Z2-7]{26,128}$/;

/** The address that an authenticator app reads from a QR code, with a new secret. */
export function newAuthUrl(issuer: string, email: string): string {
  const [shownIssuer, account] = [encodeURIComponent(issuer), encodeURIComponent(email)];
  const label = `${shownIssuer}:${account.replace('%40', '@')}`;
  return `otpauth://totp/${label}?issuer=${shownIssuer}&secret=${new Secret({ size: 20 }).base32}`;
}

export function secretIn(authUrl: string): string {
  const secret = URL.parse(authUrl)?.searchParams.get('secret') ?? '';
  if (!BASE32_SECRET.test(secret))
    throw new BadInputError('The authUrl needs a secret of at least 26 base32 characters');
  return secret;
}

/** The time step whose code this is, if it is the present one or the one before. */
export function stepOf(base32: string, token: string): number | undefined {
  if (!/^\d{6}$/.test(token)) return undefined;
  const secret = Secret.fromBase32(base32);
  const now = TOTP.counter({ timestamp: Date.now() });
  return [now, now - 1].find(
    (counter) => HOTP.validate({ token, secret, counter, window: 0 }) === 0,
  );
}
