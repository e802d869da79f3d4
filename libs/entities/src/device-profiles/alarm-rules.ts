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

/** What a save must meet. Stored rules are read with `profileAlarm`, so that they keep running. */
export const newProfileAlarm = profileAlarm.superRefine(({ createRules, clearRule }, context) => {
  const check = ({ schedule }: Partial<AlarmRule>, ...place: string[]): void => {
    // An attribute may supply the days.
    if (!schedule?.type || schedule.type === 'ANY_TIME' || schedule.dynamicValue) return;
    const [member, hasDay] =
      schedule.type === 'CUSTOM'
        ? ['items', schedule.items?.some(({ enabled }) => enabled)]
        : ['daysOfWeek', Boolean(schedule.daysOfWeek?.length)];
    const path = [...place, 'schedule', member];
    if (!hasDay) context.addIssue({ code: 'custom', path, message: 'Choose at least one day' });
  };
  for (const [severity, each] of Object.entries(createRules ?? {}))
    check(each, 'createRules', severity);
  check(clearRule ?? {}, 'clearRule');
});

export type ProfileAlarm = z.output<typeof profileAlarm>;
export type AlarmRule = z.output<typeof rule>;
export type AlarmRuleFilter = z.output<typeof filter>;
