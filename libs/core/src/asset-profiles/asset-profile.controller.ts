import { Body, Controller, Delete, Get, Post, Query } from '@nestjs/common';
import {
  type AssetProfileDraft,
  AssetProfileService,
  getDefault,
  makeDefault,
  mapPage,
  type Page,
  type Scope,
} from '@thornbill/entities';
import type { Uuid } from '@thornbill/model';
import { z } from 'zod';
import { Allow, IdParam, MEMBERS, Returns, Scoped } from '../rest/decorators.js';
import {
  optionalPageQuery,
  pageOf,
  type PageQuery,
  pageQuery,
  requirePage,
} from '../rest/paging.js';
import { idAndName, idList, idOf, queryFlag } from '../rest/schemas.js';
import {
  type InfoJson,
  infoJson,
  infoSchema,
  type ProfileJson,
  profileJson,
  profileSchema,
} from './asset-profile.schema.js';

const byIds = z.object({ assetProfileIds: idList });
const pageOrIds = optionalPageQuery.extend(byIds.partial().shape);
const namesQuery = z.object({ activeOnly: queryFlag.optional() });

@Controller('api')
export class AssetProfileController {
  constructor(private readonly profiles: AssetProfileService) {}

  @Post('assetProfile')
  @Allow('TENANT_ADMIN')
  @Returns(profileSchema)
  async save(
    @Scoped() scope: Scope,
    @Body({ schema: profileSchema }) draft: AssetProfileDraft,
  ): Promise<ProfileJson> {
    return profileJson(await this.profiles.save(scope, draft));
  }

  @Post('assetProfile/:assetProfileId/default')
  @Allow('TENANT_ADMIN')
  @Returns(profileSchema)
  async makeDefault(
    @Scoped() scope: Scope,
    @IdParam('assetProfileId') id: Uuid,
  ): Promise<ProfileJson> {
    return profileJson(await makeDefault(this.profiles, scope, id));
  }

  @Get('assetProfile/names')
  @Allow(...MEMBERS)
  @Returns(z.array(idAndName))
  async names(
    @Scoped() scope: Scope,
    @Query({ schema: namesQuery }) { activeOnly }: z.output<typeof namesQuery>,
  ): Promise<z.input<typeof idAndName>[]> {
    const found = activeOnly ? this.profiles.listInUse(scope) : this.profiles.infos.list(scope);
    return (await found).map(({ id, name }) => ({ id: idOf('ASSET_PROFILE', id), name }));
  }

  @Get('assetProfile/:assetProfileId')
  @Allow('TENANT_ADMIN')
  @Returns(profileSchema)
  async get(@Scoped() scope: Scope, @IdParam('assetProfileId') id: Uuid): Promise<ProfileJson> {
    return profileJson(await this.profiles.get(scope, id));
  }

  @Delete('assetProfile/:assetProfileId')
  @Allow('TENANT_ADMIN')
  delete(@Scoped() scope: Scope, @IdParam('assetProfileId') id: Uuid): Promise<void> {
    return this.profiles.delete(scope, id);
  }

  @Get('assetProfiles')
  @Allow('TENANT_ADMIN')
  @Returns(pageOf(profileSchema))
  async page(
    @Scoped() scope: Scope,
    @Query({ schema: pageQuery }) link: PageQuery,
  ): Promise<Page<ProfileJson>> {
    return mapPage(await this.profiles.page(scope, link), profileJson);
  }

  @Get('assetProfileInfo/default')
  @Allow(...MEMBERS)
  @Returns(infoSchema)
  async defaultInfo(@Scoped() scope: Scope): Promise<InfoJson> {
    return infoJson(await getDefault(this.profiles, scope));
  }

  @Get('assetProfileInfo/:assetProfileId')
  @Allow(...MEMBERS)
  @Returns(infoSchema)
  async info(@Scoped() scope: Scope, @IdParam('assetProfileId') id: Uuid): Promise<InfoJson> {
    return infoJson(await this.profiles.infos.get(scope, id));
  }

  @Get('assetProfileInfos')
  @Allow(...MEMBERS)
  @Returns(z.union([pageOf(infoSchema), z.array(infoSchema)]))
  async infoPageOrList(
    @Scoped() scope: Scope,
    @Query({ schema: pageOrIds }) { assetProfileIds, ...link }: z.output<typeof pageOrIds>,
  ): Promise<Page<InfoJson> | InfoJson[]> {
    if (assetProfileIds) return this.infoList(scope, { assetProfileIds });
    return mapPage(await this.profiles.infos.page(scope, requirePage(link)), infoJson);
  }

  @Get('assetProfileInfos/list')
  @Allow('TENANT_ADMIN')
  @Returns(z.array(infoSchema))
  async infoList(
    @Scoped() scope: Scope,
    @Query({ schema: byIds }) { assetProfileIds }: z.output<typeof byIds>,
  ): Promise<InfoJson[]> {
    return (await this.profiles.infos.byIds(scope, assetProfileIds)).map(infoJson);
  }
}
