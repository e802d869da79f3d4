/** What can be switched off for a tenant: each feature's counters, with their limits in the tenant profile. */
export const USAGE_FEATURES = {
  transport: {
    transportMsgCount: 'maxTransportMessages',
    transportDataPointsCount: 'maxTransportDataPoints',
  },
  ruleEngine: { ruleEngineExecutionCount: 'maxREExecutions' },
  db: { storageDataPointsCount: 'maxDPStorageDays' },
  jsExecution: { jsExecutionCount: 'maxJSExecutions' },
  tbelExecution: { tbelExecutionCount: 'maxTbelExecutions' },
  email: { emailCount: 'maxEmails' },
  sms: { smsCount: 'maxSms' },
  alarm: { createdAlarmsCount: 'maxCreatedAlarms' },
} as const;

export type UsageFeature = keyof typeof USAGE_FEATURES;

export type UsageKey = {
  [Each in UsageFeature]: keyof (typeof USAGE_FEATURES)[Each];
}[UsageFeature];

export const USAGE_FEATURE_LABELS: Readonly<Record<UsageFeature, string>> = {
  transport: 'device messages',
  ruleEngine: 'rule node executions',
  db: 'stored data points',
  jsExecution: 'JavaScript executions',
  tbelExecution: 'TBEL executions',
  email: 'emails',
  sms: 'text messages',
  alarm: 'created alarms',
};

export class QuotaSpentError extends Error {
  constructor(feature: UsageFeature) {
    super(`The tenant has used up this month's quota of ${USAGE_FEATURE_LABELS[feature]}`);
  }
}
