import { Injectable } from '@nestjs/common';
import type { Transaction } from '@thornbill/database';
import { BadInputError, type Uuid } from '@thornbill/model';
import { EntityService, Persistence } from '../common/entity-service.js';
import type { Page, PageLink } from '../common/paging.js';
import { randomAlphanumerics } from '../common/random-text.js';
import { type Scope, systemScope } from '../common/scope.js';
import type { Fields, Target } from '../common/table.js';
import { hashOfToken } from '../users/passwords.js';
import { type Rights, type RightsDraft, savedRights } from '../users/rights.js';
import { UserService } from '../users/user.service.js';
import { type ApiKey, apiKeyKind } from './api-key.js';

export interface ApiKeyDraft
  extends Target, RightsDraft, Omit<Fields<ApiKey>, 'tenantId' | 'valueHash' | keyof Rights> {}

const API_KEY_PREFIX = 'tb_';
const VALUE_LENGTH = 48;
const AUTHENTICATION = systemScope('authentication');

/** No token starts as a key does. */
export function isApiKey(credential: string): boolean {
  return credential.startsWith(API_KEY_PREFIX);
}

/** A key is managed by whoever may change its user. */
@Injectable()
export class ApiKeyService extends EntityService<ApiKey> {
  constructor(
    persistence: Persistence,
    private readonly users: UserService,
  ) {
    super(apiKeyKind, persistence);
  }

  /** Only the hash is stored, so `value` is given once: when the key is made. */
  async save(scope: Scope, draft: ApiKeyDraft): Promise<ApiKey & { value: string | null }> {
    const value = API_KEY_PREFIX + randomAlphanumerics(VALUE_LENGTH);
    const key = await this.database.transaction((transaction) =>
      this.write(transaction, scope, draft, async (old) => {
        const { tenantId } = await this.users
          .within(transaction)
          .hold(scope, draft.userId, 'update');
        if (old && old.userId !== draft.userId)
          throw new BadInputError("An API key's user cannot change");
        const valueHash = old?.valueHash ?? hashOfToken(value);
        return { ...draft, ...savedRights(draft, old), tenantId, valueHash };
      }),
    );
    return { ...key, value: draft.id ? null : value };
  }

  change(
    scope: Scope,
    id: Uuid,
    fields: Partial<Pick<ApiKey, 'description' | 'enabled'>>,
  ): Promise<ApiKey> {
    return this.database.transaction((transaction) =>
      this.write(transaction, scope, { id }, async (old) => {
        await this.authorizeOwner(transaction, scope, old as ApiKey);
        return { ...(old as ApiKey), ...fields };
      }),
    );
  }

  async pageOfUser(scope: Scope, userId: Uuid, link: PageLink): Promise<Page<ApiKey>> {
    await this.users.get(scope, userId, 'update');
    return this.page(scope, link, { userId });
  }

  /** The value proves who is calling. */
  byValue(value: string): Promise<ApiKey | null> {
    return this.find(AUTHENTICATION, { valueHash: hashOfToken(value) });
  }

  protected override beforeDelete(
    transaction: Transaction,
    scope: Scope,
    key: ApiKey,
  ): Promise<void> {
    return this.authorizeOwner(transaction, scope, key);
  }

  private async authorizeOwner(transaction: Transaction, scope: Scope, key: ApiKey): Promise<void> {
    await this.users.within(transaction).get(scope, key.userId, 'update');
  }
}
