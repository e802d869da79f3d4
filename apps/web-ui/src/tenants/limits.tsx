import type { ReactNode } from 'react';
import { type Binding, NumberField, SwitchField, TextField } from '../forms/index.js';
import { Panel } from '../ui/index.js';
import type { TenantProfile } from './profiles.js';

type Configuration = TenantProfile['profileData']['configuration'];

/** The API's document gives a type to the limits that work, and none to those that are ignored. */
type Limit = Exclude<
  keyof {
    [Name in keyof Configuration as unknown extends Configuration[Name] ? never : Name]: true;
  },
  'type'
>;

interface Section {
  title: string;
  description?: string;
  fields: Partial<Record<Limit, string>>;
}

const PROCESSING = {
  maxRuleNodeExecutionsPerMessage: 'Rule nodes per message',
  maxDebugModeDurationMinutes: 'Minutes of debugging',
  warnThreshold: 'Warn at this share of a monthly limit',
  jsonTypeCastEnabled: 'Turn numeric strings into numbers',
};
const ENTITIES = {
  maxDevices: 'Devices',
  maxAssets: 'Assets',
  maxCustomers: 'Customers',
  maxUsers: 'Users',
  maxDashboards: 'Dashboards',
  maxRuleChains: 'Rule chains',
  maxOtaPackagesInBytes: 'OTA packages, in bytes',
  maxResourcesInBytes: 'Images and resources, in bytes',
  maxResourceSize: 'One image or resource, in bytes',
};
const MONTHLY = {
  maxTransportMessages: 'Messages',
  maxTransportDataPoints: 'Data points sent',
  maxDPStorageDays: 'Data points stored',
  maxREExecutions: 'Rule node runs',
  maxJSExecutions: 'JavaScript runs',
  maxTbelExecutions: 'TBEL runs',
  maxCreatedAlarms: 'Alarms created',
  maxEmails: 'Mails',
  maxSms: 'Text messages',
};
const RETENTION = {
  defaultStorageTtlDays: 'Time series',
  alarmsTtlDays: 'Alarms, active ones too',
  rpcTtlDays: 'Persistent calls',
};
const SOCKETS = {
  maxWsSessionsPerTenant: 'Sessions per tenant',
  maxWsSessionsPerCustomer: 'Sessions per customer',
  maxWsSessionsPerRegularUser: 'Sessions per user',
  maxWsSessionsPerPublicUser: 'Sessions of visitors',
  maxWsSubscriptionsPerTenant: 'Subscriptions per tenant',
  maxWsSubscriptionsPerCustomer: 'Subscriptions per customer',
  maxWsSubscriptionsPerRegularUser: 'Subscriptions per user',
  maxWsSubscriptionsPerPublicUser: 'Subscriptions of visitors',
  wsMsgQueueLimitPerSession: 'Waiting messages per session',
};
const FIELDS = {
  maxCalculatedFieldsPerEntity: 'Fields per entity',
  maxArgumentsPerCF: 'Arguments per field',
  maxDataPointsPerRollingArg: 'Points per rolling argument',
  maxStateSizeInKBytes: 'State, in KB',
  maxSingleValueArgumentSizeInKBytes: 'One value, in KB',
  maxRelationLevelPerCfArgument: 'Levels of relations',
  maxRelatedEntitiesToReturnPerCfArgument: 'Related entities',
  minAllowedScheduledUpdateIntervalInSecForCF: 'Least seconds between zone look-ups',
  minAllowedDeduplicationIntervalInSecForCF: 'Least seconds between related totals',
  minAllowedAggregationIntervalInSecForCF: 'Least seconds of an interval',
  intermediateAggregationIntervalInSecForCF: 'Seconds between results of an open interval',
  cfReevaluationCheckInterval: 'Seconds until a late value counts',
  alarmsReevaluationInterval: 'Seconds between checks of a schedule',
};
const USER_RATES = {
  tenantServerRestLimitsConfiguration: 'REST calls per tenant',
  customerServerRestLimitsConfiguration: 'REST calls per customer',
  wsUpdatesPerSessionRateLimit: 'Updates per WebSocket',
  tenantNotificationRequestsRateLimit: 'Notifications sent by hand, and tests',
};

type DeviceRate<Sender extends string> =
  `transport${Sender}${'TelemetryMsg' | 'TelemetryDataPoints' | 'Msg'}RateLimit`;

