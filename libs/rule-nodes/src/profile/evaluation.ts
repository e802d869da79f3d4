import { type Alarm, SEVERITIES, type Severity } from '@thornbill/entities';
import { deriveId, type Metadata, type RuleMessage, valueToText } from '@thornbill/model';
import type { NodeContext } from '@thornbill/rule-engine';
import { type AlarmChange, alarmMessage, type Alarms } from '../alarms/alarms.js';
import { holds, limitOf } from './conditions.js';
import type { PlannedAlarm, PlannedRule } from './plan.js';
import type { Snapshot, Update } from './snapshot.js';

/** How far a repeating or a duration rule has come. */
export interface Progress {
  readonly count: number;
  readonly durationMs: number;
  readonly lastTs: number;
  /** By the server's clock, when the duration is reached if nothing more is heard. */
  readonly dueAt?: number | undefined;
}

/** Gives the metadata of a rule that fires. */
type Judge = (rule: PlannedRule) => Metadata | undefined;

/** One message's pass over a device's alarm rules. */
export class Evaluation {
  /** Whether there is anything to store. */
  hasChanged = false;
  private step = 0;

  constructor(
    readonly progress: Map<string, Progress>,
    private readonly snapshot: Snapshot,
    private readonly message: RuleMessage,
    private readonly alarms: Alarms,
    private readonly context: NodeContext,
  ) {}

  /** Gives a promise only if an alarm must be read or changed. */
  onUpdates(updates: readonly Update[]): Promise<void> | undefined {
    return inOrder(updates, (update) => this.onUpdate(update));
  }

  private onUpdate(update: Update): Promise<void> | undefined {
    const keys = this.snapshot.apply(update);
    return this.judgeAll(update.ts, (rule) =>
      rule.triggers[update.type].some((key) => keys.includes(key))
        ? this.advance(rule, update.ts)
        : undefined,
    );
  }

  async onTimer(now: number): Promise<void> {
    const due = new Map([...this.progress].filter(([, { dueAt = Infinity }]) => dueAt <= now));
    for (const [id, progress] of due) this.progress.set(id, { ...progress, dueAt: undefined });
    this.hasChanged = true;
    await this.judgeAll(now, ({ id, rule }) => {
      const dueAt = due.get(id)?.dueAt;
      if (dueAt === undefined) return undefined;
      if (holds(rule, this.snapshot, now))
        return { alarmConditionDuration: String(limitOf(rule, this.snapshot) + now - dueAt + 1) };
      this.reset(id);
      return undefined;
    });
  }

  private judgeAll(ts: number, judge: Judge): Promise<void> | undefined {
    return inOrder(this.snapshot.plan.alarms, (alarm) => this.judgeOne(alarm, ts, judge));
  }

  private judgeOne(alarm: PlannedAlarm, ts: number, judge: Judge): Promise<void> | undefined {
    for (const rule of alarm.creating) {
      const fired = judge(rule);
      if (fired) return this.raise(alarm, rule, fired, ts);
    }
    const { clearing, definition } = alarm;
    return clearing && !this.snapshot.calm.has(definition.alarmType)
      ? this.tryClearing(alarm, clearing, judge)
      : undefined;
  }

  private advance({ id, rule }: PlannedRule, ts: number): Metadata | undefined {
    if (!holds(rule, this.snapshot, ts)) {
      this.reset(id);
      return undefined;
    }
    const type = rule.condition.spec?.type ?? 'SIMPLE';
    if (type === 'SIMPLE') return {};
    const limit = limitOf(rule, this.snapshot);
    const before = this.progress.get(id) ?? { count: 0, durationMs: 0, lastTs: ts };
    const count = before.count + 1;
    const durationMs = before.durationMs + Math.max(0, ts - before.lastTs);
    const isPending = type === 'DURATION' && durationMs <= limit;
    const dueAt = isPending ? Math.ceil(Date.now() + limit - durationMs + 1) : undefined;
    this.progress.set(id, { count, durationMs, lastTs: Math.max(ts, before.lastTs), dueAt });
    this.hasChanged = true;
    if (type === 'REPEATING')
      return count >= limit ? { alarmConditionRepeats: String(count) } : undefined;
    return isPending ? undefined : { alarmConditionDuration: String(durationMs) };
  }

