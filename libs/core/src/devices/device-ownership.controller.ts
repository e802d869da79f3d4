import { Body, Controller, Delete, Get, Post, Query } from '@nestjs/common';
import {
  CustomerService,
  DeviceService,
  DeviceTransfer,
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
  deviceFilterOf,
  type DeviceInfoJson,
  deviceInfoJson,
  deviceInfoQuery,
  deviceInfoSchema,
  type DeviceJson,
  deviceJson,
  deviceSchema,
} from './device.schema.js';

const typeQuery = pageQuery.extend({ type: z.string().optional() });
const search = searchSchema.extend({ deviceTypes: z.array(z.string()) });

@Controller('api')
export class DeviceOwnershipController {
  constructor(
    private readonly devices: DeviceService,
    private readonly customers: CustomerService,
    private readonly relations: RelationService,
    private readonly transfer: DeviceTransfer,
  ) {}

  @Post('customer/public/device/:deviceId')
  @Allow('TENANT_ADMIN')
  @Returns(deviceSchema)
  async publish(
    @Scoped() scope: Scope,
    @IdParam('deviceId') id: Uuid,
    @Query({ schema: assignmentQuery }) options: z.output<typeof assignmentQuery>,
  ): Promise<DeviceJson> {
    return deviceJson(await this.devices.assign(scope, id, null, options));
  }

  @Post('customer/:customerId/device/:deviceId')
  @Allow('TENANT_ADMIN')
  @Returns(deviceSchema)
  async assign(
    @Scoped() scope: Scope,
    @IdParam('customerId') customerId: Uuid,
    @IdParam('deviceId') id: Uuid,
    @Query({ schema: assignmentQuery }) options: z.output<typeof assignmentQuery>,
  ): Promise<DeviceJson> {
    return deviceJson(await this.devices.assign(scope, id, customerId, options));
  }

  @Delete('customer/device/:deviceId')
  @Allow('TENANT_ADMIN')
  @Returns(deviceSchema)
  async unassign(@Scoped() scope: Scope, @IdParam('deviceId') id: Uuid): Promise<DeviceJson> {
    return deviceJson(await this.devices.unassign(scope, id));
  }

  @Get('customer/:customerId/devices')
  @Allow(...MEMBERS)
  @Returns(pageOf(deviceSchema))
  async pageOfCustomer(
    @Scoped() scope: Scope,
    @IdParam('customerId') customerId: Uuid,
    @Query({ schema: typeQuery }) { type, ...link }: z.output<typeof typeQuery>,
  ): Promise<Page<DeviceJson>> {
    await this.customers.get(scope, customerId);
    return mapPage(await this.devices.page(scope, link, { customerId, type }), deviceJson);
  }

  @Get('customer/:customerId/deviceInfos')
  @Allow(...MEMBERS)
  @Returns(pageOf(deviceInfoSchema))
  async infosOfCustomer(
    @Scoped() scope: Scope,
    @IdParam('customerId') customerId: Uuid,
    @Query({ schema: deviceInfoQuery }) query: z.output<typeof deviceInfoQuery>,
  ): Promise<Page<DeviceInfoJson>> {
    await this.customers.get(scope, customerId);
    const where = { ...deviceFilterOf(query), customerId };
    return mapPage(await this.devices.pageWithState(scope, query, where), deviceInfoJson);
  }

  @Post('devices')
  @Allow(...MEMBERS)
  @ForReaders(true)
  @Returns(z.array(deviceSchema))
  async related(
    @Scoped() scope: Scope,
    @Body({ schema: search }) { parameters, relationType, deviceTypes }: z.output<typeof search>,
  ): Promise<DeviceJson[]> {
    const ids = await this.relations.reached(scope, walkOf(parameters, [{ relationType }]));
    const found = await this.devices.byIds(scope, ids);
    return found.filter(({ type }) => deviceTypes.includes(type)).map(deviceJson);
  }

  @Post('tenant/:tenantId/device/:deviceId')
  @Allow('TENANT_ADMIN')
  @Returns(deviceSchema)
  async assignToTenant(
    @Scoped() scope: Scope,
    @IdParam('tenantId') tenantId: Uuid,
    @IdParam('deviceId') id: Uuid,
  ): Promise<DeviceJson> {
    return deviceJson(await this.transfer.toTenant(scope, id, tenantId));
  }
}
