import type { Severity } from '@thornbill/entities';
import { compareToStored, newestOf, type ReadingTime } from '@thornbill/entity-state';
import { andThen, type Awaitable, inTurn } from '@thornbill/runtime';
import type { Sight } from '@thornbill/telemetry';
import {
  type AlarmDetails,
  isTriggered,
  type PlannedAlarm,
  type PlannedRule,
  type Reading,
  type ReadingType,
  triggersOf,
} from './alarm-plan.js';
import { broken, extended, extendedToReceipt, type Progress } from './progress.js';

/** What an entity's rules remember. */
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

/** How often, or for how many milliseconds, a rule had held when it fired. */
export interface Reach {
  readonly repeats?: number;
  readonly durationMs?: number;
}

/** A rule that has fired. Without a severity it clears. */
export interface Verdict extends Reach {
  readonly alarm: Pick<PlannedAlarm<never>, 'type' | 'propagation'>;
  readonly severity: Severity | undefined;
  readonly ts: number;
  readonly details: AlarmDetails | undefined;
  /** See `Reading`. */
  readonly isCheck: boolean;
  /** False if the alarm is known not to be active before this. */
  readonly mayBeActive: boolean;
}

export interface Subject<Facts> {
  readonly alarms: readonly PlannedAlarm<Facts>[];
  readonly facts: Facts;
  /** The newest readings that met no rule, and that the stored state does not tell of. */
  readonly lastNormal?: Partial<Record<ReadingType, ReadingTime | undefined>>;
  /** What the entity's customer sees of the series. A run of readings that it cannot see ends. */
  readonly sight?: Sight | undefined;
  hasActiveAlarm(type: string): Awaitable<boolean>;
}

/** Gives the reach of a rule that fires. */
type Judge<Facts> = (rule: PlannedRule<Facts>) => Reach | undefined;

const NO_MARKS: ReadonlyMap<string, ReadingTime> = new Map();
const READING_TYPES = ['TIME_SERIES', 'ATTRIBUTE'] as const;

/** One message's pass over an entity's alarm rules, of either kind. It decides, and writes nothing. */
export class Evaluation<Facts> {
  readonly verdicts: Verdict[] = [];
  readonly progress = new Map<string, Progress>();
  /** By alarm type, whether one is active once the verdicts are carried out, where that is known. */
  readonly active = new Map<string, boolean>();
  private readonly marksBefore: ReadonlyMap<string, ReadingTime>;
  private readonly marks = new Map<string, ReadingTime>();

  constructor(
    before: RuleStates | undefined,
    private readonly subject: Subject<Facts>,
  ) {
    for (const [id, progress] of before?.progress ?? [])
      if (this.goesOn(id, progress)) this.progress.set(id, progress);
    for (const type of before?.inactive ?? []) this.active.set(type, false);
    for (const alarm of subject.alarms)
      if (alarm.timing === 'readings') this.takeMarks(alarm, new Map(before?.marks));
    this.marksBefore = this.marks.size > 0 ? new Map(this.marks) : NO_MARKS;
  }

  get states(): RuleStates {
    const inactive = [...this.active].flatMap(([type, isActive]) => (isActive ? [] : type));
    return { progress: [...this.progress], marks: [...this.marks], inactive };
  }

  /** When the first duration is reached, if nothing more is heard. */
  get dueAt(): number {
    let first = Infinity;
    for (const { dueAt = Infinity } of this.progress.values()) first = Math.min(first, dueAt);
    return first;
  }

  /** The facts hold the reading's values already. */
  onReading(reading: Reading): Awaitable<void> {
    if (reading.isCheck) this.takeDue(Date.now());
    return inTurn(this.subject.alarms, (alarm) => {
      const { clearing } = alarm;
      const mayClear = clearing !== undefined && this.isNewest(clearing, reading);
      const judged = this.judge(alarm, reading, (rule) =>
        isTriggered(rule, reading) && (rule !== clearing || mayClear)
          ? this.advance(alarm, rule, reading)
          : undefined,
      );
      return andThen(judged, (raiser) => {
        if (clearing) this.markForAlarm(clearing, raiser, reading);
      });
    });
  }

  /** Judges only the durations that are reached. */
  async onTimer(now: number): Promise<void> {
    const { alarms, facts } = this.subject;
    const due = this.takeDue(now);
    for (const alarm of alarms) {
      await this.judge(alarm, { ts: now }, (rule) => {
        const dueAt = due.get(rule.id);
        if (dueAt === undefined) return undefined;
        if (rule.holds(facts, now)) return { durationMs: rule.limit(facts) + now - dueAt + 1 };
        this.progress.delete(rule.id);
        return undefined;
      });
    }
  }

  private goesOn(ruleId: string, { lastTs, durationMs }: Progress): boolean {
    const { alarms, sight } = this.subject;
    const rule = alarms
      .flatMap(({ creating, clearing }) => [...creating, clearing])
      .find((each) => each?.id === ruleId);
    if (rule === undefined) return false;
    const readsSeries = rule.triggers?.TIME_SERIES.length !== 0;
    return !readsSeries || (sight?.seesAll(lastTs - durationMs, lastTs) ?? true);
  }

