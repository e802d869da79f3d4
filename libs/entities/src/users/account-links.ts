import { Injectable } from '@nestjs/common';
import { MS_IN } from '@thornbill/conditions';
import { Database, type Sql } from '@thornbill/database';
import { BadInputError, type Uuid } from '@thornbill/model';
import { createHmac } from 'node:crypto';
import type { Scope } from '../common/scope.js';
import { SecretKey } from '../installation/secret-key.js';
import { hashOfToken } from './passwords.js';
import { PASSWORD_SETTINGS, SecuritySettings } from './security-settings.js';
import { userCredentialsTable } from './user.js';
import { UserService } from './user.service.js';

export type LinkPurpose = 'activation' | 'reset';

/** A link that would expire sooner than this is replaced. */
const MIN_REMAINING_MS = 15 * 60_000;

/** The tokens in the links that let a user set its password. */
@Injectable()
export class AccountLinks {
  private readonly key: Buffer;

  constructor(
    private readonly database: Database,
    private readonly users: UserService,
    private readonly settings: SecuritySettings,
    secretKey: SecretKey,
  ) {
    this.key = secretKey.derive('activation tokens');
  }

  /** The token derives from the secret key, so it can be shown again though only its hash is stored. */
  issue(
    scope: Scope,
    userId: Uuid,
    purpose: LinkPurpose,
  ): Promise<{ token: string; ttlMs: number }> {
    return this.database.transaction(async (transaction) => {
      const { manager } = transaction;
      await this.users.within(transaction).lock(scope, userId, 'update');
      const credentials = await manager.findOneByOrFail(userCredentialsTable, { userId });
      if (purpose === 'activation' && credentials.passwordHash !== null) {
        throw new BadInputError('User is already activated!');
      }
      if (!credentials.enabled) throw new BadInputError('User account is not active');
      const now = Date.now();
      const stored = credentials[`${purpose}ExpiryTime`] ?? 0;
      const settings = await this.settings.read(PASSWORD_SETTINGS, transaction);
      const hours =
        purpose === 'reset' ? settings.passwordResetTokenTtl : settings.userActivationTokenTtl;
      const latest = now + hours * MS_IN.HOURS;
      const expiryTime = stored > now + MIN_REMAINING_MS ? Math.min(stored, latest) : latest;
      const token = createHmac('sha256', this.key)
        .update([purpose, userId, credentials.tokenEpoch, expiryTime].join())
        .digest('base64url');
      await manager.update(userCredentialsTable, userId, {
        [`${purpose}TokenHash`]: hashOfToken(token),
        [`${purpose}ExpiryTime`]: expiryTime,
      });
      return { token, ttlMs: expiryTime - now };
    });
  }

  async find(
    purpose: LinkPurpose,
    token: string,
    { manager }: Sql = this.database,
  ): Promise<{ userId: Uuid; isExpired: boolean } | null> {
    const found = await manager.findOneBy(userCredentialsTable, {
      [`${purpose}TokenHash`]: hashOfToken(token),
    });
    if (found === null) return null;
    return { userId: found.userId, isExpired: (found[`${purpose}ExpiryTime`] ?? 0) <= Date.now() };
  }
}
