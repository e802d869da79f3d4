import { Body, Delete, Get, Post, Query } from '@nestjs/common';
import {
  type CustomerService,
  mapPage,
  type Page,
  type PageLink,
  type RelationService,
  type Scope,
} from '@thornbill/entities';
import type { Uuid } from '@thornbill/model';
import { z } from 'zod';
import { searchSchema, walkOf } from '../relations/relation.schema.js';
import { Allow, ForReaders, IdParam, MEMBERS, Returns, Scoped } from '../rest/decorators.js';
import { pageOf, pageQuery } from '../rest/paging.js';
import { assignmentQuery } from '../rest/schemas.js';

const typeQuery = pageQuery.extend({ type: z.string().optional() });

type AssignmentOptions = z.output<typeof assignmentQuery>;

interface OwnedEntities<Row> {
  /** A null `customerId` means the public customer. */
  assign(scope: Scope, id: Uuid, customerId: Uuid | null, options: AssignmentOptions): Promise<Row>;
  unassign(scope: Scope, id: Uuid): Promise<Row>;
  byIds(scope: Scope, ids: readonly Uuid[]): Promise<Row[]>;
  page(
    scope: Scope,
    link: PageLink,
    where: { customerId: Uuid; type: string | undefined },
  ): Promise<Page<Row>>;
}

interface Services<Row, InfoQuery, InfoJson> {
  readonly entities: OwnedEntities<Row>;
  readonly customers: CustomerService;
  readonly relations: RelationService;
  infosOf(scope: Scope, customerId: Uuid, query: InfoQuery): Promise<Page<InfoJson>>;
}

interface OwnedKind<Row, Json, InfoQuery, InfoJson> {
  /** As paths spell it. */
  readonly name: 'device' | 'asset' | 'entityView';
  readonly schema: z.ZodType<unknown, Json>;
  readonly json: (row: Row) => Json;
  readonly infoSchema: z.ZodType<unknown, InfoJson>;
  readonly infoQuery: z.ZodType<InfoQuery>;
}

/** The base of a controller for a kind that is assigned to one customer: assignment, a customer's lists, and the search by relation. */
export function ownershipRoutes<Row extends { readonly type: string }, Json, InfoQuery, InfoJson>({
  name,
  schema,
  json,
  infoSchema,
  infoQuery,
}: OwnedKind<Row, Json, InfoQuery, InfoJson>): new (
  services: Services<Row, InfoQuery, InfoJson>,
) => object {
  const one = `${name}/:${name}Id`;
  const Id = (): ParameterDecorator => IdParam(`${name}Id`);
  const types = `${name}Types` as const;
  const search = searchSchema.extend({ [types]: z.array(z.string()) });
  type Search = z.output<typeof searchSchema> & Record<typeof types, string[]>;

  class OwnershipRoutes {
    constructor(private readonly services: Services<Row, InfoQuery, InfoJson>) {}

    @Post(`customer/public/${one}`)
    @Allow('TENANT_ADMIN')
    @Returns(schema)
    async publish(
      @Scoped() scope: Scope,
      @Id() id: Uuid,
      @Query({ schema: assignmentQuery }) options: AssignmentOptions,
    ): Promise<Json> {
      return json(await this.services.entities.assign(scope, id, null, options));
    }

    @Post(`customer/:customerId/${one}`)
    @Allow('TENANT_ADMIN')
    @Returns(schema)
    async assign(
      @Scoped() scope: Scope,
      @IdParam('customerId') customerId: Uuid,
      @Id() id: Uuid,
      @Query({ schema: assignmentQuery }) options: AssignmentOptions,
    ): Promise<Json> {
      return json(await this.services.entities.assign(scope, id, customerId, options));
    }

    @Delete(`customer/${one}`)
    @Allow('TENANT_ADMIN')
    @Returns(schema)
    async unassign(@Scoped() scope: Scope, @Id() id: Uuid): Promise<Json> {
      return json(await this.services.entities.unassign(scope, id));
    }

    @Get(`customer/:customerId/${name}s`)
    @Allow(...MEMBERS)
    @Returns(pageOf(schema))
    async pageOfCustomer(
      @Scoped() scope: Scope,
      @IdParam('customerId') customerId: Uuid,
      @Query({ schema: typeQuery }) { type, ...link }: z.output<typeof typeQuery>,
    ): Promise<Page<Json>> {
      await this.services.customers.get(scope, customerId);
      return mapPage(await this.services.entities.page(scope, link, { customerId, type }), json);
    }

    @Get(`customer/:customerId/${name}Infos`)
    @Allow(...MEMBERS)
    @Returns(pageOf(infoSchema))
    async infosOfCustomer(
      @Scoped() scope: Scope,
      @IdParam('customerId') customerId: Uuid,
      @Query({ schema: infoQuery }) query: InfoQuery,
    ): Promise<Page<InfoJson>> {
      await this.services.customers.get(scope, customerId);
      return this.services.infosOf(scope, customerId, query);
    }

    @Post(`${name}s`)
    @Allow(...MEMBERS)
    @ForReaders(true)
    @Returns(z.array(schema))
    async related(@Scoped() scope: Scope, @Body({ schema: search }) body: Search): Promise<Json[]> {
      const walk = walkOf(body.parameters, [{ relationType: body.relationType }]);
      const ids = await this.services.relations.reached(scope, walk);
      const found = await this.services.entities.byIds(scope, ids);
      return found.filter(({ type }) => body[types].includes(type)).map(json);
    }
  }
  return OwnershipRoutes;
}
