import { Body, Controller, Delete, Get, Param, Post, Put, Query, Req, Res } from '@nestjs/common';
import {
  type CarriedResource,
  libraryOf,
  mapPage,
  type Page,
  type Resource,
  type ResourceAddress,
  type ResourceDraft,
  ResourceService,
  type Scope,
  type User,
} from '@thornbill/entities';
import type { FastifyReply, FastifyRequest } from 'fastify';
import { z } from 'zod';
import {
  ADMINISTRATORS,
  Allow,
  CurrentUser,
  EVERYONE,
  Public,
  Returns,
  Scoped,
} from '../rest/decorators.js';
import { pageOf, pageQuery } from '../rest/paging.js';
import { name, queryFlag } from '../rest/schemas.js';
import { readUpload } from './read-upload.js';
import { ResourceReplies } from './resource-replies.js';
import {
  type DeletionJson,
  deletionQuery,
  deletionSchema,
  type ExportJson,
  exportSchema,
  owner,
  type ResourceJson,
  resourceJson,
  resourceSchema,
  resourceSubType,
} from './resource.schema.js';

const IMAGE = 'images/:owner/:imageKey';
const listQuery = pageQuery.extend({
  imageSubType: resourceSubType.default('IMAGE'),
  includeSystemImages: queryFlag.default(false),
});
const uploadFields = { title: z.string().optional(), imageSubType: resourceSubType.optional() };
const titled = z.object({ title: name });

type Owner = ResourceAddress['owner'];
const OwnerParam = (): ParameterDecorator => Param('owner', { schema: owner });
const Key = (): ParameterDecorator => Param('imageKey', { schema: z.string() });

@Controller('api')
export class ImageController {
  constructor(
    private readonly resources: ResourceService,
    private readonly replies: ResourceReplies,
  ) {}

  /** Multipart, with the part `file`, and optionally `title` and `imageSubType`. */
  @Post('image')
  @Allow(...ADMINISTRATORS)
  @Returns(resourceSchema)
  async upload(@Scoped() scope: Scope, @Req() request: FastifyRequest): Promise<ResourceJson> {
    const { bytes, fileName, fields } = await readUpload(request, uploadFields);
    const { title, imageSubType: resourceSubType } = fields;
    const draft = { title, fileName, resourceSubType, isPublic: true };
    return resourceJson(
      await this.resources.save(scope, { ...draft, resourceType: 'IMAGE' }, bytes),
    );
  }

  @Put('image/import')
  @Allow(...ADMINISTRATORS)
  @Returns(resourceSchema)
  async import(
    @Scoped() scope: Scope,
    @Body({ schema: exportSchema }) { bytes, ...draft }: CarriedResource,
  ): Promise<ResourceJson> {
    return resourceJson(
      await this.resources.overwrite(scope, { ...draft, resourceType: 'IMAGE' }, bytes),
    );
  }

  @Get('images')
  @Allow(...ADMINISTRATORS)
  @Returns(pageOf(resourceSchema))
  async page(
    @Scoped() scope: Scope,
    @Query({ schema: listQuery })
    { imageSubType, includeSystemImages, ...link }: z.output<typeof listQuery>,
  ): Promise<Page<ResourceJson>> {
    const page = await this.resources.page(scope, link, {
      resourceType: 'IMAGE',
      resourceSubType: imageSubType,
      tenantId: includeSystemImages ? undefined : (libraryOf(scope) ?? undefined),
    });
    return mapPage(page, resourceJson);
  }

  @Get('images/public/:publicResourceKey')
  @Public()
  async downloadPublic(
    @Param('publicResourceKey', { schema: z.string() }) key: string,
    @Res() reply: FastifyReply,
  ): Promise<void> {
    await this.replies.image(reply, await this.resources.publicImage(key), 'public');
  }

