import { Injectable } from '@nestjs/common';
import type { Transaction } from '@thornbill/database';
import { BadInputError } from '@thornbill/model';
import { EntityService, Persistence } from '../common/entity-service.js';
import { AccessDeniedError } from '../common/errors.js';
import { takeTurns } from '../common/locks.js';
import type { Scope } from '../common/scope.js';
import type { Fields, Target } from '../common/table.js';
import { type User, userCredentialsTable, userKind } from './user.js';

export type UserDraft = Target & Fields<User>;

@Injectable()
export class UserService extends EntityService<User> {
  constructor(persistence: Persistence) {
    super(userKind, persistence);
  }

  save(scope: Scope, draft: UserDraft): Promise<User> {
    return this.database.transaction((transaction) => this.saveIn(transaction, scope, draft));
  }

  /** A new user without a `passwordHash` has to be activated. */
  async saveIn(
    transaction: Transaction,
    scope: Scope,
    draft: UserDraft,
    passwordHash: string | null = null,
  ): Promise<User> {
    const { authority } = draft;
    if (scope.kind === 'tenant' && authority === 'SYS_ADMIN') throw new AccessDeniedError();
    const tenantId = scope.kind === 'tenant' ? scope.tenantId : draft.tenantId;
    const user = await this.write(transaction, scope, draft, (old) => {
      if (old && (old.authority !== authority || old.tenantId !== tenantId)) {
        throw new BadInputError("A user's authority and tenant cannot change");
      }
      if ((authority === 'SYS_ADMIN') !== (tenantId === null)) {
        throw new BadInputError(
          tenantId === null
            ? 'Tenant administrator should be assigned to tenant!'
            : 'A system administrator cannot be assigned to a tenant',
        );
      }
      return { ...draft, tenantId };
    });
    if (!draft.id) {
      await transaction.manager.insert(userCredentialsTable, { userId: user.id, passwordHash });
    }
    return user;
  }

  protected override async beforeDelete(
    transaction: Transaction,
    scope: Scope,
    { id, tenantId, authority }: User,
  ): Promise<void> {
    if (scope.kind === 'sysadmin' && scope.userId === id) throw new AccessDeniedError();
    if (tenantId === null) return;
    await takeTurns(transaction, 'administrators', tenantId);
    if ((await this.within(transaction).count(scope, { tenantId, authority })) === 1) {
      throw new BadInputError('At least one tenant administrator must remain!');
    }
  }
}
