import { Injectable } from '@nestjs/common';
import { Database, type Transaction } from '@thornbill/database';
import { deriveId, type Uuid } from '@thornbill/model';
import { IsNull } from 'typeorm';
import type { ActionType } from '../audit/action.js';
import { Actions } from '../audit/actions.js';
import { NO_CONTACT } from '../common/contact.js';
import { entityJson } from '../common/entity-json.js';
import { advisoryLock } from '../common/locks.js';
import { type Scope, systemScope, tenantScope } from '../common/scope.js';
import type { Document } from '../common/table.js';
import { CustomerService } from '../customers/customer.service.js';
import { DashboardService } from '../dashboards/dashboard.service.js';
import { showsTo } from '../dashboards/dashboard.js';
import { TenantService } from '../tenants/tenant.service.js';
import { type Account, AccountService, actionOn } from '../users/account.service.js';
import { credentialsOf, NO_LINKS } from '../users/credentials.js';
import { foldedEmail, storedEmail } from '../users/email.js';
import { NO_PASSWORD } from '../users/passwords.js';
import { rightsOf, roleOf } from '../users/rights.js';
import { type User, userCredentialsTable, userKind, userScope } from '../users/user.js';
import { UserService } from '../users/user.service.js';
import { SignOnLinks } from './sign-on-links.js';
import {
  namesOf,
  type Placement,
  placementOf,
  SignOnError,
  subjectOf,
  tenantNameOf,
  verifiedEmailOf,
} from './claims.js';
import type { OAuth2Client } from './oauth2-client.js';

const SIGN_ON = systemScope('single sign-on');

/** Finds or makes the user that a provider has vouched for. */
@Injectable()
export class ExternalAccounts {
  constructor(
    private readonly database: Database,
    private readonly users: UserService,
    private readonly accounts: AccountService,
    private readonly tenants: TenantService,
    private readonly customers: CustomerService,
    private readonly dashboards: DashboardService,
    private readonly actions: Actions,
    private readonly links: SignOnLinks,
  ) {}

  /** The account may be disabled. */
  signIn(client: OAuth2Client, claims: Document): Promise<Account> {
    const { mapperConfig: mapper } = client.configuration;
    // Under its tenant's scope, a tenant's provider cannot reach anybody else.
    const scope = client.tenantId === null ? SIGN_ON : tenantScope(client.tenantId);
    const subject = deriveId(subjectOf(claims) ?? foldedEmail(verifiedEmailOf(claims, mapper)));
    return this.database.transaction(async (transaction) => {
      await advisoryLock(transaction, 'external account', client.id, subject);
      const linkedId = await this.links.userOf(transaction, client.id, subject);
      const users = this.users.within(transaction);
      const known = await users.find(
        scope,
        linkedId
          ? { id: linkedId }
          : { email: await storedEmail(transaction, verifiedEmailOf(claims, mapper)) },
      );
      const user = known
        ? await this.update(
            transaction,
            client,
            claims,
            await users.lock(scope, known.id, 'update'),
          )
        : await this.create(transaction, client, claims);
      // A refusal takes back the update too.
      if (!linkedId) await this.links.add(transaction, client.id, subject, user);
      return { user, credentials: await credentialsOf(transaction, user.id) };
    });
  }

  private async create(
    transaction: Transaction,
    client: OAuth2Client,
    claims: Document,
  ): Promise<User> {
    const { mapperConfig: mapper } = client.configuration;
    const email = verifiedEmailOf(claims, mapper);
    if (!mapper.allowUserCreation)
      throw new SignOnError(`${email} has no account for this provider. Ask your administrator`);
    const placement = placementOf(claims, mapper);
    const tenantId =
      client.tenantId ?? (await this.tenantNamed(transaction, tenantNameOf(claims, mapper, email)));
    const scope = tenantScope(tenantId);
    const place = await this.placed(transaction, scope, placement);
    const { defaultDashboardName: title, alwaysFullScreen } = mapper.basic;
    const customerIds = place.customerId === null ? undefined : showsTo(place.customerId);
    const [dashboard] =
      title === null
        ? []
        : await this.dashboards.within(transaction).list(scope, { title, customerIds });
    const additionalInfo = {
      authProviderName: client.additionalInfo?.providerName ?? client.title,
      ...(dashboard && {
        defaultDashboardId: dashboard.id,
        defaultDashboardFullscreen: alwaysFullScreen,
      }),
    };
    const draft = {
      ...place,
      ...namesOf(claims, mapper),
      tenantId,
      email,
      phone: null,
      additionalInfo,
    };
    const user = await this.users.saveIn(transaction, scope, draft, NO_PASSWORD);
    if (!mapper.activateUser)
      await transaction.manager.update(userCredentialsTable, user.id, { enabled: false });
    await this.record(transaction, client, user, 'ADDED');
    return user;
  }

  private async update(
    transaction: Transaction,
    client: OAuth2Client,
    claims: Document,
    old: User,
  ): Promise<User> {
    // One who was invited has now proved its address as well as the link would.
    await transaction.manager.update(
      userCredentialsTable,
      { userId: old.id, passwordHash: IsNull() },
      { passwordHash: NO_PASSWORD, ...NO_LINKS },
    );
    const { mapperConfig: mapper } = client.configuration;
    if (mapper.roleClaim === null || old.tenantId === null) return old;
    const scope = tenantScope(old.tenantId);
    const place = await this.placed(transaction, scope, placementOf(claims, mapper));
    const isMoved = place.customerId !== old.customerId;
    if (!isMoved && roleOf(place) === roleOf(old)) return old;
    const user = await this.users.amend(transaction, scope, { id: old.id }, place);
    await this.record(transaction, client, user, 'UPDATED');
    // Its tokens name the authority and the customer that it had.
    if (isMoved)
      await this.accounts.revoke(transaction, userScope(user), user, actionOn(user, 'LOGOUT'));
    return user;
  }

  private async placed(
    transaction: Transaction,
    scope: Scope,
    { customerName: title, role }: Placement,
  ): Promise<Pick<User, 'authority' | 'customerId' | 'readOnly' | 'mayOperate'>> {
    if (title === null) return { authority: 'TENANT_ADMIN', customerId: null, ...rightsOf(role) };
    await advisoryLock(transaction, 'signed-in customer', title);
    const customer =
      (await this.customers.within(transaction).find(scope, { title, isPublic: false })) ??
      (await this.customers.saveIn(transaction, scope, {
        ...NO_CONTACT,
        title,
        additionalInfo: null,
      }));
    return { authority: 'CUSTOMER_USER', customerId: customer.id, ...rightsOf(role) };
  }

  private async tenantNamed(transaction: Transaction, title: string): Promise<Uuid> {
    await advisoryLock(transaction, 'signed-in tenant', title);
    const [only, ...others] = await this.tenants.within(transaction).list(SIGN_ON, { title });
    if (others.length > 0) throw new SignOnError(`Several tenants are named ${title}`);
    const draft = { ...NO_CONTACT, title, tenantProfileId: null, additionalInfo: null };
    return (only ?? (await this.tenants.saveIn(transaction, SIGN_ON, draft))).id;
  }

  private record(
    transaction: Transaction,
    client: OAuth2Client,
    user: User,
    type: ActionType,
  ): Promise<void> {
    const entity = entityJson(userKind, user);
    return this.actions.record(transaction, userScope(user), {
      ...actionOn(user, type),
      data: { entity, provider: client.title },
      message: {
        data: JSON.stringify(entity),
        metadata: { entityName: user.email, entityType: 'USER' },
      },
    });
  }
}
