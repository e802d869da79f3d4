import type { Rules } from '@thornbill/entities';
import type { RuleMessage, Uuid } from '@thornbill/model';
import {
  derivedMessage,
  END,
  type Origin,
  OriginatorState,
  type Outcome,
  remindAt,
  RuleNode,
  type StateTurn,
  SUCCESS,
} from '@thornbill/rule-engine';
import { LRUCache } from 'lru-cache';
import { Alarms } from '../alarms/alarms.js';
import { type Applied, isReplay, withApplied } from '../common/applied.js';
import { noConfiguration } from '../configuration-fields.js';
import { Evaluation, type Progress } from './evaluation.js';
import { type Plan, planOf } from './plan.js';
import { ProfileNode } from './profile-node.js';
import { INPUT_TYPES, Snapshot, updatesIn } from './snapshot.js';

const REMINDER = 'DEVICE_PROFILE_PERIODIC_SELF_MSG';
const MAX_SNAPSHOTS = 100_000;

interface State {
  readonly applied: Applied | undefined;
  readonly progress: readonly (readonly [string, Progress])[];
  /** The one timer that counts. Any other that arrives is stale. */
  readonly reminder: { readonly dueAt: number; readonly setBy: Uuid } | undefined;
}

@RuleNode({
  type: 'org.thingsboard.rule.engine.profile.TbDeviceProfileNode',
  name: 'device profile',
  category: 'ACTION',
  description:
    "Creates and clears alarms by the rules of the device's profile. Their state is always stored.",
  labels: ['Success', 'Alarm Created', 'Alarm Updated', 'Alarm Severity Updated', 'Alarm Cleared'],
  configuration: noConfiguration,
  defaults: { persistAlarmRulesState: false, fetchAlarmRulesStateOnStart: false },
  upgrades: [
    (old) => {
      if (String(old.persistAlarmRulesState) === 'false') old.fetchAlarmRulesStateOnStart = false;
    },
  ],
})
export class DeviceProfileNode extends ProfileNode {
  private readonly states = new OriginatorState<State>(this.context);
  private readonly alarms = new Alarms(this.context);
  private readonly snapshots = new LRUCache<Uuid, Snapshot>({
    maxSize: MAX_SNAPSHOTS,
    sizeCalculation: () => 1,
  });

  onMessage(message: RuleMessage, origin: Origin): Outcome | Promise<Outcome> {
    const { type, originator } = message;
    if (originator.entityType !== 'DEVICE') return SUCCESS;
    if (INPUT_TYPES.has(type) || type === REMINDER) return this.byRules(message, origin);
    // It may tell of an alarm that somebody else has made.
    this.snapshots.peek(originator.id)?.calm.clear();
    return SUCCESS;
  }

  protected apply(rules: Rules, message: RuleMessage, origin: Origin): Outcome | Promise<Outcome> {
    if (rules.alarms.length === 0) return message.type === REMINDER ? END : SUCCESS;
    const { id } = message.originator;
    const plan = planOf(rules);
    const forget = (error: unknown): never => {
      // Or a retry would find its values known already.
      this.snapshots.delete(id);
      throw error;
    };
    return this.states.inTurn(origin, id, (turn) => {
      try {
        const snapshot = this.snapshotOf(id, plan, origin);
        const outcome =
          snapshot instanceof Promise
            ? snapshot.then((loaded) => this.evaluate(loaded, message, turn))
            : this.evaluate(snapshot, message, turn);
        return outcome instanceof Promise ? outcome.catch(forget) : outcome;
      } catch (error) {
        return forget(error);
      }
    });
  }

  /** Most readings change nothing, and cost no promise. */
  private evaluate(
    snapshot: Snapshot,
    message: RuleMessage,
    turn: StateTurn<State>,
  ): Outcome | Promise<Outcome> {
    const { plan, origin } = snapshot;
    const { applied, progress = [], reminder } = turn.state ?? {};
    const isTimer = message.type === REMINDER;
    const updates = isTimer ? [] : updatesIn(message);
    if (isTimer ? message.data !== String(reminder?.dueAt) : isReplay(applied, message, origin)) {
      for (const update of updates) snapshot.apply(update);
      return outcomeOf(message, reminder);
    }

    const evaluation = new Evaluation(
      new Map(progress.filter(([id]) => plan.ruleIds.has(id))),
      snapshot,
      message,
      this.alarms,
      this.context,
    );
    const acting = isTimer
      ? evaluation.onTimer(Math.max(Date.now(), Number(message.data)))
      : evaluation.onUpdates(updates);
    const conclude = (): Outcome | Promise<Outcome> =>
      evaluation.hasChanged ? this.save(evaluation, message, origin, turn) : SUCCESS;
    return acting ? acting.then(conclude) : conclude();
  }

  private async save(
    evaluation: Evaluation,
    message: RuleMessage,
    origin: Origin,
    turn: StateTurn<State>,
  ): Promise<Outcome> {
    const { applied, reminder } = turn.state ?? {};
    const isTimer = message.type === REMINDER;
    const dueAt = Math.min(
      ...[...evaluation.progress.values()].map((each) => each.dueAt ?? Infinity),
    );
    // One that is overdue may have come while the profile had no rules.
    const pending = !isTimer && reminder && reminder.dueAt > Date.now() ? reminder : undefined;
    const next = dueAt < (pending?.dueAt ?? Infinity) ? { dueAt, setBy: message.id } : pending;
    await turn.save({
      applied: isTimer ? applied : withApplied(applied, message, origin, null),
      progress: [...evaluation.progress],
      reminder: next,
    });
    return outcomeOf(message, next);
  }

  private snapshotOf(deviceId: Uuid, plan: Plan, origin: Origin): Snapshot | Promise<Snapshot> {
    const known = this.snapshots.get(deviceId);
    if (known?.origin === origin && known.plan.edition === plan.edition)
      return this.refreshed(known);
    const snapshot = new Snapshot(deviceId, plan, origin, this.entities);
    return snapshot.load().then(() => {
      this.snapshots.set(deviceId, snapshot);
      return this.refreshed(snapshot);
    });
  }

  private refreshed(snapshot: Snapshot): Snapshot | Promise<Snapshot> {
    const stamp = this.profiles.stampOf(snapshot.deviceId);
    const isCurrent = stamp !== undefined && stamp === snapshot.stamp;
    if (isCurrent && snapshot.plan.inherited.length === 0) return snapshot;
    return (async () => {
      if (!isCurrent) await snapshot.loadDevice(stamp);
      if (snapshot.plan.inherited.length > 0) await snapshot.loadInherited();
      return snapshot;
    })();
  }
}

/** A replay of the message that set the reminder sets it again, in case it was lost. */
function outcomeOf(message: RuleMessage, reminder: State['reminder']): Outcome {
  const onward = message.type === REMINDER ? END : SUCCESS;
  if (reminder?.setBy !== message.id) return onward;
  const timer = derivedMessage(message, REMINDER, { type: REMINDER, data: String(reminder.dueAt) });
  return { ...onward, also: [remindAt(reminder.dueAt, timer)] };
}
