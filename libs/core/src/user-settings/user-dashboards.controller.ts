import { Body, Controller, Get, Param, Post } from '@nestjs/common';
import {
  DASHBOARD_ACTIONS,
  type DashboardAction,
  DashboardService,
  type Home,
  HomeDashboards,
  type MarkedDashboards,
  type Scope,
  type User,
  UserDashboards,
} from '@thornbill/entities';
import type { Uuid } from '@thornbill/model';
import { z } from 'zod';
import { dashboardJson, dashboardSchema } from '../dashboards/dashboard.schema.js';
import {
  Allow,
  CurrentUser,
  EVERYONE,
  IdParam,
  MEMBERS,
  Returns,
  Scoped,
} from '../rest/decorators.js';
import { anyCase, optionalIdOf, orElse, reference } from '../rest/schemas.js';

const named = z.object({ id: z.string(), title: z.string() });
const marked = z.object({
  last: z.array(named.extend({ starred: z.boolean(), lastVisited: z.number() })),
  starred: z.array(named.extend({ starredAt: z.number() })),
});
const homeInfo = z.object({
  dashboardId: reference,
  hideDashboardToolbar: orElse(z.boolean(), true),
});
const homeDashboard = dashboardSchema.in.extend({ hideDashboardToolbar: z.boolean() });

type HomeJson = z.input<typeof homeInfo>;

@Controller('api')
export class UserDashboardsController {
  constructor(
    private readonly marks: UserDashboards,
    private readonly homes: HomeDashboards,
    private readonly dashboards: DashboardService,
  ) {}

  @Get(['user/dashboards', 'user/lastVisitedDashboards'])
  @Allow(...MEMBERS)
  @Returns(marked)
  marked(@Scoped() scope: Scope): Promise<MarkedDashboards> {
    return this.marks.read(scope);
  }

  @Get('user/dashboards/:dashboardId/:action')
  @Allow(...MEMBERS)
  @Returns(marked)
  async mark(
    @Scoped() scope: Scope,
    @IdParam('dashboardId') id: Uuid,
    @Param('action', { schema: anyCase(z.enum(DASHBOARD_ACTIONS)) }) action: DashboardAction,
  ): Promise<MarkedDashboards> {
    await this.marks.mark(scope, id, action);
    return this.marks.read(scope);
  }

  /** Empty if the user has none. */
  @Get('dashboard/home')
  @Allow(...EVERYONE)
  @Returns(homeDashboard.optional())
  async home(
    @Scoped() scope: Scope,
    @CurrentUser() user: User,
  ): Promise<z.input<typeof homeDashboard> | undefined> {
    const home = await this.homes.of(scope, user);
    if (home === undefined) return undefined;
    const dashboard = await this.dashboards.get(scope, home.dashboardId);
    const json = dashboardJson(dashboard, await this.dashboards.customersOf(scope, [dashboard]));
    return { ...json, hideDashboardToolbar: home.hideDashboardToolbar };
  }

  /** Empty if the user has none. */
  @Get('dashboard/home/info')
  @Allow(...EVERYONE)
  @Returns(homeInfo.optional())
  async homeInfo(@Scoped() scope: Scope, @CurrentUser() user: User): Promise<HomeJson | undefined> {
    const home = await this.homes.of(scope, user);
    return home && homeJson(home);
  }

  @Get('tenant/dashboard/home/info')
  @Allow('TENANT_ADMIN')
  @Returns(homeInfo)
  async tenantHome(@Scoped() scope: Scope): Promise<HomeJson> {
    return homeJson(await this.homes.ofTenant(scope));
  }

  @Post('tenant/dashboard/home/info')
  @Allow('TENANT_ADMIN')
  setTenantHome(@Scoped() scope: Scope, @Body({ schema: homeInfo }) home: Home): Promise<void> {
    return this.homes.setForTenant(scope, home);
  }
}

function homeJson({ dashboardId, hideDashboardToolbar }: Home): HomeJson {
  return { dashboardId: optionalIdOf('DASHBOARD', dashboardId), hideDashboardToolbar };
}