  @Get(IMAGE)
  @Allow(...EVERYONE)
  async download(
    @Scoped() scope: Scope,
    @OwnerParam() owner: Owner,
    @Key() key: string,
    @Res() reply: FastifyReply,
  ): Promise<void> {
    await this.replies.image(reply, await this.at(scope, owner, key), 'file');
  }

  @Get(`${IMAGE}/preview`)
  @Allow(...EVERYONE)
  async preview(
    @Scoped() scope: Scope,
    @OwnerParam() owner: Owner,
    @Key() key: string,
    @Res() reply: FastifyReply,
  ): Promise<void> {
    await this.replies.image(reply, await this.at(scope, owner, key), 'preview');
  }

  @Get(`${IMAGE}/info`)
  @Allow(...ADMINISTRATORS)
  @Returns(resourceSchema)
  async info(
    @Scoped() scope: Scope,
    @OwnerParam() owner: Owner,
    @Key() key: string,
  ): Promise<ResourceJson> {
    return resourceJson(await this.at(scope, owner, key));
  }

  @Get(`${IMAGE}/export`)
  @Allow(...ADMINISTRATORS)
  @Returns(exportSchema)
  async export(
    @Scoped() scope: Scope,
    @CurrentUser() user: User,
    @OwnerParam() owner: Owner,
    @Key() key: string,
  ): Promise<ExportJson> {
    return this.replies.exported(user, await this.at(scope, owner, key));
  }

  /** Multipart, with the part `file`. The image keeps its key, and so its links. */
  @Put(IMAGE)
  @Allow(...ADMINISTRATORS)
  @Returns(resourceSchema)
  async replace(
    @Scoped() scope: Scope,
    @OwnerParam() owner: Owner,
    @Key() key: string,
    @Req() request: FastifyRequest,
  ): Promise<ResourceJson> {
    const { id, resourceType } = await this.at(scope, owner, key, 'update');
    const { bytes, fileName } = await readUpload(request, {});
    return resourceJson(await this.resources.save(scope, { id, resourceType, fileName }, bytes));
  }

  @Put(`${IMAGE}/info`)
  @Allow(...ADMINISTRATORS)
  @Returns(resourceSchema)
  rename(
    @Scoped() scope: Scope,
    @OwnerParam() owner: Owner,
    @Key() key: string,
    @Body({ schema: titled }) { title }: z.output<typeof titled>,
  ): Promise<ResourceJson> {
    return this.change(scope, owner, key, { title });
  }

  @Put(`${IMAGE}/public/:isPublic`)
  @Allow(...ADMINISTRATORS)
  @Returns(resourceSchema)
  publish(
    @Scoped() scope: Scope,
    @OwnerParam() owner: Owner,
    @Key() key: string,
    @Param('isPublic', { schema: queryFlag }) isPublic: boolean,
  ): Promise<ResourceJson> {
    return this.change(scope, owner, key, { isPublic });
  }

  @Delete(IMAGE)
  @Allow(...ADMINISTRATORS)
  @Returns(deletionSchema)
  async delete(
    @Scoped() scope: Scope,
    @OwnerParam() owner: Owner,
    @Key() key: string,
    @Query({ schema: deletionQuery }) { force }: z.output<typeof deletionQuery>,
    @Res({ passthrough: true }) reply: FastifyReply,
  ): Promise<DeletionJson> {
    return this.replies.deleted(reply, scope, (await this.at(scope, owner, key)).id, force);
  }

  private async change(
    scope: Scope,
    owner: Owner,
    key: string,
    fields: Partial<ResourceDraft>,
  ): Promise<ResourceJson> {
    const { id, resourceType } = await this.at(scope, owner, key);
    return resourceJson(await this.resources.save(scope, { ...fields, id, resourceType }));
  }

  private at(
    scope: Scope,
    owner: Owner,
    resourceKey: string,
    operation?: 'update',
  ): Promise<Resource> {
    return this.resources.at(scope, { resourceType: 'IMAGE', owner, resourceKey }, operation);
  }
}
