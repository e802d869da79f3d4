import { Controller, Get } from '@nestjs/common';
import type { Scope, User } from '@thornbill/entities';
import { z } from 'zod';
import { Allow, CurrentUser, EVERYONE, Public, Returns, Scoped } from '../rest/decorators.js';
import { type Brand, Branding, brandingSchema } from './branding.js';
import { type Maps, mapsSchema, MapTiles } from './map-tiles.js';
import { MAX_DASHBOARD_POINTS, SystemParams, systemParamsSchema } from './system-params.js';

const systemInfo = z.object({
  version: z.string(),
  artifact: z.string(),
  name: z.string(),
  type: z.string(),
});

/** Clients choose their calls by this, so it is the version of ThingsBoard's API. */
const API_VERSION = '4.3.1';

@Controller('api')
export class SystemController {
  constructor(
    private readonly branding: Branding,
    private readonly tiles: MapTiles,
    private readonly params: SystemParams,
  ) {}

  @Get('noauth/branding')
  @Public()
  @Returns(brandingSchema)
  brand(): Promise<Brand> {
    return this.branding.read();
  }

  @Get('system/maps')
  @Allow(...EVERYONE)
  @Returns(mapsSchema)
  maps(): Promise<Maps> {
    return this.tiles.read();
  }

  @Get('system/params')
  @Allow(...EVERYONE)
  @Returns(systemParamsSchema)
  parameters(
    @Scoped() scope: Scope,
    @CurrentUser() user: User,
  ): Promise<z.input<typeof systemParamsSchema>> {
    return this.params.read(scope, user);
  }

  @Get('system/info')
  @Allow(...EVERYONE)
  @Returns(systemInfo)
  info(): z.input<typeof systemInfo> {
    return { version: API_VERSION, artifact: 'thornbill', name: 'Thornbill', type: 'CE' };
  }

  @Get('dashboard/serverTime')
  @Allow(...EVERYONE)
  @Returns(z.number())
  serverTime(): number {
    return Date.now();
  }

  @Get('dashboard/maxDatapointsLimit')
  @Allow(...EVERYONE)
  @Returns(z.number())
  maxPoints(): number {
    return MAX_DASHBOARD_POINTS;
  }
}
