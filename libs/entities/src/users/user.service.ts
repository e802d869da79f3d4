import { Injectable } from '@nestjs/common';
import type { Transaction } from '@thornbill/database';
import { BadInputError, NULL_ID, type Uuid } from '@thornbill/model';
import { Equal, IsNull, Or } from 'typeorm';
import { EntityService, Persistence } from '../common/entity-service.js';
import { AccessDeniedError } from '../common/errors.js';
import { advisoryLock } from '../common/locks.js';
import { type Page, type PageLink, textMatch } from '../common/paging.js';
import type { Scope } from '../common/scope.js';
import type { Fields, Target } from '../common/table.js';
import { CustomerService } from '../customers/customer.service.js';
import { NO_LINKS } from './credentials.js';
import { foldedEmail, spellingsOf, storedEmail } from './email.js';
import { type Rights, type RightsDraft, roleOf, savedRights } from './rights.js';
import { emailTaken, type User, userCredentialsTable, userKind } from './user.js';

export interface UserDraft extends Target, RightsDraft, Omit<Fields<User>, keyof Rights> {}

type AddressCheck = (transaction: Transaction, scope: Scope, old: User) => Promise<void>;

@Injectable()
export class UserService extends EntityService<User> {
  private readonly addressChecks: AddressCheck[] = [];

  constructor(
    persistence: Persistence,
    private readonly customers: CustomerService,
  ) {
    super(userKind, persistence);
    customers.onDelete(async (transaction, scope, { id: customerId }) => {
      for (const { id } of await this.within(transaction).list(scope, { customerId })) {
        await this.remove(transaction, scope, id);
      }
    });
  }

  /** `check` runs in the change's transaction, and throws if the scope may not make it. */
  onAddressChange(check: AddressCheck): void {
    this.addressChecks.push(check);
  }

  save(scope: Scope, draft: UserDraft): Promise<User> {
    return this.database.transaction((transaction) => this.saveIn(transaction, scope, draft));
  }

  async findByEmail(scope: Scope, email: string): Promise<User | null> {
    return this.find(scope, { email: await storedEmail(this.database, email) });
  }

  /** A new user without a `passwordHash` has to be activated. */
  async saveIn(
    transaction: Transaction,
    scope: Scope,
    draft: UserDraft,
    passwordHash: string | null = null,
  ): Promise<User> {
    const { authority, customerId } = draft;
    const user = await this.write(transaction, scope, draft, async (old) => {
      if ('tenantId' in scope && authority === 'SYS_ADMIN') throw new AccessDeniedError();
      const tenantId = 'tenantId' in scope ? scope.tenantId : draft.tenantId;
      if (customerId !== null) await this.customers.choose(transaction, scope, customerId);
      const fields = { ...draft, ...savedRights(draft, old), tenantId };
      checkAuthority(fields, old);
      if (old && old.id === scope.user?.id && roleOf(old) !== roleOf(fields)) {
        throw new BadInputError(
          'Only another administrator can change whether a user is read-only',
        );
      }
      if (!old || foldedEmail(old.email) !== foldedEmail(draft.email)) {
        if (old) for (const check of this.addressChecks) await check(transaction, scope, old);
        await claimEmail(transaction, draft.email);
      }
      if (old && old.email !== draft.email) {
        await transaction.manager.update(userCredentialsTable, old.id, NO_LINKS);
      }
      return fields;
    });
    if (!draft.id) {
      await transaction.manager.insert(userCredentialsTable, { userId: user.id, passwordHash });
    }
    return user;
  }

  /** Searches names as well as addresses. `around` keeps the administrators, and one customer's users. */
  pageByName(
    scope: Scope,
    link: PageLink,
    around?: { readonly customerId: Uuid | null },
  ): Promise<Page<User>> {
    const match = textMatch(link.textSearch ?? '');
    const customerId = around && Or(IsNull(), Equal(around.customerId ?? NULL_ID));
    return this.page(scope, link, { customerId }, [{ firstName: match }, { lastName: match }]);
  }

  protected override async beforeDelete(
    transaction: Transaction,
    scope: Scope,
    { id, tenantId, authority }: User,
  ): Promise<void> {
    if (scope.kind === 'sysadmin' && scope.user.id === id) throw new AccessDeniedError();
    if (scope.kind === 'system' || tenantId === null || authority !== 'TENANT_ADMIN') return;
    await advisoryLock(transaction, 'administrators', tenantId);
    if ((await this.within(transaction).count(scope, { tenantId, authority })) === 1) {
      throw new BadInputError('At least one tenant administrator must remain!');
    }
  }
}

async function claimEmail(transaction: Transaction, email: string): Promise<void> {
  await advisoryLock(transaction, 'email', foldedEmail(email));
  if ((await spellingsOf(transaction, email)).length > 0)
    throw new BadInputError(emailTaken(email));
}

function checkAuthority(user: Fields<User>, old: User | undefined): void {
  const { authority, tenantId, customerId } = user;
  if (
    old &&
    (['authority', 'tenantId', 'customerId'] as const).some((of) => old[of] !== user[of])
  ) {
    throw new BadInputError("A user's authority, tenant and customer cannot change");
  }
  if ((authority === 'SYS_ADMIN') !== (tenantId === null)) {
    throw new BadInputError(
      tenantId === null
        ? 'Tenant administrator should be assigned to tenant!'
        : 'A system administrator cannot be assigned to a tenant',
    );
  }
  if ((authority === 'CUSTOMER_USER') !== (customerId !== null)) {
    throw new BadInputError(
      customerId === null
        ? 'Customer user should be assigned to customer!'
        : "An administrator can't be assigned to customer!",
    );
  }
}
