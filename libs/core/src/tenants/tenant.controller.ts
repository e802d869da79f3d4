import { Body, Controller, Delete, Get, Post, Query } from '@nestjs/common';
import {
  AccessDeniedError,
  mapPage,
  type Page,
  type Scope,
  type Tenant,
  type TenantDraft,
  TenantService,
} from '@thornbill/entities';
import type { Uuid } from '@thornbill/model';
import { z } from 'zod';
import { Allow, IdParam, Returns, Scoped } from '../rest/decorators.js';
import {
  optionalPageQuery,
  pageOf,
  type PageQuery,
  pageQuery,
  requirePage,
} from '../rest/paging.js';
import { idList } from '../rest/schemas.js';
import {
  type TenantInfoJson,
  tenantInfoSchema,
  type TenantJson,
  tenantJson,
  tenantSchema,
} from './tenant.schema.js';

const byIds = z.object({ tenantIds: idList });
const pageOrIds = optionalPageQuery.extend(byIds.partial().shape);

@Controller('api')
export class TenantController {
  constructor(private readonly tenants: TenantService) {}

  @Post('tenant')
  @Allow('SYS_ADMIN')
  @Returns(tenantSchema)
  async save(
    @Scoped() scope: Scope,
    @Body({ schema: tenantSchema }) draft: TenantDraft,
  ): Promise<TenantJson> {
    return tenantJson(await this.tenants.save(scope, draft));
  }

  @Get('tenant/:tenantId')
  @Allow('SYS_ADMIN', 'TENANT_ADMIN')
  @Returns(tenantSchema)
  async get(@Scoped() scope: Scope, @IdParam('tenantId') id: Uuid): Promise<TenantJson> {
    return tenantJson(await this.tenants.get(scope, id));
  }

  @Get('tenant/info/:tenantId')
  @Allow('SYS_ADMIN', 'TENANT_ADMIN')
  @Returns(tenantInfoSchema)
  async info(@Scoped() scope: Scope, @IdParam('tenantId') id: Uuid): Promise<TenantInfoJson> {
    const tenant = await this.tenants.get(scope, id);
    return (await this.infoWriter(scope, [tenant]))(tenant);
  }

  @Delete('tenant/:tenantId')
  @Allow('SYS_ADMIN', 'TENANT_ADMIN')
  delete(@Scoped() scope: Scope, @IdParam('tenantId') id: Uuid): Promise<void> {
    return this.tenants.delete(scope, id);
  }

  @Get('tenants')
  @Allow('SYS_ADMIN', 'TENANT_ADMIN')
  @Returns(z.union([pageOf(tenantSchema), z.array(tenantSchema)]))
  async pageOrList(
    @Scoped() scope: Scope,
    @Query({ schema: pageOrIds }) { tenantIds, ...link }: z.output<typeof pageOrIds>,
  ): Promise<Page<TenantJson> | TenantJson[]> {
    if (tenantIds) return this.list(scope, { tenantIds });
    if (scope.kind !== 'sysadmin') throw new AccessDeniedError();
    return mapPage(await this.tenants.page(scope, requirePage(link)), tenantJson);
  }

  @Get('tenants/list')
  @Allow('SYS_ADMIN', 'TENANT_ADMIN')
  @Returns(z.array(tenantSchema))
  async list(
    @Scoped() scope: Scope,
    @Query({ schema: byIds }) query: z.output<typeof byIds>,
  ): Promise<TenantJson[]> {
    return (await this.tenants.byIds(scope, query.tenantIds)).map(tenantJson);
  }

  @Get('tenantInfos')
  @Allow('SYS_ADMIN')
  @Returns(pageOf(tenantInfoSchema))
  async infos(
    @Scoped() scope: Scope,
    @Query({ schema: pageQuery }) link: PageQuery,
  ): Promise<Page<TenantInfoJson>> {
    const page = await this.tenants.page(scope, link);
    return mapPage(page, await this.infoWriter(scope, page.data));
  }

  private async infoWriter(
    scope: Scope,
    tenants: Tenant[],
  ): Promise<(tenant: Tenant) => TenantInfoJson> {
    const profileNameOf = await this.tenants.profileNames(scope, tenants);
    return (tenant) => ({ ...tenantJson(tenant), tenantProfileName: profileNameOf(tenant) });
  }
}
