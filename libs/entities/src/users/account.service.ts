import { Injectable } from '@nestjs/common';
import { Database } from '@thornbill/database';
import { BadInputError, type Uuid } from '@thornbill/model';
import { createHash, createHmac } from 'node:crypto';
import { type FindOptionsWhere, MoreThan } from 'typeorm';
import { NotFoundError } from '../common/errors.js';
import { type Scope, systemScope } from '../common/scope.js';
import { SecretKey } from '../installation/secret-key.js';
import { hashPassword, passwordMatches } from './passwords.js';
import { type User, type UserCredentials, userCredentialsTable } from './user.js';
import { UserService } from './user.service.js';

const ACTIVATION_TTL_MS = 24 * 3600_000;
/** A link that would expire sooner than this is replaced. */
const MIN_REMAINING_MS = 15 * 60_000;
const AUTHENTICATION = systemScope('authentication');

/** Passwords and activation. Where a method takes no scope, a secret proves who is calling. */
@Injectable()
export class AccountService {
  private readonly activationKey: Buffer;

  constructor(
    private readonly database: Database,
    private readonly users: UserService,
    secretKey: SecretKey,
  ) {
    this.activationKey = secretKey.derive('activation tokens');
  }

  /** Null for a wrong password, an unknown user and one that is not activated alike. */
  async logIn(email: string, password: string): Promise<User | null> {
    const [account] = await this.database.query<{ id: Uuid; hash: string | null }>(
      `SELECT id, password_hash AS hash FROM app_user JOIN user_credentials ON user_id = id
       WHERE email = $1`,
      [email],
    );
    if (!(await passwordMatches(password, account?.hash ?? null)) || !account) return null;
    await this.database.manager.update(userCredentialsTable, account.id, {
      lastLoginTime: Date.now(),
    });
    return this.userOfToken(account.id);
  }

  /** The user that a verified token names, if it still exists. */
  userOfToken(id: Uuid): Promise<User | null> {
    return this.users.find(AUTHENTICATION, { id });
  }

  async status(
    scope: Scope,
    userId: Uuid,
  ): Promise<{ isActivated: boolean; lastLoginTime: number | null }> {
    await this.users.get(scope, userId);
    const credentials = await this.database.manager.findOneBy(userCredentialsTable, { userId });
    if (credentials === null) throw new NotFoundError();
    return {
      isActivated: credentials.passwordHash !== null,
      lastLoginTime: credentials.lastLoginTime,
    };
  }

  /** The token derives from the secret key, so it can be shown again though only its hash is stored. */
  activationToken(scope: Scope, userId: Uuid): Promise<{ token: string; ttlMs: number }> {
    return this.database.transaction(async (transaction) => {
      const { manager } = transaction;
      await this.users.within(transaction).lock(scope, userId, 'update');
      const credentials = await manager.findOneByOrFail(userCredentialsTable, { userId });
      if (credentials.passwordHash !== null) throw new BadInputError('User is already activated!');
      const now = Date.now();
      const stored = credentials.activationExpiryTime ?? 0;
      const expiryTime = stored > now + MIN_REMAINING_MS ? stored : now + ACTIVATION_TTL_MS;
      const token = createHmac('sha256', this.activationKey)
        .update(`${userId}:${expiryTime}`)
        .digest('base64url');
      await manager.update(userCredentialsTable, userId, {
        activationTokenHash: hashOf(token),
        activationExpiryTime: expiryTime,
      });
      return { token, ttlMs: expiryTime - now };
    });
  }

  async activate(token: string, password: string): Promise<User> {
    const { manager } = this.database;
    const pending: FindOptionsWhere<UserCredentials> = {
      activationTokenHash: hashOf(token),
      activationExpiryTime: MoreThan(Date.now()),
    };
    const refusal = new BadInputError('The activation token is unknown, used or expired');
    const credentials = await manager.findOneBy(userCredentialsTable, pending);
    if (credentials === null) throw refusal;
    const { affected } = await manager.update(userCredentialsTable, pending, {
      passwordHash: await hashPassword(password),
      activationTokenHash: null,
      activationExpiryTime: null,
      lastLoginTime: Date.now(),
    });
    if (affected === 0) throw refusal;
    return this.users.get(AUTHENTICATION, credentials.userId);
  }
}

function hashOf(token: string): string {
  return createHash('sha256').update(token).digest('hex');
}
