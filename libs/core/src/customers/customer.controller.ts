import { Body, Controller, Delete, Get, Post, Query } from '@nestjs/common';
import {
  type CustomerDraft,
  CustomerService,
  mapPage,
  type Page,
  type Scope,
} from '@thornbill/entities';
import type { Uuid } from '@thornbill/model';
import { z } from 'zod';
import { Allow, IdParam, MEMBERS, Returns, Scoped } from '../rest/decorators.js';
import { optionalPageQuery, pageOf, requirePage } from '../rest/paging.js';
import { idList, nameConflictQuery } from '../rest/schemas.js';
import { type CustomerJson, customerJson, customerSchema } from './customer.schema.js';

const byTitle = z.object({ customerTitle: z.string() });
const byIds = z.object({ customerIds: idList });
const pageOrIds = optionalPageQuery.extend(byIds.partial().shape);
const shortInfo = z.object({ title: z.string(), isPublic: z.boolean() });

@Controller('api')
export class CustomerController {
  constructor(private readonly customers: CustomerService) {}

  @Post('customer')
  @Allow('TENANT_ADMIN')
  @Returns(customerSchema)
  async save(
    @Scoped() scope: Scope,
    @Body({ schema: customerSchema }) draft: CustomerDraft,
    @Query({ schema: nameConflictQuery }) policy: z.output<typeof nameConflictQuery>,
  ): Promise<CustomerJson> {
    return customerJson(await this.customers.save(scope, draft, policy));
  }

  @Get('customer/:customerId')
  @Allow(...MEMBERS)
  @Returns(customerSchema)
  async get(@Scoped() scope: Scope, @IdParam('customerId') id: Uuid): Promise<CustomerJson> {
    return customerJson(await this.customers.get(scope, id));
  }

  @Get('customer/:customerId/shortInfo')
  @Allow(...MEMBERS)
  @Returns(shortInfo)
  async shortInfo(
    @Scoped() scope: Scope,
    @IdParam('customerId') id: Uuid,
  ): Promise<z.input<typeof shortInfo>> {
    const { title, isPublic } = await this.customers.get(scope, id);
    return { title, isPublic };
  }

  @Get('customer/:customerId/title')
  @Allow(...MEMBERS)
  async title(@Scoped() scope: Scope, @IdParam('customerId') id: Uuid): Promise<string> {
    return (await this.customers.get(scope, id)).title;
  }

  @Delete('customer/:customerId')
  @Allow('TENANT_ADMIN')
  delete(@Scoped() scope: Scope, @IdParam('customerId') id: Uuid): Promise<void> {
    return this.customers.delete(scope, id);
  }

  @Get('customers')
  @Allow('TENANT_ADMIN')
  @Returns(z.union([pageOf(customerSchema), z.array(customerSchema)]))
  async pageOrList(
    @Scoped() scope: Scope,
    @Query({ schema: pageOrIds }) { customerIds, ...link }: z.output<typeof pageOrIds>,
  ): Promise<Page<CustomerJson> | CustomerJson[]> {
    if (customerIds) return this.list(scope, { customerIds });
    return mapPage(await this.customers.page(scope, requirePage(link)), customerJson);
  }

  @Get('customers/list')
  @Allow('TENANT_ADMIN')
  @Returns(z.array(customerSchema))
  async list(
    @Scoped() scope: Scope,
    @Query({ schema: byIds }) { customerIds }: z.output<typeof byIds>,
  ): Promise<CustomerJson[]> {
    return (await this.customers.byIds(scope, customerIds)).map(customerJson);
  }

  @Get('tenant/customers')
  @Allow('TENANT_ADMIN')
  @Returns(customerSchema)
  async byTitle(
    @Scoped() scope: Scope,
    @Query({ schema: byTitle }) { customerTitle }: z.output<typeof byTitle>,
  ): Promise<CustomerJson> {
    return customerJson(await this.customers.getBy(scope, { title: customerTitle }));
  }
}
