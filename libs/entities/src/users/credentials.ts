import type { Sql } from '@thornbill/database';
import type { Uuid } from '@thornbill/model';
import { NotFoundError } from '../common/errors.js';
import { randomAlphanumerics } from '../common/random-text.js';
import { secondFactorTable } from '../two-factor/second-factor.js';
import { storedEmail } from './email.js';
import { hashPassword } from './passwords.js';
import { type UserCredentials, userCredentialsTable, userKind } from './user.js';

export const GENERATED_PASSWORD_LENGTH = 20;

/** Makes every activation and reset link that was handed out useless. */
export const NO_LINKS = {
  activationTokenHash: null,
  activationExpiryTime: null,
  resetTokenHash: null,
  resetExpiryTime: null,
};

export const NO_FAILURES = { failedLogins: 0, failedCodes: 0, failedCodeTimes: [] };

export type CredentialsChange = Partial<Omit<UserCredentials, 'userId' | 'tokenEpoch'>>;

export async function credentialsOf({ manager }: Sql, userId: Uuid): Promise<UserCredentials> {
  const credentials = await manager.findOneBy(userCredentialsTable, { userId });
  if (credentials === null) throw new NotFoundError();
  return credentials;
}

/** Changes a user's credentials, and ends all its sessions and links. */
export async function revokeAll(
  { manager }: Sql,
  userId: Uuid,
  fields: CredentialsChange,
): Promise<void> {
  const tokenEpoch = (): string => 'token_epoch + 1';
  await manager.update(userCredentialsTable, userId, { ...fields, ...NO_LINKS, tokenEpoch });
}

/** For whoever has the database: enables the account, removes its second factors, and gives its new password. */
export async function recoverAccount(sql: Sql, email: string): Promise<string> {
  const user = await sql.manager.findOneBy(userKind.table, {
    email: await storedEmail(sql, email),
  });
  if (user === null) throw new NotFoundError(`No user has the email ${email}`);
  const password = randomAlphanumerics(GENERATED_PASSWORD_LENGTH);
  const passwordHash = await hashPassword(password);
  await revokeAll(sql, user.id, {
    ...NO_FAILURES,
    passwordHash,
    passwordTime: Date.now(),
    enabled: true,
  });
  await sql.manager.delete(secondFactorTable, { userId: user.id });
  return password;
}
