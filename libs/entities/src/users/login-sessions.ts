import { Injectable } from '@nestjs/common';
import { Database } from '@thornbill/database';
import { NULL_ID, type Uuid } from '@thornbill/model';
import { expiryClock } from '@thornbill/runtime';
import { Raw } from 'typeorm';
import { Actions } from '../audit/actions.js';
import { Changes } from '../common/changes.js';
import { selectList } from '../common/rows.js';
import { systemScope } from '../common/scope.js';
import { CustomerService } from '../customers/customer.service.js';
import { actionOn } from './account.service.js';
import { type User, userKind, userScope } from './user.js';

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
    private readonly actions: Actions,
    private readonly changes: Changes,
  ) {}

  /** Null if the user is gone or disabled, or the session has been revoked. An API key has no session. */
  async userOf(userId: Uuid, session?: { sessionId: Uuid; epoch: number }): Promise<User | null> {
    const values = [userId, session?.epoch, session?.sessionId];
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
      readOnly: true,
      firstName: 'Public',
      lastName: 'Public',
      phone: null,
      additionalInfo: null,
    };
  }

  /** `expiryTime` is when the session's last token would have expired anyway. */
  async end(user: User, sessionId: Uuid, expiryTime: number): Promise<void> {
    await this.database.transaction(async (transaction) => {
      await transaction.query(
        `WITH expired AS (DELETE FROM revoked_session WHERE expiry_time < $3)
         INSERT INTO revoked_session VALUES ($1, $2) ON CONFLICT DO NOTHING`,
        [sessionId, expiryTime, expiryClock.now()],
      );
      const action = actionOn(user, 'LOGOUT');
      await this.actions.record(transaction, userScope(user), action);
      const change = { tenantId: user.tenantId, entityId: action.entityId, deleted: false };
      this.changes.announce(transaction, { ...change, staleCacheKeys: [] });
    });
  }
}
