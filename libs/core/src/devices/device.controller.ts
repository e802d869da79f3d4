import { Body, Controller, Delete, Get, Post, Query } from '@nestjs/common';
import {
  type DeviceDraft,
  DeviceProfileService,
  DeviceService,
  mapPage,
  type Page,
  type Scope,
} from '@thornbill/entities';
import type { Uuid } from '@thornbill/model';
import { z } from 'zod';
import { Allow, ForReaders, IdParam, MEMBERS, Returns, Scoped } from '../rest/decorators.js';
import { optionalPageQuery, pageOf, requirePage } from '../rest/paging.js';
import { idList, nameConflictQuery, subtypes, subtypesJson } from '../rest/schemas.js';
import {
  type CredentialsJson,
  credentialsJson,
  credentialsSchema,
  deviceFilterOf,
  type DeviceInfoJson,
  deviceInfoJson,
  deviceInfoQuery,
  deviceInfoSchema,
  type DeviceJson,
  deviceJson,
  deviceSchema,
  deviceWithCredentialsSchema,
} from './device.schema.js';

const saveQuery = nameConflictQuery.extend({ accessToken: z.string().optional() });
const byName = z.object({ deviceName: z.string() });
const byIds = z.object({ deviceIds: idList });
const ofType = { type: z.string().optional() };
const pageOrName = optionalPageQuery.extend({ ...ofType, ...byName.partial().shape });

@Controller('api')
export class DeviceController {
  constructor(
    private readonly devices: DeviceService,
    private readonly profiles: DeviceProfileService,
  ) {}

  @Post('device')
  @Allow(...MEMBERS)
  @Returns(deviceSchema)
  async save(
    @Scoped() scope: Scope,
    @Body({ schema: deviceSchema }) draft: DeviceDraft,
    @Query({ schema: saveQuery }) options: z.output<typeof saveQuery>,
  ): Promise<DeviceJson> {
    return deviceJson(await this.devices.save(scope, draft, options));
  }

  @Post('device-with-credentials')
  @Allow('TENANT_ADMIN')
  @Returns(deviceSchema)
  async saveWithCredentials(
    @Scoped() scope: Scope,
    @Body({ schema: deviceWithCredentialsSchema })
    { device, credentials }: z.output<typeof deviceWithCredentialsSchema>,
    @Query({ schema: nameConflictQuery }) options: z.output<typeof nameConflictQuery>,
  ): Promise<DeviceJson> {
    return deviceJson(await this.devices.save(scope, device, { ...options, credentials }));
  }

  @Get('device/types')
  @Allow(...MEMBERS)
  @Returns(subtypes)
  async types(@Scoped() scope: Scope): Promise<z.input<typeof subtypes>> {
    const profiles = await this.profiles.listInUse(scope);
    return subtypesJson(
      scope,
      'DEVICE',
      profiles.map(({ name }) => name),
    );
  }

  @Get('device/:deviceId')
  @Allow(...MEMBERS)
  @Returns(deviceSchema)
  async get(@Scoped() scope: Scope, @IdParam('deviceId') id: Uuid): Promise<DeviceJson> {
    return deviceJson(await this.devices.get(scope, id));
  }

  @Get('device/info/:deviceId')
  @Allow(...MEMBERS)
  @Returns(deviceInfoSchema)
  async info(@Scoped() scope: Scope, @IdParam('deviceId') id: Uuid): Promise<DeviceInfoJson> {
    return deviceInfoJson(await this.devices.getWithState(scope, id));
  }

  @Delete('device/:deviceId')
  @Allow('TENANT_ADMIN')
  delete(@Scoped() scope: Scope, @IdParam('deviceId') id: Uuid): Promise<void> {
    return this.devices.delete(scope, id);
  }

  @Get('device/:deviceId/credentials')
  @Allow(...MEMBERS)
  @ForReaders(false)
  @Returns(credentialsSchema)
  async credentials(
    @Scoped() scope: Scope,
    @IdParam('deviceId') id: Uuid,
  ): Promise<CredentialsJson> {
    return credentialsJson(await this.devices.credentials(scope, id));
  }

  @Post('device/credentials')
  @Allow('TENANT_ADMIN')
  @Returns(credentialsSchema)
  async updateCredentials(
    @Scoped() scope: Scope,
    @Body({ schema: credentialsSchema }) draft: z.output<typeof credentialsSchema>,
  ): Promise<CredentialsJson> {
    return credentialsJson(await this.devices.updateCredentials(scope, draft));
  }

  @Get('tenant/device')
  @Allow('TENANT_ADMIN')
  @Returns(deviceSchema)
  async byName(
    @Scoped() scope: Scope,
    @Query({ schema: byName }) { deviceName }: z.output<typeof byName>,
  ): Promise<DeviceJson> {
    return deviceJson(await this.devices.getBy(scope, { name: deviceName }));
  }

  @Get('tenant/devices')
  @Allow('TENANT_ADMIN')
  @Returns(z.union([pageOf(deviceSchema), deviceSchema]))
  async pageOrOne(
    @Scoped() scope: Scope,
    @Query({ schema: pageOrName }) { deviceName, type, ...link }: z.output<typeof pageOrName>,
  ): Promise<Page<DeviceJson> | DeviceJson> {
    if (deviceName) return this.byName(scope, { deviceName });
    return mapPage(await this.devices.page(scope, requirePage(link), { type }), deviceJson);
  }

  @Get('tenant/deviceInfos')
  @Allow('TENANT_ADMIN')
  @Returns(pageOf(deviceInfoSchema))
  async infos(
    @Scoped() scope: Scope,
    @Query({ schema: deviceInfoQuery }) query: z.output<typeof deviceInfoQuery>,
  ): Promise<Page<DeviceInfoJson>> {
    return mapPage(
      await this.devices.pageWithState(scope, query, deviceFilterOf(query)),
      deviceInfoJson,
    );
  }

  @Get('devices')
  @Allow(...MEMBERS)
  @Returns(z.array(deviceSchema))
  async list(
    @Scoped() scope: Scope,
    @Query({ schema: byIds }) { deviceIds }: z.output<typeof byIds>,
  ): Promise<DeviceJson[]> {
    return (await this.devices.byIds(scope, deviceIds)).map(deviceJson);
  }
}
