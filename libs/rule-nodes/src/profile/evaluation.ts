import type { Severity } from '@thornbill/entities';
import { type Metadata, type RuleMessage, TooLargeError, valueToText } from '@thornbill/model';
import type { Alarms } from '../alarms/alarms.js';
import { compareToStored, newestOf, type ReadingTime } from '../common/reading-time.js';
import { holds, limitOf } from './conditions.js';
import type { PlannedAlarm, PlannedRule } from './plan.js';
import { broken, extended, type Progress } from './progress.js';
import { isTriggered, type Snapshot, triggersOf, type Update } from './snapshot.js';

/** What a device's rules remember. */
export interface RuleStates {
  readonly progress: readonly (readonly [ruleId: string, Progress])[];
  /**
   * For a rule that creates, the newest reading that did not meet it. For one that clears, by key,
   * the newest that spoke for the alarm.
   */
  readonly marks?: readonly (readonly [string, ReadingTime])[] | undefined;
  /** The alarm types that were last seen to have no active alarm. */
  readonly inactive?: readonly string[] | undefined;
}

/** A rule that has fired. Without a severity it clears. */
export interface Verdict {
  readonly alarm: PlannedAlarm;
  readonly severity: Severity | undefined;
  readonly ts: number;
  /** Undefined leaves the alarm's as they are. */
  readonly details: unknown;
  readonly metadata: Metadata;
}

/** The alarm must still fit in a message. */
const MAX_DETAILS_LENGTH = 2 * 1024 * 1024;

/** Gives the metadata of a rule that fires. */
type Judge = (rule: PlannedRule) => Metadata | undefined;

/** One message's pass over a device's alarm rules. It decides, and writes nothing. */
export class Evaluation {
  readonly verdicts: Verdict[] = [];
  readonly progress: Map<string, Progress>;
  /** By alarm type, whether one is active once the verdicts are carried out, where that is known. */
  readonly active = new Map<string, boolean>();
  private readonly marksBefore: ReadonlyMap<string, ReadingTime>;
  private readonly marks: Map<string, ReadingTime>;

  constructor(
    before: RuleStates | undefined,
    private readonly snapshot: Snapshot,
    private readonly message: RuleMessage,
    private readonly alarms: Pick<Alarms, 'active'>,
  ) {
    const { ruleIds } = snapshot.plan;
    this.progress = new Map(before?.progress.filter(([id]) => ruleIds.has(id)));
    if (snapshot.knowsAlarms)
      for (const type of before?.inactive ?? []) this.active.set(type, false);
    const marks = new Map(before?.marks);
    this.marks = new Map();
    for (const { creating, clearing } of snapshot.plan.alarms) {
      for (const type of ['TIME_SERIES', 'ATTRIBUTE'] as const) {
        for (const name of creating.map(({ id }) => markName(id, type)))
          this.mark(name, newestOf(snapshot.lastNormal[type], marks.get(name)));
        for (const name of clearing?.triggers[type].map((key) =>
          markName(clearing.id, type, key),
        ) ?? [])
          this.mark(name, marks.get(name));
      }
    }
    this.marksBefore = new Map(this.marks);
  }

  get states(): RuleStates {
    const inactive = [...this.active].flatMap(([type, isActive]) => (isActive ? [] : type));
    return { progress: [...this.progress], marks: [...this.marks], inactive };
  }

  async onUpdate(update: Update): Promise<void> {
    const restore = this.snapshot.apply(update);
    try {
      for (const alarm of this.snapshot.plan.alarms) {
        const { clearing } = alarm;
        const mayClear = clearing !== undefined && this.isNewest(clearing, update);
        const raiser = await this.judge(alarm, update.ts, (rule) =>
          isTriggered(rule, update) && (rule !== clearing || mayClear)
            ? this.advance(rule, update)
            : undefined,
        );
        if (clearing) this.markForAlarm(clearing, raiser, update);
      }
    } finally {
      restore?.();
    }
  }

  async onTimer(now: number): Promise<void> {
    const due = new Map([...this.progress].filter(([, { dueAt = Infinity }]) => dueAt <= now));
    for (const [id, progress] of due) this.progress.set(id, { ...progress, dueAt: undefined });
    for (const alarm of this.snapshot.plan.alarms) {
      await this.judge(alarm, now, ({ id, rule }) => {
        const dueAt = due.get(id)?.dueAt;
        if (dueAt === undefined) return undefined;
        if (holds(rule, this.snapshot, now))
          return { alarmConditionDuration: String(limitOf(rule, this.snapshot) + now - dueAt + 1) };
        this.progress.delete(id);
        return undefined;
      });
    }
  }

