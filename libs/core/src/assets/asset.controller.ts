import { Body, Controller, Delete, Get, Post, Query } from '@nestjs/common';
import {
  type AssetDraft,
  AssetProfileService,
  AssetService,
  mapPage,
  type Page,
  type Scope,
} from '@thornbill/entities';
import type { Uuid } from '@thornbill/model';
import { z } from 'zod';
import { Allow, IdParam, MEMBERS, Returns, Scoped } from '../rest/decorators.js';
import { optionalPageQuery, pageOf, requirePage } from '../rest/paging.js';
import { idList, nameConflictQuery, subtypes, subtypesJson } from '../rest/schemas.js';
import {
  assetFilterOf,
  type AssetInfoJson,
  assetInfoJson,
  assetInfoQuery,
  assetInfoSchema,
  type AssetJson,
  assetJson,
  assetSchema,
} from './asset.schema.js';

const byName = z.object({ assetName: z.string() });
const byIds = z.object({ assetIds: idList });
const pageOrName = optionalPageQuery.extend({
  type: z.string().optional(),
  ...byName.partial().shape,
});

@Controller('api')
export class AssetController {
  constructor(
    private readonly assets: AssetService,
    private readonly profiles: AssetProfileService,
  ) {}

  @Post('asset')
  @Allow(...MEMBERS)
  @Returns(assetSchema)
  async save(
    @Scoped() scope: Scope,
    @Body({ schema: assetSchema }) draft: AssetDraft,
    @Query({ schema: nameConflictQuery }) policy: z.output<typeof nameConflictQuery>,
  ): Promise<AssetJson> {
    return assetJson(await this.assets.save(scope, draft, policy));
  }

  @Get('asset/types')
  @Allow(...MEMBERS)
  @Returns(subtypes)
  async types(@Scoped() scope: Scope): Promise<z.input<typeof subtypes>> {
    const inUse = await this.profiles.listInUse(scope);
    return subtypesJson(
      scope,
      'ASSET',
      inUse.map(({ name }) => name),
    );
  }

  @Get('asset/:assetId')
  @Allow(...MEMBERS)
  @Returns(assetSchema)
  async get(@Scoped() scope: Scope, @IdParam('assetId') id: Uuid): Promise<AssetJson> {
    return assetJson(await this.assets.get(scope, id));
  }

  @Get('asset/info/:assetId')
  @Allow(...MEMBERS)
  @Returns(assetInfoSchema)
  async info(@Scoped() scope: Scope, @IdParam('assetId') id: Uuid): Promise<AssetInfoJson> {
    return assetInfoJson(await this.assets.getInfo(scope, id));
  }

  @Delete('asset/:assetId')
  @Allow('TENANT_ADMIN')
  delete(@Scoped() scope: Scope, @IdParam('assetId') id: Uuid): Promise<void> {
    return this.assets.delete(scope, id);
  }

  @Get('tenant/asset')
  @Allow('TENANT_ADMIN')
  @Returns(assetSchema)
  async byName(
    @Scoped() scope: Scope,
    @Query({ schema: byName }) { assetName }: z.output<typeof byName>,
  ): Promise<AssetJson> {
    return assetJson(await this.assets.getBy(scope, { name: assetName }));
  }

  @Get('tenant/assets')
  @Allow('TENANT_ADMIN')
  @Returns(z.union([pageOf(assetSchema), assetSchema]))
  async pageOrOne(
    @Scoped() scope: Scope,
    @Query({ schema: pageOrName }) { assetName, type, ...link }: z.output<typeof pageOrName>,
  ): Promise<Page<AssetJson> | AssetJson> {
    if (assetName) return this.byName(scope, { assetName });
    return mapPage(await this.assets.page(scope, requirePage(link), { type }), assetJson);
  }

  @Get('tenant/assetInfos')
  @Allow('TENANT_ADMIN')
  @Returns(pageOf(assetInfoSchema))
  async infos(
    @Scoped() scope: Scope,
    @Query({ schema: assetInfoQuery }) query: z.output<typeof assetInfoQuery>,
  ): Promise<Page<AssetInfoJson>> {
    return mapPage(
      await this.assets.pageOfInfos(scope, query, assetFilterOf(query)),
      assetInfoJson,
    );
  }

  @Get('assets')
  @Allow(...MEMBERS)
  @Returns(z.array(assetSchema))
  async list(
    @Scoped() scope: Scope,
    @Query({ schema: byIds }) { assetIds }: z.output<typeof byIds>,
  ): Promise<AssetJson[]> {
    return (await this.assets.byIds(scope, assetIds)).map(assetJson);
  }
}
