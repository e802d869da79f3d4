import { Controller, Get } from '@nestjs/common';
import {
  EntityQueryService,
  limitIn,
  type Scope,
  tenantIdOf,
  TenantService,
  UsageService,
} from '@thornbill/entities';
import type { EntityType, UsageKey } from '@thornbill/model';
import { z } from 'zod';
import { Allow, Returns, Scoped } from '../rest/decorators.js';

type Figure = readonly [name: string, maxName: string, limitField?: string];

const ENTITIES: Partial<Record<EntityType, Figure>> = {
  DEVICE: ['devices', 'maxDevices'],
  ASSET: ['assets', 'maxAssets'],
  CUSTOMER: ['customers', 'maxCustomers'],
  USER: ['users', 'maxUsers'],
  DASHBOARD: ['dashboards', 'maxDashboards'],
  EDGE: ['edges', 'maxEdges'],
};

const COUNTERS: Partial<Record<UsageKey, Figure>> = {
  transportMsgCount: ['transportMessages', 'maxTransportMessages'],
  transportDataPointsCount: ['transportDataPoints', 'maxTransportDataPoints'],
  jsExecutionCount: ['jsExecutions', 'maxJsExecutions', 'maxJSExecutions'],
  tbelExecutionCount: ['tbelExecutions', 'maxTbelExecutions'],
  emailCount: ['emails', 'maxEmails'],
  smsCount: ['sms', 'maxSms'],
  createdAlarmsCount: ['alarms', 'maxAlarms', 'maxCreatedAlarms'],
};

const usageSchema = z
  .record(z.string(), z.union([z.number(), z.boolean()]))
  .describe(
    'Counts of entities and of what was used in this UTC month, each with its limit (0 is none)',
  );

const trafficSchema = z.object({
  messagesPerSecond: z.number().describe('The average since the start of the previous minute.'),
  minutes: z.array(z.object({ ts: z.number(), messages: z.number() })).describe('The last hour.'),
});

@Controller('api/usage')
export class UsageController {
  constructor(
    private readonly usage: UsageService,
    private readonly queries: EntityQueryService,
    private readonly tenants: TenantService,
  ) {}

  @Get('traffic')
  @Allow('TENANT_ADMIN')
  @Returns(trafficSchema)
  traffic(@Scoped() scope: Scope): Promise<z.input<typeof trafficSchema>> {
    return this.usage.traffic(scope);
  }

  @Get()
  @Allow('TENANT_ADMIN')
  @Returns(usageSchema)
  async get(@Scoped() scope: Scope): Promise<z.input<typeof usageSchema>> {
    const configuration = await this.tenants.cachedConfiguration(tenantIdOf(scope));
    const result: z.input<typeof usageSchema> = { smsEnabled: configuration?.smsEnabled !== false };
    const put = ([name, maxName, limitField = maxName]: Figure, count: number): void => {
      result[name] = count;
      result[maxName] = limitIn(configuration, limitField);
    };
    for (const [type, figure] of Object.entries(ENTITIES)) {
      const entityFilter = { kind: 'ofType', entityType: type as EntityType } as const;
      put(figure, await this.queries.count(scope, { entityFilter, keyFilters: [] }));
    }
    const counts = await this.usage.thisMonth(scope);
    for (const [counter, figure] of Object.entries(COUNTERS)) put(figure, counts.get(counter) ?? 0);
    return result;
  }
}
