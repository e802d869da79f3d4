import { Body, Controller, Delete, Get, Post, Query } from '@nestjs/common';
import {
  AssetService,
  CustomerService,
  mapPage,
  type Page,
  RelationService,
  type Scope,
} from '@thornbill/entities';
import type { Uuid } from '@thornbill/model';
import { z } from 'zod';
import { searchSchema, walkOf } from '../relations/relation.schema.js';
import { Allow, ForReaders, IdParam, MEMBERS, Returns, Scoped } from '../rest/decorators.js';
import { pageOf, pageQuery } from '../rest/paging.js';
import { assignmentQuery } from '../rest/schemas.js';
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

const typeQuery = pageQuery.extend({ type: z.string().optional() });
const search = searchSchema.extend({ assetTypes: z.array(z.string()) });

@Controller('api')
export class AssetOwnershipController {
  constructor(
    private readonly assets: AssetService,
    private readonly customers: CustomerService,
    private readonly relations: RelationService,
  ) {}

  @Post('customer/public/asset/:assetId')
  @Allow('TENANT_ADMIN')
  @Returns(assetSchema)
  async publish(
    @Scoped() scope: Scope,
    @IdParam('assetId') id: Uuid,
    @Query({ schema: assignmentQuery }) options: z.output<typeof assignmentQuery>,
  ): Promise<AssetJson> {
    return assetJson(await this.assets.assign(scope, id, null, options));
  }

  @Post('customer/:customerId/asset/:assetId')
  @Allow('TENANT_ADMIN')
  @Returns(assetSchema)
  async assign(
    @Scoped() scope: Scope,
    @IdParam('customerId') customerId: Uuid,
    @IdParam('assetId') id: Uuid,
    @Query({ schema: assignmentQuery }) options: z.output<typeof assignmentQuery>,
  ): Promise<AssetJson> {
    return assetJson(await this.assets.assign(scope, id, customerId, options));
  }

  @Delete('customer/asset/:assetId')
  @Allow('TENANT_ADMIN')
  @Returns(assetSchema)
  async unassign(@Scoped() scope: Scope, @IdParam('assetId') id: Uuid): Promise<AssetJson> {
    return assetJson(await this.assets.unassign(scope, id));
  }

  @Get('customer/:customerId/assets')
  @Allow(...MEMBERS)
  @Returns(pageOf(assetSchema))
  async pageOfCustomer(
    @Scoped() scope: Scope,
    @IdParam('customerId') customerId: Uuid,
    @Query({ schema: typeQuery }) { type, ...link }: z.output<typeof typeQuery>,
  ): Promise<Page<AssetJson>> {
    await this.customers.get(scope, customerId);
    return mapPage(await this.assets.page(scope, link, { customerId, type }), assetJson);
  }

  @Get('customer/:customerId/assetInfos')
  @Allow(...MEMBERS)
  @Returns(pageOf(assetInfoSchema))
  async infosOfCustomer(
    @Scoped() scope: Scope,
    @IdParam('customerId') customerId: Uuid,
    @Query({ schema: assetInfoQuery }) query: z.output<typeof assetInfoQuery>,
  ): Promise<Page<AssetInfoJson>> {
    await this.customers.get(scope, customerId);
    const where = { ...assetFilterOf(query), customerId };
    return mapPage(await this.assets.pageOfInfos(scope, query, where), assetInfoJson);
  }

  @Post('assets')
  @Allow(...MEMBERS)
  @ForReaders(true)
  @Returns(z.array(assetSchema))
  async related(
    @Scoped() scope: Scope,
    @Body({ schema: search }) { parameters, relationType, assetTypes }: z.output<typeof search>,
  ): Promise<AssetJson[]> {
    const ids = await this.relations.reached(scope, walkOf(parameters, [{ relationType }]));
    const found = await this.assets.byIds(scope, ids);
    return found.filter(({ type }) => assetTypes.includes(type)).map(assetJson);
  }
}