function ratesOf<Sender extends string>(sender: Sender): Record<DeviceRate<Sender>, string> {
  return {
    [`transport${sender}TelemetryMsgRateLimit`]: 'Uploads',
    [`transport${sender}TelemetryDataPointsRateLimit`]: 'Data points',
    [`transport${sender}MsgRateLimit`]: 'Other messages',
  } as Record<DeviceRate<Sender>, string>;
}

/** Its type has the compiler ask for a field whenever a limit starts to work. */
const LABELS: Record<Limit, string> = {
  ...PROCESSING,
  ...ENTITIES,
  ...MONTHLY,
  ...RETENTION,
  ...SOCKETS,
  ...FIELDS,
  ...USER_RATES,
  ...ratesOf('Tenant'),
  ...ratesOf('Device'),
  ...ratesOf('Gateway'),
  ...ratesOf('GatewayDevice'),
};

const QUOTAS: Section[] = [
  { title: 'Entities', fields: ENTITIES },
  {
    title: 'Use in a month',
    description: 'At a limit, that feature stops until the next UTC month.',
    fields: MONTHLY,
  },
  { title: 'Days to keep', fields: RETENTION },
  { title: 'WebSockets', description: 'Counted in each core service.', fields: SOCKETS },
  { title: 'Calculated fields', fields: FIELDS },
];

const RATES: Section[] = [
  { title: 'The whole tenant', fields: ratesOf('Tenant') },
  { title: 'Each device', fields: ratesOf('Device') },
  { title: 'Each gateway, with its devices', fields: ratesOf('Gateway') },
  { title: 'Each gateway’s own', fields: ratesOf('GatewayDevice') },
  { title: 'Users', fields: USER_RATES },
];

interface Props {
  of: Binding<Configuration>;
}

function Sections({
  sections,
  field,
}: {
  sections: Section[];
  field: (limit: Limit) => ReactNode;
}): ReactNode {
  return sections.map(({ title, description, fields }) => (
    <Panel key={title} title={title} description={description}>
      <div className="field-grid">{(Object.keys(fields) as Limit[]).map(field)}</div>
    </Panel>
  ));
}

/** The API spells "not set" as 0. */
function amountOf(of: Props['of'], limit: Limit): Parameters<typeof NumberField>[0]['of'] {
  return {
    value: Number(of.value[limit]) || null,
    set: (value) => of.at(limit).set(value || 0),
    path: of.at(limit).path,
  };
}

export function ProcessingFields({ of }: Props): ReactNode {
  return (
    <>
      <NumberField
        label={LABELS.maxRuleNodeExecutionsPerMessage}
        description="A message that passes more is taken for a loop, and fails."
        placeholder="10000"
        integer
        min={0}
        of={amountOf(of, 'maxRuleNodeExecutionsPerMessage')}
      />
      <NumberField
        label={LABELS.maxDebugModeDurationMinutes}
        description="How long a rule node may record every message."
        placeholder="15"
        integer
        min={0}
        of={amountOf(of, 'maxDebugModeDurationMinutes')}
      />
      <NumberField
        label={LABELS.warnThreshold}
        placeholder="0.8"
        min={0}
        of={amountOf(of, 'warnThreshold')}
      />
      <SwitchField
        label={LABELS.jsonTypeCastEnabled}
        description="A device’s “21.5” is then stored as 21.5."
        of={of.at('jsonTypeCastEnabled')}
      />
    </>
  );
}

/** What a profile that was written for ThingsBoard sets in vain. */
export function IgnoredLimits({ of }: Props): ReactNode {
  const names = Object.entries(of.value)
    .filter(([name, value]) => name !== 'type' && !(name in LABELS) && (value || value === false))
    .map(([name]) => name);
  if (names.length === 0) return null;
  return (
    <Panel
      title="Ignored"
      description="This profile sets these too. They are kept, and have no effect."
    >
      <code>{names.join(', ')}</code>
    </Panel>
  );
}

export function Quotas({ of }: Props): ReactNode {
  return (
    <Sections
      sections={QUOTAS}
      field={(limit) => (
        <NumberField
          key={limit}
          label={LABELS[limit]}
          placeholder="No limit"
          integer
          min={0}
          of={amountOf(of, limit)}
        />
      )}
    />
  );
}

export function RateLimits({ of }: Props): ReactNode {
  return (
    <>
      <span className="faint">
        A limit is a list of <code>count:seconds</code>. <code>100:1,2000:60</code> allows 100 a
        second and 2,000 a minute.
      </span>
      <Sections
        sections={RATES}
        field={(limit) => (
          <TextField
            key={limit}
            label={LABELS[limit]}
            placeholder="No limit"
            of={of.at(limit).as<string>()}
          />
        )}
      />
    </>
  );
}