  /** Gives the rule that raises the alarm, if one does. */
  private async judge(
    alarm: PlannedAlarm,
    ts: number,
    judge: Judge,
  ): Promise<PlannedRule | undefined> {
    const { creating, clearing, definition } = alarm;
    const type = definition.alarmType;
    for (const rule of creating) {
      const metadata = judge(rule);
      if (metadata === undefined) continue;
      const { severity } = rule;
      this.verdicts.push({ alarm, severity, ts, metadata, details: this.detailsOf(rule) });
      this.active.set(type, true);
      if (clearing) this.progress.delete(clearing.id);
      return rule;
    }
    if (clearing === undefined) return undefined;
    if (!this.active.has(type))
      this.active.set(type, (await this.alarms.active(this.message.originator, type)) !== null);
    if (this.active.get(type)) {
      const fired = judge(clearing);
      if (fired === undefined) return undefined;
      const metadata = Object.fromEntries(Object.keys(fired).map((key) => [key, '0']));
      const details = this.detailsOf(clearing);
      this.verdicts.push({ alarm, severity: undefined, ts, metadata, details });
      this.active.set(type, false);
      for (const { id } of creating) this.progress.delete(id);
    }
    this.progress.delete(clearing.id);
    return undefined;
  }

  private advance({ id, rule }: PlannedRule, update: Update): Metadata | undefined {
    const { ts, type: source, time } = update;
    const { receivedUs } = this.message;
    const before = this.progress.get(id);
    if (!holds(rule, this.snapshot, ts)) {
      const left = before && broken(before, ts, receivedUs);
      if (left) this.progress.set(id, left);
      else this.progress.delete(id);
      this.mark(markName(id, source), time);
      return undefined;
    }
    const type = rule.condition.spec?.type ?? 'SIMPLE';
    if (type === 'SIMPLE') return {};
    const run = extended(before, ts, receivedUs, this.marks.get(markName(id, source))?.[0]);
    if (run === before) return undefined;
    const { count, durationMs } = run;
    const limit = limitOf(rule, this.snapshot);
    const isPending = type === 'DURATION' && durationMs <= limit;
    const dueAt = isPending ? Math.ceil(Date.now() + limit - durationMs + 1) : undefined;
    this.progress.set(id, { ...run, dueAt });
    if (type === 'REPEATING')
      return count >= limit ? { alarmConditionRepeats: String(count) } : undefined;
    return isPending ? undefined : { alarmConditionDuration: String(durationMs) };
  }

  /** Beside earlier messages only: the updates of one come in order, and may share a time. */
  private isNewest(clearing: PlannedRule, update: Update): boolean {
    return triggersOf(clearing, update).every(
      (key) =>
        compareToStored(
          update.time,
          this.marksBefore.get(markName(clearing.id, update.type, key)),
        ) > 0,
    );
  }

  /** A reading speaks for the alarm if it raises it, or does not meet the rule that clears. */
  private markForAlarm(
    clearing: PlannedRule,
    raiser: PlannedRule | undefined,
    update: Update,
  ): void {
    const { type, ts, time } = update;
    if (!raiser && (!isTriggered(clearing, update) || holds(clearing.rule, this.snapshot, ts)))
      return;
    // Keys that lag behind each other are judged apart, unless the alarm is cleared by other keys than raise it.
    const isByOtherKeys = raiser?.triggers[type].every(
      (key) => !clearing.triggers[type].includes(key),
    );
    for (const key of isByOtherKeys ? clearing.triggers[type] : triggersOf(clearing, update))
      this.mark(markName(clearing.id, type, key), time);
  }

  private mark(name: string, time: ReadingTime | undefined): void {
    const newest = newestOf(time, this.marks.get(name));
    if (newest) this.marks.set(name, newest);
  }

  private detailsOf({ rule: { alarmDetails, dashboardId, condition } }: PlannedRule): unknown {
    if (!alarmDetails && !dashboardId) return undefined;
    let length = 0;
    const data = alarmDetails?.replace(/\$\{([^{}]+)\}/g, (written, name: string) => {
      const filter = condition.condition.find(({ key }) => key.key === name);
      const value = filter && this.snapshot.read(filter.key);
      const text = value === undefined ? written : valueToText(value);
      if ((length += text.length) > MAX_DETAILS_LENGTH)
        throw new TooLargeError(
          `The values in an alarm's details exceed ${MAX_DETAILS_LENGTH} characters`,
        );
      return text;
    });
    return { data, dashboardId: dashboardId?.id };
  }
}

/** Attributes and time series have marks of their own, as their clocks differ. */
function markName(ruleId: string, type: Update['type'], key = ''): string {
  return `${type} ${ruleId} ${key}`;
}
