import { Injectable } from '@nestjs/common';
import { Database, type Transaction } from '@thornbill/database';
import { BadFieldsError, type Uuid } from '@thornbill/model';
import type { Scope } from '../common/scope.js';
import { AccountService, actionOn } from '../users/account.service.js';
import type { User } from '../users/user.js';
import { UserService } from '../users/user.service.js';
import { SignOnError } from './claims.js';

export interface LinkStatus {
  readonly isLinked: boolean;
  /** A customer's user has given itself this address, so it may be somebody else's. */
  readonly hasUnconfirmedAddress: boolean;
}

const STATUS = `
  SELECT EXISTS (SELECT FROM external_account WHERE user_id = $1 AND client_id = coalesce($2, client_id)) AS "isLinked",
    EXISTS (SELECT FROM unconfirmed_address WHERE user_id = $1) AS "hasUnconfirmedAddress"`;
const CONFIRM = 'DELETE FROM unconfirmed_address WHERE user_id = $1';

/** Which account at a provider is which user. An address makes a link only where it can mean nobody else. */
@Injectable()
export class SignOnLinks {
  constructor(
    private readonly database: Database,
    private readonly users: UserService,
    private readonly accounts: AccountService,
  ) {
    users.onAddressChange(followAddressChange);
  }

  async userOf(transaction: Transaction, clientId: Uuid, subject: Uuid): Promise<Uuid | undefined> {
    const [link] = await transaction.query<{ userId: Uuid }>(
      'SELECT user_id AS "userId" FROM external_account WHERE client_id = $1 AND subject = $2',
      [clientId, subject],
    );
    return link?.userId;
  }

  /** The caller has locked or made the user. */
  async add(transaction: Transaction, clientId: Uuid, subject: Uuid, user: User): Promise<void> {
    const [status] = await transaction.query<LinkStatus>(STATUS, [user.id, clientId]);
    if (status?.isLinked)
      throw new SignOnError(
        `${user.email} belongs to another account of this provider. Ask your administrator`,
      );
    if (status?.hasUnconfirmedAddress)
      throw new SignOnError(`Your administrator has not confirmed who has ${user.email} here`);
    const values = [clientId, subject, user.id];
    await transaction.query('INSERT INTO external_account VALUES ($1, $2, $3)', values);
  }

  async statusOf(scope: Scope, userId: Uuid): Promise<LinkStatus> {
    const { id } = await this.users.get(scope, userId);
    const [status] = await this.database.query<LinkStatus>(STATUS, [id, null]);
    return status as LinkStatus;
  }

  /** Ends the user's sessions, and lets the next sign-in with its address have it. */
  async reset(scope: Scope, userId: Uuid): Promise<void> {
    await this.database.transaction(async (transaction) => {
      const type = 'CREDENTIALS_UPDATED';
      this.users.attempt(transaction, scope, type, { id: userId });
      const user = await this.users.within(transaction).lock(scope, userId, 'update');
      await transaction.query('DELETE FROM external_account WHERE user_id = $1', [userId]);
      await transaction.query(CONFIRM, [userId]);
      const action = { ...actionOn(user, type), data: { signOn: 'RESET' } };
      await this.accounts.revoke(transaction, scope, user, action);
    });
  }
}

/** Or a customer's user could take a colleague's address, and be given that colleague's role. */
async function followAddressChange(
  transaction: Transaction,
  scope: Scope,
  { id }: User,
): Promise<void> {
  if (scope.kind !== 'customer') {
    await transaction.query(CONFIRM, [id]);
    return;
  }
  const deciding = await transaction.query(
    `SELECT FROM oauth2_client WHERE (tenant_id = $1 OR tenant_id IS NULL)
       AND configuration #>> '{mapperConfig,roleClaim}' IS NOT NULL LIMIT 1`,
    [scope.tenantId],
  );
  const message = 'Only an administrator can change your address, since single sign-on goes by it';
  if (deciding.length > 0) throw new BadFieldsError([{ path: ['email'], message }], message);
  await transaction.query('INSERT INTO unconfirmed_address VALUES ($1) ON CONFLICT DO NOTHING', [
    id,
  ]);
}
