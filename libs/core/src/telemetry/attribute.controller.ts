import { Body, Controller, Delete, Get, Param, Post, Query, UseFilters } from '@nestjs/common';
import { ApiBody } from '@nestjs/swagger';
import type { Scope } from '@thornbill/entities';
import { ATTRIBUTE_SCOPES, type AttributeScope, type EntityId, type Uuid } from '@thornbill/model';
import { z } from 'zod';
import { Allow, EVERYONE, ForOperators, IdParam, Returns, Scoped } from '../rest/decorators.js';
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
  @Allow(...EVERYONE)
  @Returns(z.array(z.string()))
  keys(@Scoped() scope: Scope, @Entity() entity: EntityId): Promise<string[]> {
    return this.attributes.keys(scope, entity, ATTRIBUTE_SCOPES);
  }

  @Get(`${ENTITY}/keys/attributes/:scope`)
  @Allow(...EVERYONE)
  @Returns(z.array(z.string()))
  keysInScope(
    @Scoped() scope: Scope,
    @Entity() entity: EntityId,
    @InScope() inScope: AttributeScope,
  ): Promise<string[]> {
    return this.attributes.keys(scope, entity, [inScope]);
  }

  @Get(`${ENTITY}/values/attributes`)
  @Allow(...EVERYONE)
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
  @Allow(...EVERYONE)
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
  @Allow(...EVERYONE)
  @ForOperators()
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
  @Allow(...EVERYONE)
  @ForOperators()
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
  @Allow(...EVERYONE)
  @ForOperators()
  delete(
    @Scoped() scope: Scope,
    @Entity() entity: EntityId,
    @InScope() inScope: AttributeScope,
    @Query({ schema: keysQuery }) query: KeysQuery,
  ): Promise<void> {
    return this.attributes.delete(scope, entity, inScope, keysIn(query));
  }

  @Delete(':deviceId/:scope')
  @Allow(...EVERYONE)
  @ForOperators()
  deleteOfDevice(
    @Scoped() scope: Scope,
    @IdParam('deviceId') id: Uuid,
    @InScope() inScope: AttributeScope,
    @Query({ schema: keysQuery }) query: KeysQuery,
  ): Promise<void> {
    return this.attributes.delete(scope, idOf('DEVICE', id), inScope, keysIn(query));
  }
}
