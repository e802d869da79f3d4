import { Body, Controller, Delete, Get, Post, Query } from '@nestjs/common';
import {
  type Dashboard,
  type DashboardDraft,
  DashboardService,
  ResourceTransfer,
  type Scope,
  type User,
} from '@thornbill/entities';
import type { Uuid } from '@thornbill/model';
import { z } from 'zod';
import { ResourceReplies } from '../resources/resource-replies.js';
import type { ExportJson } from '../resources/resource.schema.js';
import {
  Allow,
  CurrentUser,
  EVERYONE,
  IdParam,
  MEMBERS,
  Returns,
  Scoped,
} from '../rest/decorators.js';
import { queryFlag, uuid } from '../rest/schemas.js';
import { type DashboardJson, dashboardJson, dashboardSchema } from './dashboard.schema.js';

const customerIds = z.array(uuid).max(1000);
const readQuery = z.object({
  includeResources: queryFlag
    .default(false)
    .describe('Adds `resources`, for a tenant administrator.'),
});

@Controller('api')
export class DashboardController {
  constructor(
    private readonly dashboards: DashboardService,
    private readonly transfer: ResourceTransfer,
    private readonly replies: ResourceReplies,
  ) {}

  @Post('dashboard')
  @Allow('TENANT_ADMIN')
  @Returns(dashboardSchema)
  async save(
    @Scoped() scope: Scope,
    @Body({ schema: dashboardSchema }) draft: DashboardDraft,
  ): Promise<DashboardJson> {
    return this.json(scope, await this.dashboards.save(scope, draft));
  }

  @Get('dashboard/:dashboardId')
  @Allow(...MEMBERS)
  @Returns(dashboardSchema)
  async get(
    @Scoped() scope: Scope,
    @CurrentUser() user: User,
    @IdParam('dashboardId') id: Uuid,
    @Query({ schema: readQuery }) { includeResources }: z.output<typeof readQuery>,
  ): Promise<DashboardJson> {
    const dashboard = await this.dashboards.get(scope, id);
    const json = await this.json(scope, dashboard);
    if (!includeResources || scope.kind === 'customer') return json;
    const resources: ExportJson[] = [];
    for (const linked of await this.transfer.linkedFrom(scope, [json.image, json.configuration])) {
      const exported = await this.replies.exported(user, linked);
      // With its key, an image would overwrite its namesake when ThingsBoard imports it.
      resources.push(
        exported.type === 'IMAGE' ? { ...exported, resourceKey: undefined } : exported,
      );
    }
    return { ...json, resources };
  }

  @Get('dashboard/info/:dashboardId')
  @Allow(...EVERYONE)
  @Returns(dashboardSchema)
  async info(@Scoped() scope: Scope, @IdParam('dashboardId') id: Uuid): Promise<DashboardJson> {
    const dashboard = await this.dashboards.infos.get(scope, id);
    return this.json(scope, { ...dashboard, configuration: undefined });
  }

  @Delete('dashboard/:dashboardId')
  @Allow('TENANT_ADMIN')
  delete(@Scoped() scope: Scope, @IdParam('dashboardId') id: Uuid): Promise<void> {
    return this.dashboards.delete(scope, id);
  }

  @Post('customer/public/dashboard/:dashboardId')
  @Allow('TENANT_ADMIN')
  @Returns(dashboardSchema)
  async publish(@Scoped() scope: Scope, @IdParam('dashboardId') id: Uuid): Promise<DashboardJson> {
    return this.assignedJson(scope, await this.dashboards.assign(scope, id, 'add', [null]));
  }

  @Delete('customer/public/dashboard/:dashboardId')
  @Allow('TENANT_ADMIN')
  @Returns(dashboardSchema)
  async unpublish(
    @Scoped() scope: Scope,
    @IdParam('dashboardId') id: Uuid,
  ): Promise<DashboardJson> {
    return this.assignedJson(scope, await this.dashboards.assign(scope, id, 'remove', [null]));
  }

  @Post('customer/:customerId/dashboard/:dashboardId')
  @Allow('TENANT_ADMIN')
  @Returns(dashboardSchema)
  async assign(
    @Scoped() scope: Scope,
    @IdParam('customerId') customerId: Uuid,
    @IdParam('dashboardId') id: Uuid,
  ): Promise<DashboardJson> {
    return this.assignedJson(scope, await this.dashboards.assign(scope, id, 'add', [customerId]));
  }

  @Delete('customer/:customerId/dashboard/:dashboardId')
  @Allow('TENANT_ADMIN')
  @Returns(dashboardSchema)
  async unassign(
    @Scoped() scope: Scope,
    @IdParam('customerId') customerId: Uuid,
    @IdParam('dashboardId') id: Uuid,
  ): Promise<DashboardJson> {
    return this.assignedJson(
      scope,
      await this.dashboards.assign(scope, id, 'remove', [customerId]),
    );
  }

  @Post('dashboard/:dashboardId/customers')
  @Allow('TENANT_ADMIN')
  @Returns(dashboardSchema)
  async setCustomers(
    @Scoped() scope: Scope,
    @IdParam('dashboardId') id: Uuid,
    @Body({ schema: customerIds }) ids: Uuid[],
  ): Promise<DashboardJson> {
    return this.assignedJson(scope, await this.dashboards.assign(scope, id, 'set', ids));
  }

  @Post('dashboard/:dashboardId/customers/add')
  @Allow('TENANT_ADMIN')
  @Returns(dashboardSchema)
  async addCustomers(
    @Scoped() scope: Scope,
    @IdParam('dashboardId') id: Uuid,
    @Body({ schema: customerIds }) ids: Uuid[],
  ): Promise<DashboardJson> {
    return this.assignedJson(scope, await this.dashboards.assign(scope, id, 'add', ids));
  }

  @Post('dashboard/:dashboardId/customers/remove')
  @Allow('TENANT_ADMIN')
  @Returns(dashboardSchema)
  async removeCustomers(
    @Scoped() scope: Scope,
    @IdParam('dashboardId') id: Uuid,
    @Body({ schema: customerIds }) ids: Uuid[],
  ): Promise<DashboardJson> {
    return this.assignedJson(scope, await this.dashboards.assign(scope, id, 'remove', ids));
  }

  /** Unlike a read, which has null for no customers, an assignment answers with a list. */
  private async assignedJson(scope: Scope, dashboard: Dashboard): Promise<DashboardJson> {
    const json = await this.json(scope, dashboard);
    return { ...json, assignedCustomers: json.assignedCustomers ?? [] };
  }

  private async json(scope: Scope, dashboard: Dashboard): Promise<DashboardJson> {
    return dashboardJson(dashboard, await this.dashboards.customersOf(scope, [dashboard]));
  }
}
