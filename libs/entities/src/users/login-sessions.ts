import { Injectable } from '@nestjs/common';
import { Database } from '@thornbill/database';
import { NULL_ID, type Uuid } from '@thornbill/model';
import { MoreThan, Raw } from 'typeorm';
import { Actions } from '../audit/actions.js';
import { Changes } from '../common/changes.js';
import { NotFoundError } from '../common/errors.js';
import { type Page, type PageLink, readPage } from '../common/paging.js';
import { selectList } from '../common/rows.js';
import { systemScope } from '../common/scope.js';
import { CustomerService } from '../customers/customer.service.js';
import { type Account, AccountService, actionOn } from './account.service.js';
import { type LoginSession, loginSessionTable } from './login-session.js';
import { rightsOf } from './rights.js';
import { SecuritySettings, TOKEN_SETTINGS } from './security-settings.js';
import { type Caller, ownSessionOf, type Session, type User, userKind, userScope } from './user.js';

export type NewSession = Omit<LoginSession, 'createdTime' | 'renewedTime'>;

const AUTHENTICATION = systemScope('authentication');
const isOpen = (sessionId: string): string =>
  `NOT EXISTS (SELECT FROM revoked_session WHERE revoked_session.id = ${sessionId})`;

const CURRENT_USER = {
  name: 'current_user',
  text: `SELECT ${selectList(userKind.table)} FROM app_user JOIN user_credentials ON user_id = app_user.id
         WHERE app_user.id = $1 AND enabled AND token_epoch = coalesce($2, token_epoch) AND ${isOpen('$3')}`,
};

/** Who is behind a verified token or key. Read each time, so that a revocation holds at once, everywhere. */
@Injectable()
export class LoginSessions {
  constructor(
    private readonly database: Database,
    private readonly customers: CustomerService,
    private readonly accounts: AccountService,
    private readonly settings: SecuritySettings,
    private readonly actions: Actions,
    private readonly changes: Changes,
  ) {}

  /** Null if the user is gone or disabled, or the session has been revoked. An API key has no session. */
  async userOf(userId: Uuid, session?: Session): Promise<User | null> {
    const values = [userId, session?.epoch, session?.id];
    return (await this.database.query<User>(CURRENT_USER, values))[0] ?? null;
  }

  /** The user that stands for every visitor of a public customer. */
  async visitorOf(customerId: Uuid, sessionId: Uuid = NULL_ID): Promise<User | null> {
    const id = Raw((column) => `${column} = :customerId AND ${isOpen(':sessionId')}`, {
      customerId,
      sessionId,
    });
    const customer = await this.customers.find(AUTHENTICATION, { id, isPublic: true });
    if (customer === null) return null;
    return {
      id: NULL_ID,
      createdTime: customer.createdTime,
      version: 1,
      tenantId: customer.tenantId,
      customerId,
      email: customerId,
      authority: 'CUSTOMER_USER',
      // Anybody who has seen a public link can log in.
      ...rightsOf('VIEWER'),
      firstName: 'Public',
      lastName: 'Public',
      phone: null,
      additionalInfo: null,
    };
  }

  /** False if the session has been opened before, so that each proof of a login is good once. */
  async open(session: NewSession): Promise<boolean> {
    return (await this.store(session, 'NOTHING')).length > 0;
  }

  /** Also brings in a session that began before sessions were listed. */
  async renew(session: NewSession): Promise<void> {
    await this.store(
      session,
      `UPDATE SET token_epoch = $3, renewed_time = $4, client_address = $6, user_agent = $7,
         expiry_time = greatest(login_session.expiry_time, $5)`,
    );
  }

  async isOpened(id: Uuid): Promise<boolean> {
    return this.database.manager.existsBy(loginSessionTable, { id });
  }

  /** The user's own, which still hold. */
  page(user: Caller, link: PageLink): Promise<Page<LoginSession>> {
    const { epoch: tokenEpoch } = ownSessionOf(user);
    const where = {
      userId: user.id,
      tokenEpoch,
      id: Raw(isOpen),
      expiryTime: MoreThan(Date.now()),
    };
    const listing = { table: loginSessionTable, searched: ['clientAddress', 'userAgent'] };
    return readPage(this.database, listing, [where], link);
  }

  /** One of the user's own, which it has seen listed. */
  async endListed(user: Caller, id: Uuid): Promise<void> {
    ownSessionOf(user);
    if (!(await this.database.manager.existsBy(loginSessionTable, { id, userId: user.id })))
      throw new NotFoundError();
    await this.end(user, id);
  }

  async end(user: Caller, sessionId: Uuid): Promise<void> {
    // A refresh may be under way, whose tokens the session's row does not know of yet.
    const { refreshTokenExpTime } = await this.settings.read(TOKEN_SETTINGS);
    await this.database.transaction(async (transaction) => {
      await transaction.query(
        `INSERT INTO revoked_session
         VALUES ($1, greatest($2, (SELECT expiry_time FROM login_session WHERE id = $1))) ON CONFLICT DO NOTHING`,
        [sessionId, Date.now() + refreshTokenExpTime * 1000],
      );
      const action = actionOn(user, 'LOGOUT');
      await this.actions.record(transaction, userScope(user), action);
      const change = { tenantId: user.tenantId, entityId: action.entityId, deleted: false };
      this.changes.announce(transaction, { ...change, staleCacheKeys: [] });
    });
  }

  /** The caller's own goes on only with new tokens. */
  endAll(user: Caller): Promise<Account> {
    ownSessionOf(user);
    return this.database.transaction((transaction) =>
      this.accounts.revoke(transaction, userScope(user), user, actionOn(user, 'LOGOUT')),
    );
  }

  private store(session: NewSession, onConflict: string): Promise<unknown[]> {
    const {
      id,
      userId,
      tokenEpoch,
      expiryTime,
      clientAddress,
      userAgent,
      providerName,
      impersonatorName,
    } = session;
    return this.database.query(
      `INSERT INTO login_session VALUES ($1, $2, $3, $4, $4, $5, $6, $7, $8, $9)
       ON CONFLICT (id) DO ${onConflict} RETURNING 1`,
      [
        id,
        userId,
        tokenEpoch,
        Date.now(),
        expiryTime,
        clientAddress,
        userAgent,
        providerName,
        impersonatorName,
      ],
    );
  }
}