  private async raise(
    { definition, clearing }: PlannedAlarm,
    rule: PlannedRule & { severity: Severity },
    fired: Metadata,
    ts: number,
  ): Promise<void> {
    const {
      alarmType: type,
      propagate,
      propagateToOwner,
      propagateToTenant,
      propagateRelationTypes,
    } = definition;
    const { originator, id } = this.message;
    const { severity } = rule;
    if (clearing) this.reset(clearing.id);
    this.snapshot.calm.delete(type);
    const active = await this.alarms.active(originator, type);
    if (active && SEVERITIES.indexOf(severity) > SEVERITIES.indexOf(active.severity)) return;
    const draft = {
      originator,
      type,
      severity,
      details: this.detailsOf(rule, active),
      propagate,
      propagateToOwner,
      propagateToTenant,
      propagateRelationTypes,
    };
    const newId = deriveId(id, this.context.nodeId, type, ts);
    const { alarm, isNew } = await this.alarms.raise(
      draft,
      active,
      newId,
      Math.min(ts, Date.now()),
    );
    const update = active?.severity === severity ? 'Updated' : 'Severity Updated';
    await this.tell(alarm, isNew ? 'Created' : update, fired);
  }

  private async tryClearing(
    { definition: { alarmType }, creating }: PlannedAlarm,
    clearing: PlannedRule,
    judge: Judge,
  ): Promise<void> {
    const active = await this.alarms.active(this.message.originator, alarmType);
    if (active !== null) {
      const fired = judge(clearing);
      if (fired === undefined) return;
      const cleared = await this.alarms.clear(active, this.detailsOf(clearing, active));
      for (const { id } of creating) this.reset(id);
      if (cleared)
        await this.tell(
          cleared,
          'Cleared',
          Object.fromEntries(Object.keys(fired).map((key) => [key, '0'])),
        );
    }
    this.reset(clearing.id);
    this.snapshot.calm.add(alarmType);
  }

  private reset(id: string): void {
    if (this.progress.delete(id)) this.hasChanged = true;
  }

  private detailsOf(
    { rule: { alarmDetails, dashboardId, condition } }: PlannedRule,
    active: Alarm | null,
  ): unknown {
    if (!alarmDetails && !dashboardId) return active?.details ?? {};
    const data = alarmDetails?.replace(/\$\{([^{}]+)\}/g, (written, name: string) => {
      const filter = condition.condition.find(({ key }) => key.key === name);
      const value = filter && this.snapshot.read(filter.key);
      return value === undefined ? written : valueToText(value);
    });
    return { data, dashboardId: dashboardId?.id };
  }

  /** Queued before the progress is stored: a crash in between repeats the message, and loses nothing. */
  private tell(alarm: Alarm, change: AlarmChange, fired: Metadata): Promise<void> {
    const { message, context } = this;
    this.hasChanged = true;
    const id = deriveId(message.id, context.nodeId, this.step++);
    const source = { ...message, id, metadata: { ...message.metadata, ...fired } };
    return context.emit(alarmMessage(source, alarm, change), { labels: [`Alarm ${change}`] });
  }
}

/** Stays synchronous for as long as the steps do. */
function inOrder<Item>(
  items: readonly Item[],
  step: (item: Item) => Promise<void> | undefined,
  from = 0,
): Promise<void> | undefined {
  for (let index = from; index < items.length; index++) {
    const acting = step(items[index] as Item);
    if (acting) return acting.then(() => inOrder(items, step, index + 1));
  }
  return undefined;
}
