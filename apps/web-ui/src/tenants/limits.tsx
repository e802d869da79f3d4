import type { ReactNode } from 'react';
import { type Binding, NumberField, TextField } from '../forms/index.js';
import { Panel } from '../ui/index.js';

type Configuration = Binding<Record<string, unknown>>;

interface Section {
  title: string;
  description?: string;
  fields: Record<string, string>;
}

const QUOTAS: Section[] = [
  {
    title: 'Entities',
    fields: {
      maxDevices: 'Devices',
      maxAssets: 'Assets',
      maxCustomers: 'Customers',
      maxUsers: 'Users',
      maxDashboards: 'Dashboards',
      maxRuleChains: 'Rule chains',
      maxOtaPackagesInBytes: 'OTA packages, in bytes',
    },
  },
  {
    title: 'Use in a month',
    description: 'At a limit, that feature stops until the next UTC month.',
    fields: {
      maxTransportMessages: 'Messages',
      maxTransportDataPoints: 'Data points sent',
      maxDPStorageDays: 'Data points stored',
      maxREExecutions: 'Rule node runs',
      maxJSExecutions: 'JavaScript runs',
      maxTbelExecutions: 'TBEL runs',
      maxCreatedAlarms: 'Alarms created',
      maxEmails: 'Mails',
      maxSms: 'Text messages',
    },
  },
  {
    title: 'Days to keep',
    fields: { defaultStorageTtlDays: 'Time series', rpcTtlDays: 'Persistent calls' },
  },
  {
    title: 'WebSockets',
    description: 'Counted in each core service.',
    fields: Object.fromEntries(
      ['Sessions', 'Subscriptions'].flatMap((what) =>
        Object.entries({ Tenant: 'tenant', Customer: 'customer', RegularUser: 'user' }).map(
          ([owner, word]) => [`maxWs${what}Per${owner}`, `${what} per ${word}`],
        ),
      ),
    ),
  },
];

const SENDERS = {
  Tenant: 'The whole tenant',
  Device: 'Each device',
  Gateway: 'Each gateway, with its devices',
  GatewayDevice: 'Each gateway’s own',
};
const RATES: Section[] = [
  ...Object.entries(SENDERS).map(([level, title]) => ({
    title,
    fields: {
      [`transport${level}TelemetryMsgRateLimit`]: 'Uploads',
      [`transport${level}TelemetryDataPointsRateLimit`]: 'Data points',
      [`transport${level}MsgRateLimit`]: 'Other messages',
    },
  })),
  {
    title: 'Users',
    fields: {
      tenantServerRestLimitsConfiguration: 'REST calls per tenant',
      customerServerRestLimitsConfiguration: 'REST calls per customer',
      wsUpdatesPerSessionRateLimit: 'Updates per WebSocket',
    },
  },
];

function Sections({
  sections,
  field,
}: {
  sections: Section[];
  field: (key: string, label: string) => ReactNode;
}): ReactNode {
  return sections.map(({ title, description, fields }) => (
    <Panel key={title} title={title} description={description}>
      <div className="field-grid">
        {Object.entries(fields).map(([key, label]) => field(key, label))}
      </div>
    </Panel>
  ));
}

export function Quotas({ of }: { of: Configuration }): ReactNode {
  // The API spells "no limit" as 0.
  const limit = (key: string): Parameters<typeof NumberField>[0]['of'] => ({
    value: Number(of.value[key]) || null,
    set: (value) => of.at(key).set(value || 0),
  });
  return (
    <Sections
      sections={QUOTAS}
      field={(key, label) => (
        <NumberField
          key={key}
          label={label}
          placeholder="No limit"
          integer
          min={0}
          of={limit(key)}
        />
      )}
    />
  );
}

export function RateLimits({ of }: { of: Configuration }): ReactNode {
  return (
    <>
      <span className="faint">
        A limit is a list of <code>count:seconds</code>. <code>100:1,2000:60</code> allows 100 a
        second and 2,000 a minute.
      </span>
      <Sections
        sections={RATES}
        field={(key, label) => (
          <TextField key={key} label={label} placeholder="No limit" of={of.at(key).as<string>()} />
        )}
      />
    </>
  );
}
