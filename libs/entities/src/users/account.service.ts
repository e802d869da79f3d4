import { Injectable } from '@nestjs/common';
import { Database, type Sql, type Transaction } from '@thornbill/database';
import { BadInputError, type Uuid } from '@thornbill/model';
import { Signal } from '@thornbill/runtime';
import { Any } from 'typeorm';
import type { Action, ActionType } from '../audit/action.js';
import { Actions } from '../audit/actions.js';
import { Changes } from '../common/changes.js';
import { type Scope, systemScope } from '../common/scope.js';
import { AccountLinks, type LinkPurpose } from './account-links.js';
import { type CredentialsChange, credentialsOf, NO_FAILURES, revokeAll } from './credentials.js';
import type { ClientInfo } from './login-session.js';
import { barredPasswords, requireAcceptable } from './password-policy.js';
import { hashPassword, passwordMatches } from './passwords.js';
import { PASSWORD_SETTINGS, SecuritySettings } from './security-settings.js';
import {
  type Caller,
  type User,
  type UserCredentials,
  userCredentialsTable,
  userScope,
} from './user.js';
import { UserService } from './user.service.js';

export interface Account {
  readonly user: Caller;
  readonly credentials: UserCredentials;
}

export class LockedOutError extends Error {
  constructor() {
    super('The account is locked after too many failures. An administrator can enable it');
  }
}

const AUTHENTICATION = systemScope('authentication');

/** Passwords, and whether a user may log in. Where a method takes no scope, a secret proves who is calling. */
@Injectable()
export class AccountService {
  readonly lockedOut = new Signal<User>();

  constructor(
    private readonly database: Database,
    private readonly users: UserService,
    private readonly links: AccountLinks,
    private readonly settings: SecuritySettings,
    private readonly actions: Actions,
    private readonly changes: Changes,
  ) {}

  async get(scope: Scope, userId: Uuid, operation: 'read' | 'update' = 'read'): Promise<Account> {
    const user = await this.users.get(scope, userId, operation);
    return { user, credentials: await credentialsOf(this.database, userId) };
  }

  /** For users that the caller has read. One that was deleted since is left out. */
  async of(users: readonly User[]): Promise<Account[]> {
    const found = await this.database.manager.findBy(userCredentialsTable, {
      userId: Any(users.map(({ id }) => id)),
    });
    const byUser = new Map(found.map((credentials) => [credentials.userId, credentials]));
    return users.flatMap((user) => {
      const credentials = byUser.get(user.id);
      return credentials ? [{ user, credentials }] : [];
    });
  }

  /** Null for a wrong password, an unknown user and one that is not activated alike. It may be disabled. */
  async byPassword(email: string, password: string, client: ClientInfo): Promise<Account | null> {
    const user = await this.users.findByEmail(AUTHENTICATION, email);
    const credentials = user && (await credentialsOf(this.database, user.id));
    const matches = await passwordMatches(password, credentials?.passwordHash ?? null);
    if (user === null || credentials === null) return null;
    if (!matches) {
      await this.recordRefusal(user, client, new BadInputError('Wrong password'));
      if (credentials.enabled) await this.countWrongPassword(user);
      return null;
    }
    if (credentials.failedLogins > 0)
      await this.database.manager.update(userCredentialsTable, user.id, { failedLogins: 0 });
    // Anew, or one of many guesses sent at once would pass although the others locked the account.
    const { enabled } = await credentialsOf(this.database, user.id);
    return { user, credentials: { ...credentials, enabled } };
  }

  async recordLogin(user: User, { clientAddress }: ClientInfo, provider?: string): Promise<void> {
    await this.database.transaction(async (transaction) => {
      await transaction.manager.update(userCredentialsTable, user.id, {
        lastLoginTime: Date.now(),
        failedLogins: 0,
      });
      const action = { ...actionOn(user, 'LOGIN'), data: { clientAddress, provider } };
      await this.actions.record(transaction, userScope(user), action);
    });
  }

  recordRefusal(user: User, { clientAddress }: ClientInfo, cause: Error): Promise<void> {
    const action = { ...actionOn(user, 'LOGIN'), data: { clientAddress } };
    return this.actions.recordFailure(userScope(user), action, new BadInputError(cause.message));
  }

  /**
   * "Log in as this user". One who goes on to a third user is still named as itself. So is one who
   * names itself, or an API key would give a login of the user's own.
   */
  async impersonate(scope: Scope, userId: Uuid): Promise<Account> {
    const account = await this.get(scope, userId, 'update');
    if (!account.credentials.enabled) throw new BadInputError('User account is not active');
    const actor = scope.user?.impersonator ?? scope.user;
    if (actor === undefined) return account;
    const epoch =
      scope.user?.impersonator?.epoch ?? (await credentialsOf(this.database, actor.id)).tokenEpoch;
    const user = { ...account.user, impersonator: { id: actor.id, email: actor.email, epoch } };
    await this.database.transaction((transaction) =>
      this.actions.record(transaction, userScope(user), actionOn(user, 'LOGIN')),
    );
    return { ...account, user };
  }

