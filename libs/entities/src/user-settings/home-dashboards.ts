import { Injectable } from '@nestjs/common';
import { isUuid, type Uuid } from '@thornbill/model';
import { Actions } from '../audit/actions.js';
import { type Scope, systemScope, tenantIdOf, tenantScope } from '../common/scope.js';
import type { Document } from '../common/table.js';
import { CustomerService } from '../customers/customer.service.js';
import { DashboardService } from '../dashboards/dashboard.service.js';
import { TenantService } from '../tenants/tenant.service.js';
import type { User } from '../users/user.js';

/** A tenant's administrator may change nothing else of the tenant. */
const SETTING_HOME = systemScope("a tenant's home dashboard");

export interface Home {
  readonly dashboardId: Uuid | null;
  readonly hideDashboardToolbar: boolean;
}

/** The dashboard that a user sees first. Users, customers and tenants name one in their `additionalInfo`. */
@Injectable()
export class HomeDashboards {
  constructor(
    private readonly dashboards: DashboardService,
    private readonly customers: CustomerService,
    private readonly tenants: TenantService,
    private readonly actions: Actions,
  ) {}

  /** The first that the user can read, of its own, its customer's and its tenant's. */
  async of(scope: Scope, user: User): Promise<(Home & { dashboardId: Uuid }) | undefined> {
    const { tenantId, customerId } = user;
    if (tenantId === null) return undefined;
    const whole = tenantScope(tenantId);
    const customer = customerId === null ? undefined : await this.customers.get(whole, customerId);
    for (const owner of [user, customer, await this.tenants.get(whole, tenantId)]) {
      const home = await this.readable(scope, owner?.additionalInfo);
      if (home.dashboardId !== null) return { ...home, dashboardId: home.dashboardId };
    }
    return undefined;
  }

  async ofTenant(scope: Scope): Promise<Home> {
    return this.readable(scope, (await this.tenants.get(scope, tenantIdOf(scope))).additionalInfo);
  }

  setForTenant(scope: Scope, { dashboardId, hideDashboardToolbar }: Home): Promise<void> {
    const id = tenantIdOf(scope);
    return this.tenants.database.transaction(async (transaction) => {
      this.tenants.attempt(transaction, scope, 'UPDATED', { id });
      const tenant = await this.tenants.within(transaction).lock(SETTING_HOME, id, 'update');
      if (dashboardId) await this.dashboards.within(transaction).get(scope, dashboardId);
      const home = {
        homeDashboardId: dashboardId ?? undefined,
        homeDashboardHideToolbar: dashboardId ? hideDashboardToolbar : undefined,
      };
      const additionalInfo = { ...tenant.additionalInfo, ...home };
      await this.tenants.amend(transaction, SETTING_HOME, { id }, { additionalInfo });
      await this.actions.record(transaction, scope, {
        type: 'UPDATED',
        entityId: { entityType: 'TENANT', id },
        entityName: tenant.title,
        data: home,
      });
    });
  }

  private async readable(scope: Scope, info: Document | null | undefined): Promise<Home> {
    const id = info?.homeDashboardId;
    const isNamed = typeof id === 'string' && isUuid(id);
    return {
      dashboardId: isNamed && (await this.dashboards.count(scope, { id })) > 0 ? id : null,
      hideDashboardToolbar: String(info?.homeDashboardHideToolbar) !== 'false',
    };
  }
}
