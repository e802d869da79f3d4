import bcrypt from 'bcrypt';
import { createHash } from 'node:crypto';

const COST = 10;
/** bcrypt ignores whatever follows. */
export const MAX_PASSWORD_BYTES = 72;
/** Well formed, and the hash of nothing. It makes a user active who signs in only through a provider. */
export const NO_PASSWORD = `${bcrypt.genSaltSync(COST)}${'.'.repeat(31)}`;

/** For secrets that we generate, which are too long to guess. */
export function hashOfToken(token: string): string {
  return createHash('sha256').update(token).digest('hex');
}

export function hashPassword(password: string): Promise<string> {
  return bcrypt.hash(password, COST);
}

/** Takes as long without a hash, so that timing does not tell which users exist. */
export async function passwordMatches(password: string, hash: string | null): Promise<boolean> {
  const matches = await bcrypt.compare(password, hash ?? NO_PASSWORD);
  return matches && hash !== null && Buffer.byteLength(password) <= MAX_PASSWORD_BYTES;
}
