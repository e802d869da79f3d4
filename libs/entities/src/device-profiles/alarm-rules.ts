import {
  dynamicValueSchema,
  lenientPredicateSchema,
  literalSchema,
  operandSchema,
  scheduleSchema,
  timeUnit,
} from '@thornbill/conditions';
import { z } from 'zod';
import { SEVERITIES } from '../alarms/alarm.js';

const filter = z.object({
  key: z.object({
    type: z.enum(['TIME_SERIES', 'ATTRIBUTE', 'ENTITY_FIELD', 'CONSTANT']),
    key: z.string(),
  }),
  value: literalSchema,
  predicate: lenientPredicateSchema(operandSchema),
});

const rule = z.object({
  condition: z.object({
    condition: z.array(filter),
    spec: z
      .object({
        type: z.enum(['SIMPLE', 'DURATION', 'REPEATING']),
        unit: timeUnit.nullish(),
        predicate: operandSchema.nullish(),
        // Older exports give the duration or the count as a plain number.
        value: z.number().nullish(),
        count: z.number().nullish(),
      })
      .nullish(),
  }),
  schedule: scheduleSchema.extend({ dynamicValue: dynamicValueSchema }).nullish(),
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
