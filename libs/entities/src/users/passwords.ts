import { BadInputError } from '@thornbill/model';
import bcrypt from 'bcrypt';
import { createHash } from 'node:crypto';

const COST = 10;
const MIN_LENGTH = 6;
/** bcrypt ignores whatever follows. */
const MAX_BYTES = 72;
/** Well formed, and the hash of nothing. */
const DECOY = `${bcrypt.genSaltSync(COST)}${'.'.repeat(31)}`;

export const PASSWORD_POLICY = {
  minimumLength: MIN_LENGTH,
  maximumLength: MAX_BYTES,
  allowWhitespaces: true,
};

/** For secrets that we generate, which are too long to guess. */
export function hashOfToken(token: string): string {
  return createHash('sha256').update(token).digest('hex');
}

export async function hashPassword(password: string): Promise<string> {
  if (password.length < MIN_LENGTH || Buffer.byteLength(password) > MAX_BYTES) {
    throw new BadInputError(
      `A password must have at least ${MIN_LENGTH} characters and at most ${MAX_BYTES} bytes`,
    );
  }
  return bcrypt.hash(password, COST);
}

/** Takes as long without a hash, so that timing does not tell which users exist. */
export async function passwordMatches(password: string, hash: string | null): Promise<boolean> {
  const matches = await bcrypt.compare(password, hash ?? DECOY);
  return matches && hash !== null && Buffer.byteLength(password) <= MAX_BYTES;
}
