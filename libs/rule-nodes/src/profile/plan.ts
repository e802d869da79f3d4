import type { DynamicValue } from '@thornbill/conditions';
import {
  type AlarmRule,
  type ProfileAlarm,
  type Rules,
  SEVERITIES,
  type Severity,
} from '@thornbill/entities';
import { sourcesOf } from './conditions.js';

export interface PlannedRule {
  /** Names its progress in the stored state. */
  readonly id: string;
  readonly rule: AlarmRule;
  /** The keys whose update has it evaluated. */
  readonly triggers: Readonly<Record<'TIME_SERIES' | 'ATTRIBUTE', readonly string[]>>;
}

export interface PlannedAlarm {
  readonly definition: ProfileAlarm;
  /** The highest severity first. */
  readonly creating: readonly (PlannedRule & { readonly severity: Severity })[];
  readonly clearing: PlannedRule | undefined;
}

/** A profile's alarm rules, with the keys that they read. */
export interface Plan {
  readonly edition: string;
  readonly alarms: readonly PlannedAlarm[];
  readonly ruleIds: ReadonlySet<string>;
  readonly TIME_SERIES: readonly string[];
  readonly ATTRIBUTE: readonly string[];
  /** Attributes that the customer or the tenant may supply. */
  readonly inherited: readonly string[];
}

const plans = new WeakMap<Rules, Plan>();

export function planOf(rules: Rules): Plan {
  let plan = plans.get(rules);
  if (plan === undefined) plans.set(rules, (plan = makePlan(rules)));
  return plan;
}

function makePlan({ edition, alarms: definitions }: Rules): Plan {
  const alarms = definitions.map((definition) => {
    const { alarmType, createRules, clearRule } = definition;
    const creating = SEVERITIES.flatMap((severity) => {
      const rule = createRules?.[severity];
      return rule ? { severity, ...planned(`${severity} ${alarmType}`, rule) } : [];
    });
    return {
      definition,
      creating,
      clearing: clearRule ? planned(`CLEAR ${alarmType}`, clearRule) : undefined,
    };
  });
  const all = alarms.flatMap(({ creating, clearing }) =>
    clearing ? [...creating, clearing] : creating,
  );
  const sources = all.flatMap(({ rule }) => [
    ...sourcesOf(rule),
    rule.schedule?.dynamicValue,
    rule.condition.spec?.predicate?.dynamicValue,
  ]);
  return {
    edition,
    alarms,
    ruleIds: new Set(all.map(({ id }) => id)),
    TIME_SERIES: [...new Set(all.flatMap(({ triggers }) => triggers.TIME_SERIES))],
    ATTRIBUTE: [
      ...new Set([...all.flatMap(({ triggers }) => triggers.ATTRIBUTE), ...namesIn(sources)]),
    ],
    inherited: namesIn(
      sources.filter((source) => source?.inherit || source?.sourceType !== 'CURRENT_DEVICE'),
    ),
  };
}

function planned(id: string, rule: AlarmRule): PlannedRule {
  const keysOf = (type: string): string[] =>
    rule.condition.condition.flatMap(({ key }) => (key.type === type ? key.key : []));
  return {
    id,
    rule,
    triggers: {
      TIME_SERIES: keysOf('TIME_SERIES'),
      ATTRIBUTE: [...keysOf('ATTRIBUTE'), ...namesIn(sourcesOf(rule))],
    },
  };
}

function namesIn(sources: readonly DynamicValue[]): string[] {
  return sources.flatMap((source) => source?.sourceAttribute || []);
}
