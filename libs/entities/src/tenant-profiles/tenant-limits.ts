import { z } from 'zod';
import {
  amount,
  ignored,
  ignoredRate,
  type LimitField,
  presetAmount,
  rate,
  toggle,
} from './limit-fields.js';

export const USUAL_DEBUG_MINUTES = 15;

const NO_CASSANDRA = 'Cassandra is not used.';
const NO_EDGES = 'There are no edges.';
const NO_VERSION_CONTROL = 'There is no version control of entities.';

/** Every member of a tenant profile's `configuration`, under the headings of docs/reference/tenant-profiles.md. */
export const LIMIT_GROUPS = {
  Entities: {
    maxDevices: amount('Devices that a tenant may have.'),
    maxAssets: amount('Assets that a tenant may have.'),
    maxCustomers: amount('Customers that a tenant may have.'),
    maxUsers: amount('Users that a tenant may have, those of its customers included.'),
    maxDashboards: amount('Dashboards that a tenant may have.'),
    maxRuleChains: amount('Rule chains that a tenant may have.'),
    maxOtaPackagesInBytes: amount("The size of all of a tenant's OTA packages together."),
    maxResourcesInBytes: amount("The size of all of a tenant's images and resources together."),
    maxResourceSize: amount('The size of one image or resource. None may exceed 10 MiB.'),
    maxEdges: ignored(amount(NO_EDGES)),
  },
  'Use in a month': {
    maxTransportMessages: amount('Messages from devices.'),
    maxTransportDataPoints: amount('Data points from devices.'),
    maxDPStorageDays: amount('Stored data points. Each counts as one, however long it is kept.'),
    maxREExecutions: amount('Runs of rule nodes.'),
    maxJSExecutions: amount('Runs of JavaScript.'),
    maxTbelExecutions: amount('Runs of TBEL.'),
    maxCreatedAlarms: amount('Alarms created.'),
    maxEmails: amount("Mails that rule nodes send through the system's account."),
    maxSms: amount(
      "Text messages that rule nodes and notifications send through the system's account.",
    ),
    warnThreshold: amount(
      'The share of a monthly limit at which the tenant is warned. 0 means 0.8.',
    ),
    smsEnabled: ignored(toggle('`GET /api/usage` reports it, but `false` stops no text message.')),
  },
  Processing: {
    maxRuleNodeExecutionsPerMessage: amount(
      'A message that passes more rule nodes is taken for a loop, and fails. 0 means 10,000.',
    ),
    maxDebugModeDurationMinutes: amount(
      'How long a rule node or a calculated field may record every message for debugging. 0 means 15.',
    ),
    jsonTypeCastEnabled: toggle('`true` stores a numeric string, such as `"21.5"`, as a number.'),
  },
  'Days to keep': {
    defaultStorageTtlDays: amount(
      'Time series whose writer gives no TTL. It applies to points written from then on.',
    ),
    alarmsTtlDays: amount(
      'Alarms, counted from the later of their creation and their `endTs`. Active ones are deleted too, and each sends `ALARM_DELETE` to the rule engine.',
    ),
    rpcTtlDays: amount('Persistent RPCs that have finished, counted from their creation.'),
    queueStatsTtlDays: ignored(amount('Queue statistics are always kept for 7 days.')),
    ruleEngineExceptionsTtlDays: ignored(
      amount('A failure is kept as a dead letter, not as a time series.'),
    ),
  },
  'Device rates': {
    transportTenantTelemetryMsgRateLimit: rate(
      'Uploads of telemetry or attributes from all the devices of a tenant.',
    ),
    transportTenantTelemetryDataPointsRateLimit: rate(
      'Data points in uploads from all the devices of a tenant.',
    ),
    transportTenantMsgRateLimit: rate(
      'Messages other than uploads from all the devices of a tenant.',
    ),
    transportDeviceTelemetryMsgRateLimit: rate(
      'Uploads of telemetry or attributes from one device.',
    ),
    transportDeviceTelemetryDataPointsRateLimit: rate('Data points in uploads from one device.'),
    transportDeviceMsgRateLimit: rate('Messages other than uploads from one device.'),
    transportGatewayTelemetryMsgRateLimit: rate(
      'Uploads of telemetry or attributes from all the devices behind one gateway.',
    ),
    transportGatewayTelemetryDataPointsRateLimit: rate(
      'Data points in uploads from all the devices behind one gateway.',
    ),
    transportGatewayMsgRateLimit: rate(
      'Messages other than uploads from all the devices behind one gateway.',
    ),
    transportGatewayDeviceTelemetryMsgRateLimit: rate(
      'Uploads of telemetry or attributes from a gateway itself.',
    ),
    transportGatewayDeviceTelemetryDataPointsRateLimit: rate(
      'Data points in uploads from a gateway itself.',
    ),
    transportGatewayDeviceMsgRateLimit: rate('Messages other than uploads from a gateway itself.'),
  },
  'REST and WebSockets': {
    tenantServerRestLimitsConfiguration: rate('REST calls by all the users of a tenant.'),
    customerServerRestLimitsConfiguration: rate('REST calls by all the users of one customer.'),
    wsUpdatesPerSessionRateLimit: rate('Updates sent on one WebSocket.'),
    wsMsgQueueLimitPerSession: amount('Messages that may wait to be sent on one WebSocket.'),
    maxWsSessionsPerTenant: amount('Open WebSockets of all the users of a tenant.'),
    maxWsSessionsPerCustomer: amount('Open WebSockets of all the users of one customer.'),
    maxWsSessionsPerRegularUser: amount('Open WebSockets of one user.'),
    maxWsSessionsPerPublicUser: amount('Open WebSockets of all the visitors of public dashboards.'),
    maxWsSubscriptionsPerTenant: amount('Subscriptions of all the users of a tenant.'),
    maxWsSubscriptionsPerCustomer: amount('Subscriptions of all the users of one customer.'),
    maxWsSubscriptionsPerRegularUser: amount('Subscriptions of one user.'),
    maxWsSubscriptionsPerPublicUser: amount(
      'Subscriptions of all the visitors of public dashboards.',
    ),
  },
  'Calculated fields': {
    maxCalculatedFieldsPerEntity: presetAmount(
      5,
      'Fields of one entity or profile, not counting alarm rules.',
    ),
    maxArgumentsPerCF: presetAmount(10, 'Arguments of one field. 0 means 100.'),
    maxDataPointsPerRollingArg: presetAmount(
      1000,
      'Points in a rolling argument. 0 means 100,000.',
    ),
    maxStateSizeInKBytes: presetAmount(
      32,
      'What a field keeps for one entity, without its rolling arguments. 0 means 1,024.',
    ),
    maxSingleValueArgumentSizeInKBytes: presetAmount(
      2,
      "An argument's value. A field fails while it is larger. 0 means 100.",
    ),
    maxRelationLevelPerCfArgument: presetAmount(
      2,
      'Relations between an entity and its zones. 0 means 10.',
    ),
    maxRelatedEntitiesToReturnPerCfArgument: presetAmount(
      1000,
      'Entities that a field reads or writes through a relation. With more, it fails. 0 means 10,000.',
    ),
    minAllowedScheduledUpdateIntervalInSecForCF: presetAmount(
      10,
      'The shortest time between two look-ups of related zones.',
    ),
    minAllowedDeduplicationIntervalInSecForCF: presetAmount(
      10,
      'The shortest time between two results of an aggregation over related entities.',
    ),
    minAllowedAggregationIntervalInSecForCF: presetAmount(
      60,
      'The shortest interval of an aggregation over time.',
    ),
    intermediateAggregationIntervalInSecForCF: presetAmount(
      300,
      'The time between two results of an open interval. 0 means 300.',
    ),
    cfReevaluationCheckInterval: presetAmount(
      60,
      'Seconds from a late value until its interval is written again. 0 means 60.',
    ),
    alarmsReevaluationInterval: presetAmount(
      60,
      'Seconds between two checks of an alarm rule that waits for its schedule. 0 means 60.',
    ),
  },
  'Other features': {
    tenantNotificationRequestsRateLimit: rate(
      'Notifications and channel tests that users send by hand.',
    ),
    tenantNotificationRequestsPerRuleRateLimit: ignoredRate(
      'A storm becomes a digest, and nothing is dropped.',
    ),
    tenantEntityExportRateLimit: ignoredRate(NO_VERSION_CONTROL),
    tenantEntityImportRateLimit: ignoredRate(NO_VERSION_CONTROL),
    edgeEventRateLimits: ignoredRate(NO_EDGES),
    edgeEventRateLimitsPerEdge: ignoredRate(NO_EDGES),
    edgeUplinkMessagesRateLimits: ignoredRate(NO_EDGES),
    edgeUplinkMessagesRateLimitsPerEdge: ignoredRate(NO_EDGES),
    cassandraReadQueryTenantCoreRateLimits: ignoredRate(NO_CASSANDRA),
    cassandraWriteQueryTenantCoreRateLimits: ignoredRate(NO_CASSANDRA),
    cassandraReadQueryTenantRuleEngineRateLimits: ignoredRate(NO_CASSANDRA),
    cassandraWriteQueryTenantRuleEngineRateLimits: ignoredRate(NO_CASSANDRA),
  },
} satisfies Record<string, Record<string, LimitField>>;

