import { Body, Controller, Delete, Get, Post, Query } from '@nestjs/common';
import {
  getDefault,
  makeDefault,
  mapPage,
  type Page,
  type Scope,
  type TenantProfile,
  type TenantProfileDraft,
  TenantProfileService,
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
import { idAndName, idList, idOf } from '../rest/schemas.js';
import {
  type TenantProfileJson,
  tenantProfileJson,
  tenantProfileSchema,
} from './tenant-profile.schema.js';

type Info = z.input<typeof idAndName>;

const byIds = z.object({ ids: idList });
const pageOrIds = optionalPageQuery.extend(byIds.partial().shape);

function infoOf({ id, name }: TenantProfile): Info {
  return { id: idOf('TENANT_PROFILE', id), name };
}

@Controller('api')
export class TenantProfileController {
  constructor(private readonly profiles: TenantProfileService) {}

  @Post('tenantProfile')
  @Allow('SYS_ADMIN')
  @Returns(tenantProfileSchema)
  async save(
    @Scoped() scope: Scope,
    @Body({ schema: tenantProfileSchema }) draft: TenantProfileDraft,
  ): Promise<TenantProfileJson> {
    return tenantProfileJson(await this.profiles.save(scope, draft));
  }

  @Post('tenantProfile/:tenantProfileId/default')
  @Allow('SYS_ADMIN')
  @Returns(tenantProfileSchema)
  async makeDefault(
    @Scoped() scope: Scope,
    @IdParam('tenantProfileId') id: Uuid,
  ): Promise<TenantProfileJson> {
    return tenantProfileJson(await makeDefault(this.profiles, scope, id));
  }

  @Get('tenantProfile/:tenantProfileId')
  @Allow('SYS_ADMIN')
  @Returns(tenantProfileSchema)
  async get(
    @Scoped() scope: Scope,
    @IdParam('tenantProfileId') id: Uuid,
  ): Promise<TenantProfileJson> {
    return tenantProfileJson(await this.profiles.get(scope, id));
  }

  @Delete('tenantProfile/:tenantProfileId')
  @Allow('SYS_ADMIN')
  delete(@Scoped() scope: Scope, @IdParam('tenantProfileId') id: Uuid): Promise<void> {
    return this.profiles.delete(scope, id);
  }

  @Get('tenantProfileInfo/default')
  @Allow('SYS_ADMIN')
  @Returns(idAndName)
  async defaultInfo(@Scoped() scope: Scope): Promise<Info> {
    return infoOf(await getDefault(this.profiles, scope));
  }

  @Get('tenantProfileInfo/:tenantProfileId')
  @Allow('SYS_ADMIN')
  @Returns(idAndName)
  async info(@Scoped() scope: Scope, @IdParam('tenantProfileId') id: Uuid): Promise<Info> {
    return infoOf(await this.profiles.get(scope, id));
  }

  @Get('tenantProfiles')
  @Allow('SYS_ADMIN')
  @Returns(z.union([pageOf(tenantProfileSchema), z.array(tenantProfileSchema)]))
  async pageOrList(
    @Scoped() scope: Scope,
    @Query({ schema: pageOrIds }) { ids, ...link }: z.output<typeof pageOrIds>,
  ): Promise<Page<TenantProfileJson> | TenantProfileJson[]> {
    if (ids) return this.list(scope, { ids });
    return mapPage(await this.profiles.page(scope, requirePage(link)), tenantProfileJson);
  }

  @Get('tenantProfiles/list')
  @Allow('SYS_ADMIN')
  @Returns(z.array(tenantProfileSchema))
  async list(
    @Scoped() scope: Scope,
    @Query({ schema: byIds }) { ids }: z.output<typeof byIds>,
  ): Promise<TenantProfileJson[]> {
    return (await this.profiles.byIds(scope, ids)).map(tenantProfileJson);
  }

  @Get('tenantProfileInfos')
  @Allow('SYS_ADMIN')
  @Returns(pageOf(idAndName))
  async infos(
    @Scoped() scope: Scope,
    @Query({ schema: pageQuery }) link: PageQuery,
  ): Promise<Page<Info>> {
    return mapPage(await this.profiles.page(scope, link), infoOf);
  }
}
