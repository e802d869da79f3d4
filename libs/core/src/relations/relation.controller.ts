import { Body, Controller, Delete, Get, Param, Post, Query } from '@nestjs/common';
import {
  NotFoundError,
  type Relation,
  type RelationDraft,
  type RelationInfo,
  RelationService,
  type Scope,
} from '@thornbill/entities';
import type { EntityType, Uuid } from '@thornbill/model';
import { z } from 'zod';
import { Allow, EVERYONE, ForReaders, IdParam, Returns, Scoped } from '../rest/decorators.js';
import { entityType, idOf, uuid } from '../rest/schemas.js';
import {
  endQuery,
  groupQuery,
  keyOf,
  keyQuery,
  relationInfoSchema,
  relationSchema,
  stepOf,
  walkOf,
  walkSchema,
  withoutNames,
} from './relation.schema.js';

const entityQuery = z.object({ entityId: uuid, entityType });

@Controller('api')
export class RelationController {
  constructor(private readonly relations: RelationService) {}

  @Post('relation')
  @Allow(...EVERYONE)
  async saveQuietly(
    @Scoped() scope: Scope,
    @Body({ schema: relationSchema }) draft: RelationDraft,
  ): Promise<void> {
    await this.relations.save(scope, draft);
  }

  @Post('v2/relation')
  @Allow(...EVERYONE)
  @Returns(relationSchema)
  save(
    @Scoped() scope: Scope,
    @Body({ schema: relationSchema }) draft: RelationDraft,
  ): Promise<Relation> {
    return this.relations.save(scope, draft);
  }

  @Get('relation')
  @Allow(...EVERYONE)
  @Returns(relationSchema)
  async get(
    @Scoped() scope: Scope,
    @Query({ schema: keyQuery }) query: z.output<typeof keyQuery>,
  ): Promise<Relation> {
    const relation = await this.relations.find(scope, keyOf(query));
    if (relation === null) throw new NotFoundError();
    return relation;
  }

  @Delete('relation')
  @Allow(...EVERYONE)
  async deleteQuietly(
    @Scoped() scope: Scope,
    @Query({ schema: keyQuery }) query: z.output<typeof keyQuery>,
  ): Promise<void> {
    await this.relations.delete(scope, keyOf(query));
  }

  @Delete('v2/relation')
  @Allow(...EVERYONE)
  @Returns(relationSchema)
  delete(
    @Scoped() scope: Scope,
    @Query({ schema: keyQuery }) query: z.output<typeof keyQuery>,
  ): Promise<Relation> {
    return this.relations.delete(scope, keyOf(query));
  }

  @Delete('relations')
  @Allow(...EVERYONE)
  deleteAll(
    @Scoped() scope: Scope,
    @Query({ schema: entityQuery }) query: z.output<typeof entityQuery>,
  ): Promise<void> {
    return this.relations.deleteAll(scope, idOf(query.entityType, query.entityId));
  }

  @Get('relations')
  @Allow(...EVERYONE)
  @Returns(z.array(relationSchema))
  async list(
    @Scoped() scope: Scope,
    @Query({ schema: endQuery }) query: z.output<typeof endQuery>,
  ): Promise<Relation[]> {
    return (await this.infos(scope, query)).map(withoutNames);
  }

  @Get('relations/info')
  @Allow(...EVERYONE)
  @Returns(z.array(relationInfoSchema))
  infos(
    @Scoped() scope: Scope,
    @Query({ schema: endQuery }) query: z.output<typeof endQuery>,
  ): Promise<RelationInfo[]> {
    return this.relations.walk(scope, stepOf(query));
  }

  @Get('relations/from/:fromType/:fromId')
  @Allow(...EVERYONE)
  @Returns(z.array(relationSchema))
  listFrom(
    @Scoped() scope: Scope,
    @Param('fromType', { schema: entityType }) fromType: EntityType,
    @IdParam('fromId') fromId: Uuid,
    @Query({ schema: groupQuery }) group: z.output<typeof groupQuery>,
  ): Promise<Relation[]> {
    return this.list(scope, { ...group, fromType, fromId });
  }

  @Get('relations/from/:fromType/:fromId/:relationType')
  @Allow(...EVERYONE)
  @Returns(z.array(relationSchema))
  listFromOfType(
    @Scoped() scope: Scope,
    @Param('fromType', { schema: entityType }) fromType: EntityType,
    @IdParam('fromId') fromId: Uuid,
    @Param('relationType', { schema: z.string() }) relationType: string,
    @Query({ schema: groupQuery }) group: z.output<typeof groupQuery>,
  ): Promise<Relation[]> {
    return this.list(scope, { ...group, fromType, fromId, relationType });
  }

  @Get('relations/info/from/:fromType/:fromId')
  @Allow(...EVERYONE)
  @Returns(z.array(relationInfoSchema))
  infosFrom(
    @Scoped() scope: Scope,
    @Param('fromType', { schema: entityType }) fromType: EntityType,
    @IdParam('fromId') fromId: Uuid,
    @Query({ schema: groupQuery }) group: z.output<typeof groupQuery>,
  ): Promise<RelationInfo[]> {
    return this.infos(scope, { ...group, fromType, fromId });
  }

  @Get('relations/to/:toType/:toId')
  @Allow(...EVERYONE)
  @Returns(z.array(relationSchema))
  listTo(
    @Scoped() scope: Scope,
    @Param('toType', { schema: entityType }) toType: EntityType,
    @IdParam('toId') toId: Uuid,
    @Query({ schema: groupQuery }) group: z.output<typeof groupQuery>,
  ): Promise<Relation[]> {
    return this.list(scope, { ...group, toType, toId });
  }

  @Get('relations/to/:toType/:toId/:relationType')
  @Allow(...EVERYONE)
  @Returns(z.array(relationSchema))
  listToOfType(
    @Scoped() scope: Scope,
    @Param('toType', { schema: entityType }) toType: EntityType,
    @IdParam('toId') toId: Uuid,
    @Param('relationType', { schema: z.string() }) relationType: string,
    @Query({ schema: groupQuery }) group: z.output<typeof groupQuery>,
  ): Promise<Relation[]> {
    return this.list(scope, { ...group, toType, toId, relationType });
  }

  @Get('relations/info/to/:toType/:toId')
  @Allow(...EVERYONE)
  @Returns(z.array(relationInfoSchema))
  infosTo(
    @Scoped() scope: Scope,
    @Param('toType', { schema: entityType }) toType: EntityType,
    @IdParam('toId') toId: Uuid,
    @Query({ schema: groupQuery }) group: z.output<typeof groupQuery>,
  ): Promise<RelationInfo[]> {
    return this.infos(scope, { ...group, toType, toId });
  }

  @Post('relations')
  @Allow(...EVERYONE)
  @ForReaders(true)
  @Returns(z.array(relationSchema))
  async walk(
    @Scoped() scope: Scope,
    @Body({ schema: walkSchema }) body: z.output<typeof walkSchema>,
  ): Promise<Relation[]> {
    return (await this.walkInfos(scope, body)).map(withoutNames);
  }

  @Post('relations/info')
  @Allow(...EVERYONE)
  @ForReaders(true)
  @Returns(z.array(relationInfoSchema))
  walkInfos(
    @Scoped() scope: Scope,
    @Body({ schema: walkSchema }) { parameters, filters }: z.output<typeof walkSchema>,
  ): Promise<RelationInfo[]> {
    return this.relations.walk(scope, walkOf(parameters, filters));
  }
}
