import { Body, Controller, Delete, Get, Param, Post, Query, UseFilters } from '@nestjs/common';
import { ApiBody } from '@nestjs/swagger';
import type { Scope } from '@thornbill/entities';
import { ATTRIBUTE_SCOPES, type AttributeScope, type EntityId, type Uuid } from '@thornbill/model';
import { z } from 'zod';
import { Allow, IdParam, Returns, Scoped } from '../rest/decorators.js';
import { PlainTextErrorFilter } from '../rest/error-filters.js';
import { idOf } from '../rest/schemas.js';
import { AttributeService } from './attribute.service.js';
import { attributesJson, ReturnsJsonText } from './responses.js';
import {
  attributeScope,
  attributesResponse,
  entityPath,
  keysIn,
  type KeysQuery,
  keysQuery,
} from './telemetry.schema.js';

const ENTITY = ':entityType/:entityId';
const UPLOAD = { schema: { type: 'object' } };

const Entity = (): ParameterDecorator => Param({ schema: entityPath });
const InScope = (): ParameterDecorator => Param('scope', { schema: attributeScope });

@Controller('api/plugins/telemetry')
@UseFilters(PlainTextErrorFilter)
export class AttributeController {
  constructor(private readonly attributes: AttributeService) {}

  @Get(`${ENTITY}/keys/attributes`)
  @Allow('SYS_ADMIN', 'TENANT_ADMIN')
  @Returns(z.array(z.string()))
  async keys(@Scoped() scope: Scope, @Entity() entity: EntityId): Promise<string[]> {
    return (await this.attributes.find(scope, entity, ATTRIBUTE_SCOPES)).map(({ key }) => key);
  }

  @Get(`${ENTITY}/keys/attributes/:scope`)
  @Allow('SYS_ADMIN', 'TENANT_ADMIN')
  @Returns(z.array(z.string()))
  async keysInScope(
    @Scoped() scope: Scope,
    @Entity() entity: EntityId,
    @InScope() inScope: AttributeScope,
  ): Promise<string[]> {
    return (await this.attributes.find(scope, entity, [inScope])).map(({ key }) => key);
  }

  @Get(`${ENTITY}/values/attributes`)
  @Allow('SYS_ADMIN', 'TENANT_ADMIN')
  @ReturnsJsonText(attributesResponse)
  async values(
    @Scoped() scope: Scope,
    @Entity() entity: EntityId,
    @Query({ schema: keysQuery }) query: KeysQuery,
  ): Promise<string> {
    return attributesJson(
      await this.attributes.find(scope, entity, ATTRIBUTE_SCOPES, keysIn(query)),
    );
  }

  @Get(`${ENTITY}/values/attributes/:scope`)
  @Allow('SYS_ADMIN', 'TENANT_ADMIN')
  @ReturnsJsonText(attributesResponse)
  async valuesInScope(
    @Scoped() scope: Scope,
    @Entity() entity: EntityId,
    @InScope() inScope: AttributeScope,
    @Query({ schema: keysQuery }) query: KeysQuery,
  ): Promise<string> {
    return attributesJson(await this.attributes.find(scope, entity, [inScope], keysIn(query)));
  }

  @Post([`${ENTITY}/attributes/:scope`, `${ENTITY}/:scope`])
  @Allow('SYS_ADMIN', 'TENANT_ADMIN')
  @ApiBody(UPLOAD)
  save(
    @Scoped() scope: Scope,
    @Entity() entity: EntityId,
    @InScope() inScope: AttributeScope,
    @Body() body = '',
  ): Promise<void> {
    return this.attributes.save(scope, entity, inScope, body);
  }

  @Post(':deviceId/:scope')
  @Allow('SYS_ADMIN', 'TENANT_ADMIN')
  @ApiBody(UPLOAD)
  saveOfDevice(
    @Scoped() scope: Scope,
    @IdParam('deviceId') id: Uuid,
    @InScope() inScope: AttributeScope,
    @Body() body = '',
  ): Promise<void> {
    return this.attributes.save(scope, idOf('DEVICE', id), inScope, body);
  }

  @Delete(`${ENTITY}/:scope`)
  @Allow('SYS_ADMIN', 'TENANT_ADMIN')
  delete(
    @Scoped() scope: Scope,
    @Entity() entity: EntityId,
    @InScope() inScope: AttributeScope,
    @Query({ schema: keysQuery }) query: KeysQuery,
  ): Promise<void> {
    return this.attributes.delete(scope, entity, inScope, keysIn(query));
  }

  @Delete(':deviceId/:scope')
  @Allow('SYS_ADMIN', 'TENANT_ADMIN')
  deleteOfDevice(
    @Scoped() scope: Scope,
    @IdParam('deviceId') id: Uuid,
    @InScope() inScope: AttributeScope,
    @Query({ schema: keysQuery }) query: KeysQuery,
  ): Promise<void> {
    return this.attributes.delete(scope, idOf('DEVICE', id), inScope, keysIn(query));
  }
}
