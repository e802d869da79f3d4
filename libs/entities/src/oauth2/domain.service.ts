import { Injectable } from '@nestjs/common';
import type { Transaction } from '@thornbill/database';
import type { Uuid } from '@thornbill/model';
import { EntityService, Persistence } from '../common/entity-service.js';
import { type Scope, systemScope } from '../common/scope.js';
import type { Fields, Target } from '../common/table.js';
import { type Domain, domainKind } from './domain.js';
import type { OAuth2Client } from './oauth2-client.js';
import { OAuth2ClientService } from './oauth2-client.service.js';

export interface DomainDraft extends Target, Omit<Fields<Domain>, 'clientIds'> {}

const AUTHENTICATION = systemScope('authentication');

@Injectable()
export class DomainService extends EntityService<Domain> {
  constructor(
    persistence: Persistence,
    private readonly clients: OAuth2ClientService,
  ) {
    super(domainKind, persistence);
  }

  /** Without `clientIds`, it keeps its clients. */
  save(scope: Scope, draft: DomainDraft, clientIds?: readonly Uuid[]): Promise<Domain> {
    return this.database.transaction((transaction) =>
      this.write(transaction, scope, draft, async (old) => ({
        ...draft,
        clientIds: clientIds
          ? await this.existing(transaction, scope, clientIds)
          : (old?.clientIds ?? []),
      })),
    );
  }

  setClients(scope: Scope, id: Uuid, clientIds: readonly Uuid[]): Promise<Domain> {
    return this.database.transaction(async (transaction) =>
      this.amend(
        transaction,
        scope,
        { id },
        {
          clientIds: await this.existing(transaction, scope, clientIds),
        },
      ),
    );
  }

  /** For the login page, which anybody may open. */
  byHost(host: string): Promise<Domain | null> {
    return this.find(AUTHENTICATION, { name: host.toLowerCase() });
  }

  async clientsAt(host: string): Promise<OAuth2Client[]> {
    const domain = await this.byHost(host);
    return domain?.oauth2Enabled ? this.clients.byIds(AUTHENTICATION, domain.clientIds) : [];
  }

  /** A client of the system's is off if it has domains, and all of them are. */
  async isSwitchedOff({ id, tenantId }: OAuth2Client): Promise<boolean> {
    if (tenantId !== null) return false;
    const [domains] = await this.database.query<{ areOff: boolean | null }>(
      'SELECT NOT bool_or(oauth2_enabled) AS "areOff" FROM domain WHERE client_ids ? $1',
      [id],
    );
    return domains?.areOff === true;
  }

  private async existing(
    transaction: Transaction,
    scope: Scope,
    clientIds: readonly Uuid[],
  ): Promise<Uuid[]> {
    const found = await this.clients.infos.within(transaction).lockAll(scope, clientIds, 'read');
    return [...found.keys()];
  }
}
