import { Controller, Get } from '@nestjs/common';
import { z } from 'zod';
import { Allow, EVERYONE, Returns } from '../rest/decorators.js';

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
