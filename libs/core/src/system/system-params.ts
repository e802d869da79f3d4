import { Injectable } from '@nestjs/common';
import {
  DashboardService,
  debugMinutesOf,
  isVisitor,
  type Scope,
  TenantService,
  type User,
  UserSettings,
} from '@thornbill/entities';
import { MAX_DEBUG_EVENTS_PER_HOUR } from '@thornbill/rules';
import { Settings } from '@thornbill/runtime';
import { z } from 'zod';

export const MAX_DASHBOARD_POINTS = 50_000;
const ALLOWED_DASHBOARDS = { page: 0, pageSize: 100 };

/** ThingsBoard's parameters for the features that we lack. */
const MISSING_FEATURES = {
  edgesSupportEnabled: false,
  edqsEnabled: false,
  hasRepository: false,
  mobileQrEnabled: false,
  iotHubBaseUrl: null,
  trendzSettings: { enabled: false, baseUrl: null, apiKey: null },
};

const FIELD_LIMITS = [
  'maxArgumentsPerCF',
  'maxDataPointsPerRollingArg',
  'maxRelationLevelPerCfArgument',
  'maxRelatedEntitiesToReturnPerCfArgument',
  'minAllowedScheduledUpdateIntervalInSecForCF',
  'minAllowedDeduplicationIntervalInSecForCF',
  'minAllowedAggregationIntervalInSecForCF',
  'intermediateAggregationIntervalInSecForCF',
] as const;

const byLimit = <Value>(
  valueOf: (name: (typeof FIELD_LIMITS)[number]) => Value,
): Record<(typeof FIELD_LIMITS)[number], Value> =>
  Object.fromEntries(FIELD_LIMITS.map((name) => [name, valueOf(name)])) as never;

export const systemParamsSchema = z
  .looseObject({
    userTokenAccessEnabled: z.boolean().describe('Whether the caller may log in as other users.'),
    allowedDashboardIds: z
      .array(z.string())
      .describe('For a visitor, or a user who is kept in full screen, its first 100 dashboards.'),
    tbelEnabled: z.boolean(),
    persistDeviceStateToTelemetry: z.boolean(),
    maxDatapointsLimit: z.number(),
    maxDebugModeDurationMinutes: z.number(),
    ruleChainDebugPerTenantLimitsConfiguration: z.string().nullable(),
    calculatedFieldDebugPerTenantLimitsConfiguration: z.string().nullable(),
    ...byLimit(() => z.number()),
    maxResourceSize: z.number(),
    userSettings: z.record(z.string(), z.unknown()),
    nullsOrderStrategy: z.literal('default'),
  })
  .describe("ThingsBoard's other parameters are there too, as off, 0 or null.");

/** What a client may count on in this installation, as far as it concerns the caller. */
@Injectable()
export class SystemParams {
  constructor(
    private readonly settings: Settings,
    private readonly tenants: TenantService,
    private readonly dashboards: DashboardService,
    private readonly userSettings: UserSettings,
  ) {}

  async read(
    scope: Scope,
    { authority, tenantId, readOnly, additionalInfo }: User,
  ): Promise<z.input<typeof systemParamsSchema>> {
    const limits = tenantId === null ? null : await this.tenants.cachedLimits(tenantId);
    const isKeptInDashboards =
      limits && (isVisitor(scope) || additionalInfo?.defaultDashboardFullscreen === true);
    const allowed = isKeptInDashboards
      ? (await this.dashboards.infos.page(scope, ALLOWED_DASHBOARDS)).data
      : [];
    const debugRate = limits && `${MAX_DEBUG_EVENTS_PER_HOUR}:3600`;
    return {
      ...MISSING_FEATURES,
      userTokenAccessEnabled: authority !== 'CUSTOMER_USER' && !readOnly,
      allowedDashboardIds: allowed.map(({ id }) => id),
      tbelEnabled: authority === 'TENANT_ADMIN',
      persistDeviceStateToTelemetry: limits !== null && this.settings.PERSIST_STATE_TO_TELEMETRY,
      maxDatapointsLimit: MAX_DASHBOARD_POINTS,
      maxDebugModeDurationMinutes: limits ? debugMinutesOf(limits) : 0,
      ruleChainDebugPerTenantLimitsConfiguration: debugRate,
      calculatedFieldDebugPerTenantLimitsConfiguration: debugRate,
      ...byLimit((name) => limits?.[name] ?? 0),
      maxResourceSize: limits?.maxResourceSize ?? 0,
      userSettings: { openedMenuSections: [], ...(await this.userSettings.read(scope, 'GENERAL')) },
      nullsOrderStrategy: 'default',
    };
  }
}
