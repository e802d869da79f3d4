import { Controller, Get } from '@nestjs/common';
import { z } from 'zod';
import { Allow, EVERYONE, Public, Returns } from '../rest/decorators.js';
import { type Brand, Branding, brandingSchema } from './branding.js';
import { Connectivity, connectivitySchema } from './connectivity.js';

const systemInfo = z.object({
  version: z.string(),
  artifact: z.string(),
  name: z.string(),
  type: z.string(),
});

/** Clients choose their calls by this, so it is the version of ThingsBoard's API. */
const API_VERSION = '4.3.1';
const MAX_DASHBOARD_POINTS = 50_000;

@Controller('api')
export class SystemController {
  constructor(
    private readonly branding: Branding,
    private readonly connectivity: Connectivity,
  ) {}

  @Get('noauth/branding')
  @Public()
  @Returns(brandingSchema)
  brand(): Promise<Brand> {
    return this.branding.read();
  }

  @Get('system/connectivity')
  @Allow(...EVERYONE)
  @Returns(connectivitySchema)
  endpoints(): Promise<z.input<typeof connectivitySchema>> {
    return this.connectivity.read();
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
