import { Controller, Get } from '@nestjs/common';
import { DeviceService, type Scope, UsageService, UserService } from '@thornbill/entities';
import { z } from 'zod';
import { Allow, Returns, Scoped } from '../rest/decorators.js';

const usageSchema = z.object({
  devices: z.number(),
  users: z.number(),
  transportMessages: z.number().describe('In this UTC month'),
  transportDataPoints: z.number().describe('In this UTC month'),
});

@Controller('api/usage')
export class UsageController {
  constructor(
    private readonly usage: UsageService,
    private readonly devices: DeviceService,
    private readonly users: UserService,
  ) {}

  @Get()
  @Allow('TENANT_ADMIN')
  @Returns(usageSchema)
  async get(@Scoped() scope: Scope): Promise<z.input<typeof usageSchema>> {
    const counts = await this.usage.thisMonth(scope);
    return {
      devices: await this.devices.count(scope),
      users: await this.users.count(scope),
      transportMessages: counts.get('transportMsgCount') ?? 0,
      transportDataPoints: counts.get('transportDataPointsCount') ?? 0,
    };
  }
}
