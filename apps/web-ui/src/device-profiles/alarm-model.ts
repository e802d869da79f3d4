// A profile's alarm rules, whose shape the API's document leaves open.
import type { Severity } from '../api/entities.js';

export interface Operand {
  defaultValue?: string | number | boolean | null;
  dynamicValue?: {
    sourceType?: string | null;
    sourceAttribute?: string | null;
    inherit?: boolean | null;
  } | null;
}

export interface Comparison {
  type: 'NUMERIC' | 'STRING' | 'BOOLEAN';
  operation: string;
  ignoreCase?: boolean;
  value: Operand;
}

export interface Combination {
  type: 'COMPLEX';
  operation: 'AND' | 'OR';
  predicates: Predicate[];
}

export type Predicate = Comparison | Combination;

export interface Condition {
  key: { type: 'TIME_SERIES' | 'ATTRIBUTE' | 'ENTITY_FIELD' | 'CONSTANT'; key: string };
  valueType?: string;
  predicate: Predicate;
}

export interface Spec {
  type: 'SIMPLE' | 'DURATION' | 'REPEATING';
  unit?: string;
  predicate?: Operand;
  /** How older exports give the duration and the count. */
  value?: number;
  count?: number;
}

export interface Hours {
  startsOn?: number | null;
  endsOn?: number | null;
}

export interface Schedule extends Hours {
  type: 'ANY_TIME' | 'SPECIFIC_TIME' | 'CUSTOM';
  timezone?: string;
  daysOfWeek?: number[];
  items?: (Hours & { dayOfWeek: number; enabled?: boolean })[];
}

export interface Rule {
  condition: { condition: Condition[]; spec?: Spec | null };
  schedule?: Schedule | null;
  alarmDetails?: string | null;
}

export interface ProfileAlarm {
  id?: string;
  alarmType: string;
  createRules?: Partial<Record<Severity, Rule>>;
  clearRule?: Rule | null;
  propagate?: boolean;
  propagateRelationTypes?: string[];
  propagateToOwner?: boolean;
  propagateToTenant?: boolean;
}

export function newComparison(type: Comparison['type']): Comparison {
  return {
    type,
    operation: type === 'NUMERIC' ? 'GREATER' : 'EQUAL',
    value: { defaultValue: type === 'BOOLEAN' ? true : null },
  };
}

export const newCondition = (): Condition => ({
  key: { type: 'TIME_SERIES', key: '' },
  valueType: 'NUMERIC',
  predicate: newComparison('NUMERIC'),
});

export const newRule = (): Rule => ({
  condition: { condition: [newCondition()], spec: { type: 'SIMPLE' } },
});

export function kindOf(predicate: Predicate | undefined): Comparison['type'] {
  return predicate?.type === 'COMPLEX'
    ? kindOf(predicate.predicates[0])
    : (predicate?.type ?? 'NUMERIC');
}