type Groups = typeof LIMIT_GROUPS;
type LimitName = { [Group in keyof Groups]: keyof Groups[Group] }[keyof Groups];
type FieldNamed<Name extends LimitName> = Extract<
  Groups[keyof Groups],
  Record<Name, unknown>
>[Name];

/** A profile's configuration with every member present, and of its proper type. */
export type TenantLimits = {
  readonly [Name in LimitName]: FieldNamed<Name> extends LimitField<infer Value> ? Value : never;
};

/** The names of the limits that are numbers. */
export type NumericLimit = {
  [Name in LimitName]: TenantLimits[Name] extends number ? Name : never;
}[LimitName];

const FIELDS = Object.values<Record<string, LimitField>>(LIMIT_GROUPS).flatMap((group) =>
  Object.entries(group),
);

/** Members that it does not know are kept. */
export const limitsSchema = z.looseObject({
  type: z.literal('DEFAULT'),
  ...Object.fromEntries(
    FIELDS.map(([name, { input, description, isIgnored }]) => [
      name,
      input.meta(
        isIgnored ? { description: `Ignored. ${description}`, 'x-ignored': true } : { description },
      ),
    ]),
  ),
});

export function limitsIn(configuration: Readonly<Record<string, unknown>>): TenantLimits {
  return Object.fromEntries(
    FIELDS.map(([name, field]) => [name, field.read(configuration[name])]),
  ) as TenantLimits;
}

/** ThingsBoard's clients expect every member. */
export const UNSET_LIMITS = Object.fromEntries(FIELDS.map(([name, { unset }]) => [name, unset]));

export const NO_LIMITS = limitsIn({});

export function debugMinutesOf(limits: TenantLimits): number {
  return limits.maxDebugModeDurationMinutes || USUAL_DEBUG_MINUTES;
}

/** The rates that transports enforce, of those that are set. */
export function deviceRatesOf(limits: TenantLimits): Record<string, string> {
  const names = Object.keys(LIMIT_GROUPS['Device rates']) as (keyof Groups['Device rates'])[];
  return Object.fromEntries(names.flatMap((name) => (limits[name] ? [[name, limits[name]]] : [])));
}