  /** Null if the current password is wrong. */
  async changePassword(user: Caller, current: string, wanted: string): Promise<Account | null> {
    const { passwordHash: old } = await credentialsOf(this.database, user.id);
    const action = actionOn(user, 'CREDENTIALS_UPDATED');
    if (!(await passwordMatches(current, old))) {
      await this.actions.recordFailure(
        userScope(user),
        action,
        new BadInputError('Wrong password'),
      );
      return null;
    }
    if (wanted === current)
      throw new BadInputError('New password should be different from existing!');
    const change = await this.withPassword(user.id, wanted);
    return this.database.transaction((transaction) =>
      this.revoke(transaction, userScope(user), user, action, change),
    );
  }

  /** Sets the password of the user whose link it is. A link works once. */
  async redeem(purpose: LinkPurpose, token: string, password: string): Promise<Account> {
    const holder = async (sql: Sql): Promise<Uuid> => {
      const link = await this.links.find(purpose, token, sql);
      if (link === null || link.isExpired) {
        throw new BadInputError(`The ${purpose} token is unknown, used or expired`);
      }
      return link.userId;
    };
    // Before the hash, whose cost a stranger must not be able to run up.
    const userId = await holder(this.database);
    const change = await this.withPassword(userId, password);
    return this.database.transaction(async (transaction) => {
      const user = await this.users.within(transaction).lock(AUTHENTICATION, userId, 'update');
      await holder(transaction);
      const action = actionOn(user, 'CREDENTIALS_UPDATED');
      return this.revoke(transaction, userScope(user), user, action, change);
    });
  }

  /** Disabling ends the user's sessions, and stops its API keys until it is enabled again. */
  async setEnabled(scope: Scope, userId: Uuid, enabled: boolean): Promise<void> {
    const type = enabled ? 'ACTIVATED' : 'SUSPENDED';
    await this.database.transaction(async (transaction) => {
      this.actions.attempt(transaction, scope, {
        type,
        entityId: { entityType: 'USER', id: userId },
      });
      const user = await this.users.within(transaction).lock(scope, userId, 'update');
      if ((await credentialsOf(transaction, userId)).enabled === enabled) return;
      await this.revoke(transaction, scope, user, actionOn(user, type), {
        ...NO_FAILURES,
        enabled,
      });
    });
  }

  async requireEnabled(sql: Sql, { id }: User): Promise<void> {
    if (!(await credentialsOf(sql, id)).enabled) throw new LockedOutError();
  }

  /** Disables a user after too many failures. */
  async lockOut(transaction: Transaction, user: User): Promise<void> {
    const action = actionOn(user, 'LOCKOUT');
    await this.revoke(transaction, userScope(user), user, action, { enabled: false });
    transaction.afterCommit(() => this.lockedOut.emit(user));
  }

  /** Ends all the user's sessions and links, with a change of its credentials. */
  async revoke(
    transaction: Transaction,
    scope: Scope,
    user: Caller,
    action: Action,
    change: CredentialsChange = {},
  ): Promise<Account> {
    await revokeAll(transaction, user.id, change);
    await this.actions.record(transaction, scope, action);
    const { entityId } = action;
    this.changes.announce(transaction, {
      tenantId: user.tenantId,
      entityId,
      deleted: false,
      staleCacheKeys: [],
    });
    return { user, credentials: await credentialsOf(transaction, user.id) };
  }

  /** Throws unless the policy accepts it. */
  private async withPassword(userId: Uuid, password: string): Promise<CredentialsChange> {
    const { passwordPolicy } = await this.settings.read(PASSWORD_SETTINGS);
    const old = await credentialsOf(this.database, userId);
    await requireAcceptable(passwordPolicy, old, password);
    return {
      passwordHash: await hashPassword(password),
      passwordTime: Date.now(),
      formerPasswords: barredPasswords(passwordPolicy, old),
      failedLogins: 0,
    };
  }

  private async countWrongPassword(user: User): Promise<void> {
    const { maxFailedLoginAttempts: allowed } = await this.settings.read(PASSWORD_SETTINGS);
    if (!allowed) return;
    await this.database.transaction(async (transaction) => {
      const [counted] = await transaction.query<{ failures: number }>(
        'UPDATE user_credentials SET failed_logins = failed_logins + 1 WHERE user_id = $1 AND enabled RETURNING failed_logins AS failures',
        [user.id],
      );
      if (counted && counted.failures > allowed) await this.lockOut(transaction, user);
    });
  }
}

export function actionOn({ id, email }: User, type: ActionType): Action {
  return { type, entityId: { entityType: 'USER', id }, entityName: email };
}
