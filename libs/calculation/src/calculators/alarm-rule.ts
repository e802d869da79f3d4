import { QuotaSpentError, toError } from '@thornbill/model';
import {
  type AlarmCondition,
  type AlarmConfiguration,
  Evaluation,
  operandsOf,
  type PlannedAlarm,
  type RuleStates,
  rulesOf,
  testsOf,
} from '@thornbill/rules';
import { andThen, type Awaitable } from '@thornbill/runtime';
import type { FieldScript } from '@thornbill/scripting';
import {
  type Calculation,
  type Calculator,
  complete,
  type Outcome,
  timeOfReceipt,
} from '../calculation.js';
import { isOwnSeries } from '../running/held-arguments.js';
import { type AlarmFacts, alarmPlanOf } from './alarm-plan.js';
import { runCondition, type Toolbox } from './toolbox.js';

interface Memory extends Pick<RuleStates, 'progress'> {
  /** Whether the alarm is active. Unknown if absent. */
  readonly isActive?: boolean | undefined;
}

/** A check that is not yet due comes again no sooner. */
const SHORTEST_WAIT_MS = 250;
const always = (): boolean => true;
const NO_CHANGE: Outcome<Memory> = {};

export class AlarmRule implements Calculator<Memory> {
  private readonly alarms: readonly [PlannedAlarm<AlarmFacts>];
  /** Whether a rule can come to hold with no new value. */
  private readonly isTimed: boolean;

  private constructor(
    type: string,
    configuration: AlarmConfiguration,
    private readonly scripts: ReadonlyMap<AlarmCondition, FieldScript>,
    private readonly toolbox: Toolbox,
  ) {
    this.alarms = [alarmPlanOf(type, configuration)];
    this.isTimed = Object.values(configuration.createRules).some(
      ({ condition }) =>
        condition.schedule !== null ||
        testsOf(condition).some(({ test }) => test.type === 'NO_DATA'),
    );
  }

  static async compile(
    type: string,
    configuration: AlarmConfiguration,
    toolbox: Toolbox,
  ): Promise<AlarmRule> {
    const scripts = new Map<AlarmCondition, FieldScript>();
    for (const { condition } of rulesOf(configuration)) {
      if (condition.expression.type === 'TBEL')
        scripts.set(condition, await toolbox.script(condition.expression.expression));
      const names = [
        ...testsOf(condition).map(({ argument }) => argument),
        ...operandsOf(condition).flatMap((each) => each.dynamicValueArgument ?? []),
      ];
      for (const name of names)
        if (!Object.hasOwn(configuration.arguments, name))
          toolbox.warn(`A condition reads '${name}', which is no argument`);
    }
    return new AlarmRule(type, configuration, scripts, toolbox);
  }

  calculate(calculation: Calculation<Memory>): Awaitable<Outcome<Memory>> {
    const { event, isStart, memory } = calculation;
    if (event.kind === 'alarm' && !isStart)
      return {
        isIdle: true,
        memory: { progress: event.hasEnded ? [] : (memory?.progress ?? []) },
        dueAt: this.isTimed ? nextCheckOf(calculation) : undefined,
      };
    complete(calculation.arguments);
    const scripts = this.scripts.size === 0 ? undefined : this.scriptResults(calculation);
    return andThen(scripts, (results) => this.judge(calculation, results));
  }

  private judge(
    calculation: Calculation<Memory>,
    scripts: AlarmFacts['scripts'],
  ): Awaitable<Outcome<Memory>> {
    const { field, isStart, changed, member, terms, receivedUs, memory } = calculation;
    const { progress = [], isActive } = memory ?? {};
    const { arguments: all, latestTs } = calculation.arguments;
    const isCheck = !isStart && changed.length === 0;
    const now = isCheck ? Date.now() : timeOfReceipt(receivedUs);
    const facts: AlarmFacts = {
      arguments: all,
      scripts,
      silenceSince: (ts) => now - ts - this.toolbox.downtime.between(ts, now),
      silentInMs: Infinity,
      waitsForSchedule: false,
    };
    const [{ type, creating, clearing }] = this.alarms;
    // Most readings find no alarm to clear, and meet no rule.
    const isAtRest = (isActive === false || !clearing) && progress.length === 0 && !this.isTimed;
    if (isAtRest && !isStart && !isCheck && !creating.some((rule) => rule.holds(facts, latestTs)))
      return NO_CHANGE;
    const exists = (): Promise<boolean> =>
      this.toolbox.activeAlarms.exists({
        tenantId: member.tenantId,
        originatorId: member.entityId.id,
        type,
      });
    // After an edit it may have another type.
    const known = isStart ? undefined : isActive;
    const evaluation = new Evaluation(
      { progress, inactive: known === false ? [type] : [] },
      {
        alarms: this.alarms,
        facts,
        sight: field.held.some(isOwnSeries) ? member.sight : undefined,
        hasActiveAlarm: () => known === true || exists(),
      },
    );
    const judged = evaluation.onReading({
      type: 'TIME_SERIES',
      ts: isCheck ? now : latestTs,
      time: undefined,
      receivedUs: isCheck ? now * 1000 : receivedUs,
      isCheck,
      sets: always,
    });
    const { verdicts } = evaluation;
    const isAllowed = andThen(
      judged,
      () =>
        !terms.disabledFeatures.includes('alarm') ||
        !verdicts.some(({ severity }) => severity) ||
        exists(),
    );
    return andThen(isAllowed, (mayGoOn) => {
      if (!mayGoOn) throw new QuotaSpentError('alarm');
      const active = evaluation.active.get(type) ?? known;
      const isSame = progress.length === 0 && evaluation.progress.size === 0 && active === isActive;
      const { silentInMs, waitsForSchedule } = facts;
      return {
        verdicts: verdicts.map((verdict) =>
          Object.assign(verdict, { ts: latestTs, mayBeActive: known === true }),
        ),
        memory: isSame ? undefined : { progress: [...evaluation.progress], isActive: active },
        dueAt: Math.min(
          evaluation.dueAt,
          silentInMs < Infinity ? Date.now() + Math.max(silentInMs, SHORTEST_WAIT_MS) : Infinity,
          waitsForSchedule ? nextCheckOf(calculation) : Infinity,
        ),
        isIdle: isCheck,
      };
    });
  }

  private async scriptResults({
    arguments: all,
    terms,
  }: Calculation<Memory>): Promise<Map<AlarmCondition, boolean | Error>> {
    const results = new Map<AlarmCondition, boolean | Error>();
    for (const [condition, script] of this.scripts)
      results.set(condition, await runCondition(script, all, terms).catch(toError));
    return results;
  }
}

function nextCheckOf({ terms }: Calculation<Memory>): number {
  return Date.now() + (terms.limits.alarmsReevaluationInterval || 60) * 1000;
}
