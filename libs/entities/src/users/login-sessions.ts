import { Injectable } from '@nestjs/common';
import { Database } from '@thornbill/database';
import { NULL_ID, type Uuid } from '@thornbill/model';
import { Raw } from 'typeorm';
import { Actions } from '../audit/actions.js';
import { Changes } from '../common/changes.js';
import { systemScope } from '../common/scope.js';
import { CustomerService } from '../customers/customer.service.js';
import { actionOn } from './account.service.js';
import { type User, userScope } from './user.js';
import { UserService } from './user.service.js';

const AUTHENTICATION = systemScope('authentication');
const IS_OPEN = 'NOT EXISTS (SELECT FROM revoked_session WHERE revoked_session.id = :sessionId)';

/** Who is behind a verified token or key. Read each time, so that a revocation holds at once, everywhere. */
@Injectable()
export class LoginSessions {
  constructor(
    private readonly database: Database,
    private readonly users: UserService,
    private readonly customers: CustomerService,
    private readonly actions: Actions,
    private readonly changes: Changes,
  ) {}

  /** Null if the user is gone or disabled, or the session has been revoked. An API key has no session. */
  userOf(userId: Uuid, session?: { sessionId: Uuid; epoch: number }): Promise<User | null> {
    const isCurrent = session ? `AND token_epoch = :epoch AND ${IS_OPEN}` : '';
    const isEnabled = `EXISTS (SELECT FROM user_credentials WHERE user_id = :userId AND enabled ${isCurrent})`;
    const id = Raw((column) => `${column} = :userId AND ${isEnabled}`, { userId, ...session });
    return this.users.find(AUTHENTICATION, { id });
  }

  /** The user that stands for every visitor of a public customer. */
  async visitorOf(customerId: Uuid, sessionId: Uuid = NULL_ID): Promise<User | null> {
    const id = Raw((column) => `${column} = :customerId AND ${IS_OPEN}`, { customerId, sessionId });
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
        [sessionId, expiryTime, Date.now()],
      );
      const action = actionOn(user, 'LOGOUT');
      await this.actions.record(transaction, userScope(user), action);
      const change = { tenantId: user.tenantId, entityId: action.entityId, deleted: false };
      this.changes.announce(transaction, { ...change, staleCacheKeys: [] });
    });
  }
}