  private takeDue(now: number): Map<string, number> {
    const due = new Map<string, number>();
    for (const [id, { dueAt = Infinity, ...progress }] of this.progress) {
      if (dueAt > now) continue;
      due.set(id, dueAt);
      this.progress.set(id, progress);
    }
    return due;
  }

  /** Gives the rule that raises the alarm, if one does. */
  private judge(
    alarm: PlannedAlarm<Facts>,
    { ts, isCheck = false }: Pick<Reading, 'ts' | 'isCheck'>,
    judge: Judge<Facts>,
  ): Awaitable<PlannedRule<Facts> | undefined> {
    const { creating, clearing, type } = alarm;
    const decide = (rule: PlannedRule<Facts>, reach: Reach, severity?: Severity): void => {
      const details = rule.details(this.subject.facts);
      const mayBeActive = this.active.get(type) !== false;
      this.verdicts.push({ alarm, severity, ts, details, isCheck, mayBeActive, ...reach });
      this.active.set(type, severity !== undefined);
    };
    for (const rule of creating) {
      const reach = judge(rule);
      if (reach === undefined) continue;
      decide(rule, reach, rule.severity);
      if (clearing) this.progress.delete(clearing.id);
      return rule;
    }
    if (clearing === undefined) return undefined;
    return andThen(this.active.get(type) ?? this.subject.hasActiveAlarm(type), (isActive) => {
      this.active.set(type, isActive);
      if (isActive) {
        const reach = judge(clearing);
        if (reach === undefined) return undefined;
        decide(clearing, reach);
        for (const { id } of creating) this.progress.delete(id);
      }
      this.progress.delete(clearing.id);
      return undefined;
    });
  }

  private advance(
    { timing }: PlannedAlarm<Facts>,
    rule: PlannedRule<Facts>,
    reading: Reading,
  ): Reach | undefined {
    const { ts, type, time, receivedUs, isCheck } = reading;
    const { id, kind } = rule;
    const { facts } = this.subject;
    const before = this.progress.get(id);
    if (!rule.holds(facts, ts)) {
      const left = before && timing === 'readings' && broken(before, ts, receivedUs);
      if (left) this.progress.set(id, left);
      else this.progress.delete(id);
      if (time) this.mark(markName(id, type), time);
      return undefined;
    }
    if (kind === 'SIMPLE') return {};
    const run =
      timing === 'readings'
        ? extended(before, ts, receivedUs, this.marks.get(markName(id, type))?.[0])
        : extendedToReceipt(before, ts, receivedUs, isCheck ? 0 : 1);
    if (run === before) return undefined;
    const { count, durationMs } = run;
    const limit = rule.limit(facts);
    const isPending = kind === 'DURATION' && durationMs <= limit;
    const dueAt = isPending ? Math.ceil(Date.now() + limit - durationMs + 1) : undefined;
    this.progress.set(id, { ...run, dueAt });
    if (kind === 'REPEATING') return count >= limit ? { repeats: count } : undefined;
    return isPending ? undefined : { durationMs };
  }

  private takeMarks(
    { creating, clearing }: PlannedAlarm<Facts>,
    stored: ReadonlyMap<string, ReadingTime>,
  ): void {
    for (const type of READING_TYPES) {
      for (const name of creating.map(({ id }) => markName(id, type)))
        this.mark(name, newestOf(this.subject.lastNormal?.[type], stored.get(name)));
      for (const name of clearing?.triggers?.[type].map((key) =>
        markName(clearing.id, type, key),
      ) ?? [])
        this.mark(name, stored.get(name));
    }
  }

  /** Beside earlier messages only: the readings of one come in order, and may share a time. */
  private isNewest(clearing: PlannedRule<Facts>, reading: Reading): boolean {
    return triggersOf(clearing, reading).every(
      (key) =>
        compareToStored(
          reading.time,
          this.marksBefore.get(markName(clearing.id, reading.type, key)),
        ) > 0,
    );
  }

  /** A reading speaks for the alarm if it raises it, or does not meet the rule that clears. */
  private markForAlarm(
    clearing: PlannedRule<Facts>,
    raiser: PlannedRule<Facts> | undefined,
    reading: Reading,
  ): void {
    const { type, ts, time } = reading;
    const keys = clearing.triggers?.[type];
    if (keys === undefined) return;
    if (!raiser && (!isTriggered(clearing, reading) || clearing.holds(this.subject.facts, ts)))
      return;
    // Keys that lag behind each other are judged apart, unless the alarm is cleared by other keys than raise it.
    const isByOtherKeys = raiser?.triggers?.[type].every((key) => !keys.includes(key));
    for (const key of isByOtherKeys ? keys : triggersOf(clearing, reading))
      this.mark(markName(clearing.id, type, key), time);
  }

  private mark(name: string, time: ReadingTime | undefined): void {
    const newest = newestOf(time, this.marks.get(name));
    if (newest) this.marks.set(name, newest);
  }
}

/** Attributes and time series have marks of their own, as their clocks differ. */
function markName(ruleId: string, type: ReadingType, key = ''): string {
  return `${type} ${ruleId} ${key}`;
}
