import { Injectable } from '@nestjs/common';
import type { Transaction } from '@thornbill/database';
import { BadFieldsError, type Uuid } from '@thornbill/model';
import { Any, IsNull } from 'typeorm';
import { EntityService, Persistence } from '../common/entity-service.js';
import { type Scope, systemScope } from '../common/scope.js';
import type { Fields, Target } from '../common/table.js';
import { SecretBox } from '../installation/secret-box.js';
import { SecretKey } from '../installation/secret-key.js';
import type { User } from '../users/user.js';
import { CLIENT_SECRETS, type OAuth2Client, oauth2ClientKind } from './oauth2-client.js';

export interface OAuth2ClientDraft
  extends Target, Omit<Fields<OAuth2Client>, 'tenantId' | 'secrets' | 'requiredFor'> {
  /** These two are left as they are if null. */
  readonly clientSecret: string | null;
  readonly requiredFor: OAuth2Client['requiredFor'] | null;
}

const AUTHENTICATION = systemScope('authentication');
const MAX_CLIENTS = 100;

@Injectable()
export class OAuth2ClientService extends EntityService<OAuth2Client> {
  private readonly box: SecretBox;

  constructor(
    persistence: Persistence,
    private readonly secretKey: SecretKey,
  ) {
    super(oauth2ClientKind, persistence);
    this.box = new SecretBox(secretKey, CLIENT_SECRETS);
  }

  save(scope: Scope, { clientSecret, ...draft }: OAuth2ClientDraft): Promise<OAuth2Client> {
    return this.database.transaction((transaction) =>
      this.write(transaction, scope, draft, async (old) => {
        if (!old && (await this.within(transaction).count(scope)) >= MAX_CLIENTS)
          throw fieldError('title', `There may be at most ${MAX_CLIENTS} clients`);
        // Another provider must neither get the secret, nor speak for the users of this one.
        const kept = old && providerOf(old) === providerOf(draft) ? old : undefined;
        if (old && !kept)
          await transaction.query('DELETE FROM external_account WHERE client_id = $1', [old.id]);

        await this.secretKey.requireCurrent(transaction);
        const secrets = clientSecret ? this.box.seal(clientSecret) : (kept?.secrets ?? null);
        if (secrets === null && draft.configuration.clientAuthenticationMethod !== 'NONE')
          throw fieldError('clientSecret', 'A new provider needs the secret of its client');

        const requiredFor = draft.requiredFor ?? old?.requiredFor ?? 'NOBODY';
        if (requiredFor !== 'NOBODY' && requiredFor !== kept?.requiredFor)
          await requireTried(transaction, kept?.id ?? null);
        return {
          ...draft,
          tenantId: 'tenantId' in scope ? scope.tenantId : null,
          secrets,
          requiredFor,
        };
      }),
    );
  }

  /** For a sign-in, which nobody has authorised yet. */
  byId(id: Uuid): Promise<OAuth2Client | null> {
    return this.find(AUTHENTICATION, { id });
  }

  secretOf({ secrets }: OAuth2Client): string | undefined {
    return secrets === null ? undefined : this.box.open(secrets);
  }

  /** The only ways in for this user, if there are any. Its tenant's own count before the system's. */
  async requiredOf({ tenantId, customerId }: User): Promise<OAuth2Client[]> {
    if (tenantId === null) return [];
    const requiredFor = Any<OAuth2Client['requiredFor']>(
      customerId === null ? ['TENANT_ADMINS', 'ALL_USERS'] : ['ALL_USERS'],
    );
    const required = await this.database.manager.findBy(oauth2ClientKind.table, [
      { tenantId, requiredFor },
      { tenantId: IsNull(), requiredFor },
    ]);
    const own = required.filter((client) => client.tenantId !== null);
    return own.length > 0 ? own : required;
  }
}

function providerOf({ configuration }: Pick<OAuth2Client, 'configuration'>): string | null {
  return configuration.issuerUri ?? configuration.accessTokenUri;
}

/** Or a mistake in its settings would lock everybody out. */
async function requireTried(transaction: Transaction, id: Uuid | null): Promise<void> {
  const anyAccount = 'SELECT FROM external_account WHERE client_id = $1 LIMIT 1';
  if ((await transaction.query(anyAccount, [id])).length === 0)
    throw fieldError('requiredFor', 'Sign in with this provider once, before you require it');
}

function fieldError(field: string, message: string): BadFieldsError {
  return new BadFieldsError([{ path: [field], message }], message);
}
