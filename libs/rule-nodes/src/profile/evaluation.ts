import type { Severity } from '@thornbill/entities';
import { type Metadata, type RuleMessage, TooLargeError, valueToText } from '@thornbill/model';
import type { Alarms } from '../alarms/alarms.js';
import { compareToStored, isAhead, newestOf, type ReadingTime } from '../common/reading-time.js';
import { holds, limitOf } from './conditions.js';
import type { PlannedAlarm, PlannedRule } from './plan.js';
import { isTriggered, type Snapshot, type Update } from './snapshot.js';

/** How far a repeating or a duration rule has come. */
export interface Progress {
  readonly count: number;
  readonly durationMs: number;
  readonly lastTs: number;
  /** Of the last message that advanced it. */
  readonly receivedUs?: number | undefined;
  /** By the server's clock, when the duration is reached if nothing more is heard. */
  readonly dueAt?: number | undefined;
}

/** What a device's rules remember. */
export interface RuleStates {
  readonly progress: readonly (readonly [ruleId: string, Progress])[];
  /**
   * For a rule that clears, the newest reading that its alarm was judged by. For one that creates,
   * the newest that did not meet it. Attributes and time series have a mark each, as their clocks differ.
   */
  readonly marks?: readonly (readonly [string, ReadingTime])[] | undefined;
  /** The alarm types that were last seen to have no active alarm. */
  readonly calm?: readonly string[] | undefined;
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
    if (snapshot.knowsAlarms) for (const type of before?.calm ?? []) this.active.set(type, false);
    const marks = new Map(before?.marks);
    this.marks = new Map();
    for (const id of ruleIds) {
      for (const type of ['TIME_SERIES', 'ATTRIBUTE'] as const) {
        const stored = marks.get(markKey(id, type));
        const calm = snapshot.lastCalm[type];
        const mark = calm ? newestOf(calm, stored) : stored;
        if (mark) this.marks.set(markKey(id, type), mark);
      }
    }
    this.marksBefore = new Map(this.marks);
  }

  get states(): RuleStates {
    const calm = [...this.active].flatMap(([type, isActive]) => (isActive ? [] : type));
    return { progress: [...this.progress], marks: [...this.marks], calm };
  }

  async onUpdate(update: Update): Promise<void> {
    const restore = this.snapshot.apply(update);
    try {
      for (const alarm of this.snapshot.plan.alarms) {
        const { clearing } = alarm;
        const mayClear = clearing !== undefined && this.isNewest(clearing, update);
        const isRaised = await this.judge(alarm, update.ts, (rule) =>
          isTriggered(rule, update) && (rule !== clearing || mayClear)
            ? this.advance(rule, update, rule === clearing)
            : undefined,
        );
        if (clearing && (isRaised || isTriggered(clearing, update))) this.mark(clearing, update);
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

  /** True if it raises the alarm. */
  private async judge(alarm: PlannedAlarm, ts: number, judge: Judge): Promise<boolean> {
    const { creating, clearing, definition } = alarm;
    const type = definition.alarmType;
    for (const rule of creating) {
      const metadata = judge(rule);
      if (metadata === undefined) continue;
      const { severity } = rule;
      this.verdicts.push({ alarm, severity, ts, metadata, details: this.detailsOf(rule) });
      this.active.set(type, true);
      if (clearing) this.progress.delete(clearing.id);
      return true;
    }
    if (clearing === undefined) return false;
    if (!this.active.has(type))
      this.active.set(type, (await this.alarms.active(this.message.originator, type)) !== null);
    if (this.active.get(type)) {
      const fired = judge(clearing);
      if (fired === undefined) return false;
      const metadata = Object.fromEntries(Object.keys(fired).map((key) => [key, '0']));
      const details = this.detailsOf(clearing);
      this.verdicts.push({ alarm, severity: undefined, ts, metadata, details });
      this.active.set(type, false);
      for (const { id } of creating) this.progress.delete(id);
    }
    this.progress.delete(clearing.id);
    return false;
  }

  private advance(planned: PlannedRule, update: Update, clears: boolean): Metadata | undefined {
    const { id, rule } = planned;
    const { ts } = update;
    const { receivedUs } = this.message;
    let before = this.progress.get(id);
    if (before && isAhead(before.lastTs))
      before = { ...before, lastTs: Math.min(ts, before.lastTs) };
    if (!holds(rule, this.snapshot, ts)) {
      // A run is not broken by a reading that was taken, or received, before its end.
      if (before && ts >= before.lastTs && receivedUs >= (before.receivedUs ?? 0))
        this.progress.delete(id);
      this.mark(planned, update);
      return undefined;
    }
    const type = rule.condition.spec?.type ?? 'SIMPLE';
    if (type === 'SIMPLE') return {};
    // Late readings may have started a run that ended long ago.
    const [brokenAt = -Infinity] = clears ? [] : (this.marks.get(markKey(id, update.type)) ?? []);
    if (before === undefined || (before.lastTs < brokenAt && brokenAt < ts))
      before = { count: 0, durationMs: 0, lastTs: ts };

    const limit = limitOf(rule, this.snapshot);
    const count = before.count + 1;
    const durationMs = before.durationMs + Math.max(0, ts - before.lastTs);
    const isPending = type === 'DURATION' && durationMs <= limit;
    const dueAt = isPending ? Math.ceil(Date.now() + limit - durationMs + 1) : undefined;
    const lastTs = Math.max(ts, before.lastTs);
    this.progress.set(id, { count, durationMs, lastTs, receivedUs, dueAt });
    if (type === 'REPEATING')
      return count >= limit ? { alarmConditionRepeats: String(count) } : undefined;
    return isPending ? undefined : { alarmConditionDuration: String(durationMs) };
  }

  /** Beside earlier messages only: the updates of one come in order, and may share a time. */
  private isNewest({ id }: PlannedRule, { type, time }: Update): boolean {
    return compareToStored(time, this.marksBefore.get(markKey(id, type))) > 0;
  }

  private mark({ id }: PlannedRule, { type, time }: Update): void {
    const key = markKey(id, type);
    this.marks.set(key, newestOf(time, this.marks.get(key)));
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

function markKey(ruleId: string, type: Update['type']): string {
  return `${type} ${ruleId}`;
}
