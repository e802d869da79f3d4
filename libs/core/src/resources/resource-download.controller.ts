import { Controller, Get, Param, Res } from '@nestjs/common';
import {
  type ResourceAddress,
  ResourceService,
  type ResourceType,
  type Scope,
  type User,
} from '@thornbill/entities';
import type { Uuid } from '@thornbill/model';
import type { FastifyReply } from 'fastify';
import { z } from 'zod';
import {
  ADMINISTRATORS,
  Allow,
  CurrentUser,
  EVERYONE,
  IdParam,
  Returns,
  Scoped,
} from '../rest/decorators.js';
import { anyCase } from '../rest/schemas.js';
import { ResourceReplies } from './resource-replies.js';
import {
  owner,
  type ResourceJson,
  resourceJson,
  resourceSchema,
  resourceType,
} from './resource.schema.js';

const BY_LINK = 'resource/:resourceType/:owner/:resourceKey';

const ResourceId = (): ParameterDecorator => IdParam('tbResourceId');
const Type = (): ParameterDecorator => Param('resourceType', { schema: anyCase(resourceType) });
const Owner = (): ParameterDecorator => Param('owner', { schema: owner });
const Key = (): ParameterDecorator => Param('resourceKey', { schema: z.string() });

@Controller('api')
export class ResourceDownloadController {
  constructor(
    private readonly resources: ResourceService,
    private readonly replies: ResourceReplies,
  ) {}

  @Get('resource/:tbResourceId/download')
  @Allow(...ADMINISTRATORS)
  async byId(
    @Scoped() scope: Scope,
    @CurrentUser() user: User,
    @ResourceId() id: Uuid,
    @Res() reply: FastifyReply,
  ): Promise<void> {
    await this.replies.untyped(reply, user, await this.resources.get(scope, id));
  }

  @Get(['js', 'jks', 'pkcs12', 'lwm2m'].map((type) => `resource/${type}/:tbResourceId/download`))
  @Allow(...EVERYONE)
  async byIdIfChanged(
    @Scoped() scope: Scope,
    @CurrentUser() user: User,
    @ResourceId() id: Uuid,
    @Res() reply: FastifyReply,
  ): Promise<void> {
    await this.replies.typed(reply, user, await this.resources.get(scope, id));
  }

  @Get(BY_LINK)
  @Allow(...EVERYONE)
  async byLink(
    @Scoped() scope: Scope,
    @CurrentUser() user: User,
    @Type() resourceType: ResourceType,
    @Owner() owner: ResourceAddress['owner'],
    @Key() resourceKey: string,
    @Res() reply: FastifyReply,
  ): Promise<void> {
    const resource = await this.resources.at(scope, { resourceType, owner, resourceKey });
    await this.replies.typed(reply, user, resource);
  }

  @Get(`${BY_LINK}/info`)
  @Allow(...ADMINISTRATORS)
  @Returns(resourceSchema)
  async info(
    @Scoped() scope: Scope,
    @Type() resourceType: ResourceType,
    @Owner() owner: ResourceAddress['owner'],
    @Key() resourceKey: string,
  ): Promise<ResourceJson> {
    return resourceJson(await this.resources.at(scope, { resourceType, owner, resourceKey }));
  }
}
