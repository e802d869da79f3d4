import { Controller, Post } from '@nestjs/common';
import {
  CustomerService,
  DeviceService,
  DeviceTransfer,
  mapPage,
  RelationService,
  type Scope,
} from '@thornbill/entities';
import type { Uuid } from '@thornbill/model';
import { ownershipRoutes } from '../customers/ownership-routes.js';
import { Allow, IdParam, Returns, Scoped } from '../rest/decorators.js';
import {
  deviceFilterOf,
  deviceInfoJson,
  deviceInfoQuery,
  deviceInfoSchema,
  type DeviceJson,
  deviceJson,
  deviceSchema,
} from './device.schema.js';

@Controller('api')
export class DeviceOwnershipController extends ownershipRoutes({
  name: 'device',
  schema: deviceSchema,
  json: deviceJson,
  infoSchema: deviceInfoSchema,
  infoQuery: deviceInfoQuery,
}) {
  constructor(
    devices: DeviceService,
    customers: CustomerService,
    relations: RelationService,
    private readonly transfer: DeviceTransfer,
  ) {
    super({
      entities: devices,
      customers,
      relations,
      async infosOf(scope, customerId, query) {
        const where = { ...deviceFilterOf(query), customerId };
        return mapPage(await devices.pageWithState(scope, query, where), deviceInfoJson);
      },
    });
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
