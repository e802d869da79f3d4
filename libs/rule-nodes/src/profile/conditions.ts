import {
  comparisonsIn,
  type DynamicValue,
  isConvertible,
  isScheduled,
  matches,
  MS_IN,
} from '@thornbill/conditions';
import type { AlarmRule, AlarmRuleFilter } from '@thornbill/entities';
import { BadInputError, numberIn, type Value, valueToText } from '@thornbill/model';

export type Key = AlarmRuleFilter['key'];

/** What a rule is judged by. */
export interface Facts {
  read(key: Key): Value | undefined;
  dynamic(source: DynamicValue): Value | undefined;
}

export function holds({ condition, schedule }: AlarmRule, facts: Facts, ts: number): boolean {
  if (schedule && !isScheduled(schedule, facts.dynamic(schedule.dynamicValue), ts)) return false;
  return condition.condition.every(({ key, value, predicate }) => {
    const isConstant = key.type === 'CONSTANT';
    const subject = isConstant ? (value ?? undefined) : facts.read(key);
    return matches(predicate, subject, ({ dynamicValue, defaultValue }, type) => {
      const found = facts.dynamic(dynamicValue);
      if (found !== undefined && isConvertible(found, type)) return found;
      // A constant is only ever compared with an attribute.
      return isConstant ? undefined : (defaultValue ?? undefined);
    });
  });
}

/** The count, or the duration in milliseconds, that a rule asks for. */
export function limitOf({ condition: { spec } }: AlarmRule, facts: Facts): number {
  const given =
    facts.dynamic(spec?.predicate?.dynamicValue) ??
    spec?.predicate?.defaultValue ??
    spec?.value ??
    spec?.count ??
    0;
  const limit = numberIn(given);
  if (limit === undefined)
    throw new BadInputError(
      `An alarm rule's duration or count is no number: ${valueToText(given)}`,
    );
  return Number(limit) * (spec?.type === 'DURATION' ? MS_IN[spec.unit ?? 'SECONDS'] : 1);
}

/** Every dynamic value of a rule's filters. */
export function sourcesOf({ condition }: AlarmRule): DynamicValue[] {
  return condition.condition
    .flatMap(({ predicate }) => comparisonsIn(predicate))
    .map(({ value }) => value.dynamicValue);
}
