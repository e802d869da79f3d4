import { z } from 'zod';
import { SEVERITIES } from '../alarms/alarm.js';

export const MS_IN = {
  MILLISECONDS: 1,
  SECONDS: 1000,
  MINUTES: 60_000,
  HOURS: 3_600_000,
  DAYS: 86_400_000,
};
export const timeUnit = z.enum(['MILLISECONDS', 'SECONDS', 'MINUTES', 'HOURS', 'DAYS']);

const scalar = z.union([z.string(), z.number(), z.boolean()]).nullish();
const dynamicValue = z
  .object({
    sourceType: z.string().nullish(),
    sourceAttribute: z.string().nullish(),
    inherit: z.boolean().nullish(),
  })
  .nullish();
const operand = z.object({ defaultValue: scalar, dynamicValue });

const comparison = z.object({
  type: z.enum(['NUMERIC', 'BOOLEAN', 'STRING']),
  // prettier-ignore
  operation: z.enum([
    'EQUAL', 'NOT_EQUAL', 'GREATER', 'LESS', 'GREATER_OR_EQUAL', 'LESS_OR_EQUAL',
    'STARTS_WITH', 'ENDS_WITH', 'CONTAINS', 'NOT_CONTAINS', 'IN', 'NOT_IN',
  ]),
  ignoreCase: z.boolean().nullish(),
  value: operand,
});

export type AlarmComparison = z.output<typeof comparison>;
export type AlarmPredicate =
  AlarmComparison | { type: 'COMPLEX'; operation: 'AND' | 'OR'; predicates: AlarmPredicate[] };

const predicate: z.ZodType<AlarmPredicate> = z.discriminatedUnion('type', [
  comparison,
  z.object({
    type: z.literal('COMPLEX'),
    operation: z.enum(['AND', 'OR']),
    predicates: z.array(z.lazy(() => predicate)),
  }),
]);

const filter = z.object({
  key: z.object({
    type: z.enum(['TIME_SERIES', 'ATTRIBUTE', 'ENTITY_FIELD', 'CONSTANT']),
    key: z.string(),
  }),
  value: scalar,
  predicate,
});

const hours = { startsOn: z.number().nullish(), endsOn: z.number().nullish() };

export const alarmSchedule = z.object({
  type: z.enum(['ANY_TIME', 'SPECIFIC_TIME', 'CUSTOM']).nullish(),
  timezone: z.string().nullish().refine(isTimeZone, 'Unknown time zone'),
  daysOfWeek: z.array(z.number()).nullish(),
  ...hours,
  items: z
    .array(z.object({ enabled: z.boolean().nullish(), dayOfWeek: z.number(), ...hours }))
    .nullish(),
  dynamicValue,
});

const rule = z.object({
  condition: z.object({
    condition: z.array(filter),
    spec: z
      .object({
        type: z.enum(['SIMPLE', 'DURATION', 'REPEATING']),
        unit: timeUnit.nullish(),
        predicate: operand.nullish(),
        // Older exports give the duration or the count as a plain number.
        value: z.number().nullish(),
        count: z.number().nullish(),
      })
      .nullish(),
  }),
  schedule: alarmSchedule.nullish(),
  alarmDetails: z.string().nullish(),
  dashboardId: z.object({ id: z.string() }).nullish(),
});

const flag = z.boolean().nullish().transform(Boolean);

/** One element of a device profile's `profileData.alarms`. */
export const profileAlarm = z.object({
  alarmType: z.string(),
  createRules: z.partialRecord(z.enum(SEVERITIES), rule).nullish(),
  clearRule: rule.nullish(),
  propagate: flag,
  propagateToOwner: flag,
  propagateToTenant: flag,
  propagateRelationTypes: z
    .array(z.string())
    .nullish()
    .transform((types) => types ?? []),
});

export type ProfileAlarm = z.output<typeof profileAlarm>;
export type AlarmRule = z.output<typeof rule>;
export type AlarmRuleFilter = z.output<typeof filter>;
export type AlarmSchedule = z.output<typeof alarmSchedule>;
export type DynamicValue = z.output<typeof dynamicValue>;

function isTimeZone(timeZone: string | null | undefined): boolean {
  try {
    return !timeZone || Boolean(new Intl.DateTimeFormat('en', { timeZone }));
  } catch {
    return false;
  }
}
