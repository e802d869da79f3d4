import { Controller, Get, Query } from '@nestjs/common';
import {
  CustomerService,
  DashboardService,
  mapPage,
  type Page,
  type Scope,
  showsTo,
  TenantService,
} from '@thornbill/entities';
import type { Uuid } from '@thornbill/model';
import { z } from 'zod';
import { Allow, IdParam, MEMBERS, Returns, Scoped } from '../rest/decorators.js';
import { pageOf, type PageQuery, pageQuery } from '../rest/paging.js';
import { idList, queryFlag } from '../rest/schemas.js';
import { type DashboardJson, dashboardJson, dashboardSchema } from './dashboard.schema.js';

const mobileQuery = pageQuery.extend({ mobile: queryFlag.optional() });
const byIds = z.object({ dashboardIds: idList });

@Controller('api')
export class DashboardListController {
  constructor(
    private readonly dashboards: DashboardService,
    private readonly customers: CustomerService,
    private readonly tenants: TenantService,
  ) {}

  @Get('tenant/dashboards')
  @Allow('TENANT_ADMIN')
  @Returns(pageOf(dashboardSchema))
  page(
    @Scoped() scope: Scope,
    @Query({ schema: mobileQuery }) query: z.output<typeof mobileQuery>,
  ): Promise<Page<DashboardJson>> {
    return this.pageWhere(scope, query, {});
  }

  @Get('tenant/:tenantId/dashboards')
  @Allow('SYS_ADMIN')
  @Returns(pageOf(dashboardSchema))
  async pageOfTenant(
    @Scoped() scope: Scope,
    @IdParam('tenantId') tenantId: Uuid,
    @Query({ schema: pageQuery }) link: PageQuery,
  ): Promise<Page<DashboardJson>> {
    await this.tenants.get(scope, tenantId);
    return this.pageWhere(scope, link, { tenantId });
  }

  @Get('customer/:customerId/dashboards')
  @Allow(...MEMBERS)
  @Returns(pageOf(dashboardSchema))
  async pageOfCustomer(
    @Scoped() scope: Scope,
    @IdParam('customerId') customerId: Uuid,
    @Query({ schema: mobileQuery }) query: z.output<typeof mobileQuery>,
  ): Promise<Page<DashboardJson>> {
    await this.customers.get(scope, customerId);
    return this.pageWhere(scope, query, { customerIds: showsTo(customerId) });
  }

  @Get('dashboards')
  @Allow(...MEMBERS)
  @Returns(z.array(dashboardSchema))
  byIds(
    @Scoped() scope: Scope,
    @Query({ schema: byIds }) query: z.output<typeof byIds>,
  ): Promise<DashboardJson[]> {
    return this.list(scope, query);
  }

  @Get('dashboards/list')
  @Allow(...MEMBERS)
  @Returns(z.array(dashboardSchema))
  async list(
    @Scoped() scope: Scope,
    @Query({ schema: byIds }) { dashboardIds }: z.output<typeof byIds>,
  ): Promise<DashboardJson[]> {
    const found = await this.dashboards.byIds(scope, dashboardIds);
    const owners = await this.dashboards.customersOf(scope, found);
    return found.map((dashboard) => dashboardJson(dashboard, owners));
  }

  private async pageWhere(
    scope: Scope,
    { mobile, ...link }: z.output<typeof mobileQuery>,
    where: Parameters<DashboardService['page']>[2],
  ): Promise<Page<DashboardJson>> {
    const page = await this.dashboards.infos.page(
      scope,
      mobile ? { sortProperty: 'mobileOrder', ...link } : link,
      { ...where, mobileHide: mobile ? false : undefined },
    );
    const owners = await this.dashboards.customersOf(scope, page.data);
    return mapPage(page, (dashboard) => dashboardJson(dashboard, owners));
  }
}
