import { Body, Controller, Delete, Get, Post, Put, Query, Req, Res } from '@nestjs/common';
import {
  mapPage,
  MEDIA_TYPES,
  type Page,
  ResourceService,
  type ResourceType,
  type Scope,
  tenantIdOf,
  type User,
} from '@thornbill/entities';
import type { Uuid } from '@thornbill/model';
import type { FastifyReply, FastifyRequest } from 'fastify';
import { In } from 'typeorm';
import { z } from 'zod';
import {
  ADMINISTRATORS,
  Allow,
  CurrentUser,
  IdParam,
  Returns,
  Scoped,
} from '../rest/decorators.js';
import {
  optionalPageQuery,
  pageOf,
  type PageQuery,
  pageQuery,
  requirePage,
} from '../rest/paging.js';
import { idList } from '../rest/schemas.js';
import { readUpload } from './read-upload.js';
import { ResourceReplies } from './resource-replies.js';
import {
  type DeletionJson,
  deletionQuery,
  deletionSchema,
  descriptor,
  type ResourceJson,
  resourceJson,
  resourceSchema,
  resourceSubType,
  resourceType,
} from './resource.schema.js';

/** The other types are listed only when asked for. */
const LISTED: ResourceType[] = ['GENERAL', 'LWM2M_MODEL', 'JKS', 'PKCS_12'];

const byIds = z.object({ resourceIds: idList });
const listQuery = optionalPageQuery.extend({
  resourceType: resourceType.optional(),
  resourceSubType: resourceSubType.optional(),
  resourceIds: idList.optional(),
});
const jsonText = z.string().transform((text, context): unknown => {
  try {
    return JSON.parse(text);
  } catch {
    context.addIssue('Expected JSON');
    return z.NEVER;
  }
});
const uploadFields = {
  title: z.string().optional(),
  resourceType,
  resourceSubType: resourceSubType.optional(),
  descriptor: jsonText.pipe(descriptor).optional(),
};

const ResourceId = (): ParameterDecorator => IdParam('tbResourceId');

@Controller('api')
export class ResourceController {
  constructor(
    private readonly resources: ResourceService,
    private readonly replies: ResourceReplies,
  ) {}

  @Post('resource')
  @Allow(...ADMINISTRATORS)
  @Returns(resourceSchema)
  async save(
    @Scoped() scope: Scope,
    @Body({ schema: resourceSchema }) { draft, bytes }: z.output<typeof resourceSchema>,
  ): Promise<ResourceJson> {
    return resourceJson(await this.resources.save(scope, draft, bytes));
  }

  /** Multipart, with `file` and `resourceType`, and optionally `title`, `resourceSubType` and `descriptor`. */
  @Post('resource/upload')
  @Allow(...ADMINISTRATORS)
  @Returns(resourceSchema)
  async upload(@Scoped() scope: Scope, @Req() request: FastifyRequest): Promise<ResourceJson> {
    const { bytes, fileName, contentType, fields } = await readUpload(request, uploadFields);
    const descriptor = fields.descriptor ?? {
      mediaType: MEDIA_TYPES[fields.resourceType] ?? contentType,
    };
    return resourceJson(
      await this.resources.save(scope, { ...fields, fileName, descriptor }, bytes),
    );
  }

  /** Multipart, with the part `file`. */
  @Put('resource/:tbResourceId/data')
  @Allow(...ADMINISTRATORS)
  @Returns(resourceSchema)
  async replace(
    @Scoped() scope: Scope,
    @ResourceId() id: Uuid,
    @Req() request: FastifyRequest,
  ): Promise<ResourceJson> {
    const { resourceType } = await this.resources.get(scope, id, 'update');
    const { bytes, fileName } = await readUpload(request, {});
    return resourceJson(await this.resources.save(scope, { id, resourceType, fileName }, bytes));
  }

  @Put('resource/:tbResourceId/info')
  @Allow(...ADMINISTRATORS)
  @Returns(resourceSchema)
  async describe(
    @Scoped() scope: Scope,
    @ResourceId() id: Uuid,
    @Body({ schema: resourceSchema }) { draft }: z.output<typeof resourceSchema>,
  ): Promise<ResourceJson> {
    return resourceJson(await this.resources.save(scope, { ...draft, id }));
  }

  /** A tenant's and the system's. With `resourceIds`, a list in place of a page. */
  @Get('resource')
  @Allow(...ADMINISTRATORS)
  @Returns(z.union([pageOf(resourceSchema), z.array(resourceSchema)]))
  async page(
    @Scoped() scope: Scope,
    @Query({ schema: listQuery }) query: z.output<typeof listQuery>,
  ): Promise<Page<ResourceJson> | ResourceJson[]> {
    const { resourceIds, resourceType, resourceSubType } = query;
    if (resourceIds) return this.list(scope, { resourceIds });
    const where = resourceType ? { resourceType, resourceSubType } : { resourceType: In(LISTED) };
    return mapPage(await this.resources.page(scope, requirePage(query), where), resourceJson);
  }

  @Get('resource/list')
  @Allow(...ADMINISTRATORS)
  @Returns(z.array(resourceSchema))
  async list(
    @Scoped() scope: Scope,
    @Query({ schema: byIds }) { resourceIds }: z.output<typeof byIds>,
  ): Promise<ResourceJson[]> {
    return (await this.resources.byIds(scope, resourceIds)).map(resourceJson);
  }

  /** The tenant's own, of every type. */
  @Get('resource/tenant')
  @Allow('TENANT_ADMIN')
  @Returns(pageOf(resourceSchema))
  async pageOfTenant(
    @Scoped() scope: Scope,
    @Query({ schema: pageQuery }) link: PageQuery,
  ): Promise<Page<ResourceJson>> {
    const page = await this.resources.page(scope, link, { tenantId: tenantIdOf(scope) });
    return mapPage(page, resourceJson);
  }

  @Get('resource/info/:tbResourceId')
  @Allow(...ADMINISTRATORS)
  @Returns(resourceSchema)
  async info(@Scoped() scope: Scope, @ResourceId() id: Uuid): Promise<ResourceJson> {
    return resourceJson(await this.resources.get(scope, id));
  }

  @Get('resource/:tbResourceId')
  @Allow(...ADMINISTRATORS)
  @Returns(resourceSchema)
  async get(
    @Scoped() scope: Scope,
    @CurrentUser() user: User,
    @ResourceId() id: Uuid,
  ): Promise<ResourceJson> {
    const resource = await this.resources.get(scope, id);
    return { ...resourceJson(resource), data: (await this.replies.exported(user, resource)).data };
  }

  @Delete('resource/:tbResourceId')
  @Allow(...ADMINISTRATORS)
  @Returns(deletionSchema)
  delete(
    @Scoped() scope: Scope,
    @ResourceId() id: Uuid,
    @Query({ schema: deletionQuery }) { force }: z.output<typeof deletionQuery>,
    @Res({ passthrough: true }) reply: FastifyReply,
  ): Promise<DeletionJson> {
    return this.replies.deleted(reply, scope, id, force);
  }
}
