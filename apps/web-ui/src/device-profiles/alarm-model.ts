// A profile's alarm rules, as the API's document describes them.
import type { Body } from '../api/operations.js';
import type { DeviceProfile } from './profiles.js';

type Present<Value> = NonNullable<Value>;

/** `id` and `valueType` are for editors. The API keeps them, and does not read them. */
export type ProfileAlarm = Present<DeviceProfile['profileData']['alarms']>[number] & {
  id?: string;
};
export type Rule = Present<ProfileAlarm['clearRule']>;
export type Condition = Omit<Filter, 'predicate'> & { predicate: Predicate; valueType?: string };
export type Spec = Present<Rule['condition']['spec']>;
export type Schedule = Present<Rule['schedule']>;
export type Hours = Pick<Schedule, 'startsOn' | 'endsOn'>;

type Filter = Rule['condition']['condition'][number];
export type Comparison = Exclude<Filter['predicate'], { type: 'COMPLEX' }>;
/** The document cannot say that the parts are predicates again. */
export type Combination = Omit<Exclude<Filter['predicate'], Comparison>, 'predicates'> & {
  predicates: Predicate[];
};
export type Predicate = Comparison | Combination;

type KeyFilter = Present<Body<'post', '/api/entitiesQuery/count'>['keyFilters']>[number];
/** Key filters share the grammar, and their schema says which operations each type has. */
export type OperationOf<Type> = Extract<KeyFilter['predicate'], { type: Type }>['operation'];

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
