import type { Transaction } from '@thornbill/database';
import { ActiveAlarms, type Rules } from '@thornbill/entities';
import { readingIdOf } from '@thornbill/entity-state';
import {
  deriveId,
  DEVICE_PROFILE_NODE,
  type RuleMessage,
  stepIdOf,
  type Uuid,
} from '@thornbill/model';
import {
  type Change,
  derivedMessage,
  END,
  NodeState,
  type Origin,
  type Outcome,
  RuleNode,
  SUCCESS,
  type WaitsFor,
} from '@thornbill/rule-engine';
import {
  type AlarmOrder,
  AlarmWriter,
  Evaluation,
  reachMetadata,
  type RuleStates,
  type Verdict,
} from '@thornbill/rules';
import { KeyedMutex } from '@thornbill/runtime';
import { LRUCache } from 'lru-cache';
import { alarmMessage, Alarms } from '../alarms/alarms.js';
import { noConfiguration } from '../configuration-fields.js';
import type { Facts } from './conditions.js';
import { deviceReads } from './device-reads.js';
import { type Plan, planOf } from './plan.js';
import { ProfileNode } from './profile-node.js';
import { INPUT_TYPES, Snapshot, type Update, updatesIn } from './snapshot.js';

const REMINDER = 'DEVICE_PROFILE_PERIODIC_SELF_MSG';
const MAX_SNAPSHOTS = 100_000;
const QUERYING_MS = 1000;
/** A symbol, so that it is not stored. */
const ACTIVE = Symbol('active');

interface State extends RuleStates {
  /** Whether no rule has any progress, and no alarm waits to be cleared. */
  readonly isIdle?: boolean;
  /** The one timer that counts. Any other that arrives is stale. */
  readonly reminder: { readonly dueAt: number } | undefined;
  /** Which alarms are active once it is written. Until then, the database cannot tell. */
  readonly [ACTIVE]?: ReadonlyMap<string, boolean>;
}

@RuleNode({
  type: DEVICE_PROFILE_NODE,
  name: 'device profile',
  category: 'ACTION',
  description:
    "Creates and clears alarms by the rules of the device's profile. Their state is always stored.",
  labels: ['Success', 'Alarm Created', 'Alarm Updated', 'Alarm Severity Updated', 'Alarm Cleared'],
  configuration: noConfiguration,
  defaults: { persistAlarmRulesState: false, fetchAlarmRulesStateOnStart: false },
  harmless: { persistAlarmRulesState: true, fetchAlarmRulesStateOnStart: true },
  upgrades: [
    (old) => {
      if (String(old.persistAlarmRulesState) === 'false') old.fetchAlarmRulesStateOnStart = false;
    },
  ],
})
export class DeviceProfileNode extends ProfileNode {
  private readonly states = new NodeState<State>(this.context);
  private readonly alarms = new Alarms(this.context);
  private readonly activeAlarms = this.context.use(ActiveAlarms);
  private readonly writer = this.context.use(AlarmWriter);
  private readonly devices = deviceReads(this.entities);
  /** By device. Its readings wait for these. */
  private readonly loads = new KeyedMutex<Uuid>();
  private readonly snapshots = new LRUCache<Uuid, Snapshot>({
    maxSize: MAX_SNAPSHOTS,
    sizeCalculation: () => 1,
  });
  /** When a message last needed queries of its own: to read a device's values, or to change or announce an alarm. */
  private queriedAt = -Infinity;

  /** Alarms that only go on are batched writes. Holding the messages behind those would cost more than they do. */
  override get waitsFor(): WaitsFor {
    return Date.now() - this.queriedAt < QUERYING_MS ? 'queries' : 'writes';
  }

  onMessage(message: RuleMessage, origin: Origin): Outcome | Promise<Outcome> {
    const { type, originator } = message;
    if (originator.entityType !== 'DEVICE') return SUCCESS;
    if (INPUT_TYPES.has(type) || type === REMINDER) return this.byRules(message, origin);
    // It may tell of an alarm that somebody else has made.
    const snapshot = this.snapshots.peek(originator.id);
    if (snapshot) snapshot.isIdle = snapshot.knowsAlarms = false;
    return SUCCESS;
  }

  protected apply(rules: Rules, message: RuleMessage, origin: Origin): Outcome | Promise<Outcome> {
    if (rules.alarms.length === 0) return message.type === REMINDER ? END : SUCCESS;
    const plan = planOf(rules);
    if (message.type === REMINDER) return this.judge(message, origin, plan, []).then(() => END);
    const updates = updatesIn(message, plan);
    if (updates.length === 0) return SUCCESS;
    const { id } = message.originator;
    // Most readings change nothing. They leave no record, and cost no promise.
    const decide = (): Outcome | Promise<Outcome> => {
      if (this.idleSnapshot(id, plan)?.staysIdle(updates)) return SUCCESS;
      const isFirst = this.knownSnapshot(id, plan) === undefined;
      const judged = this.judge(message, origin, plan, updates);
      // Most devices turn out to be idle, so the next readings wait to find that out.
      if (isFirst) void this.loads.run(id, () => judged.then(() => new Promise(setImmediate)));
      return judged.then(() => SUCCESS);
    };
    if (plan.inherited.length === 0) return this.loads.pending(id)?.then(decide) ?? decide();
    return this.loads.run(id, () => this.idleSnapshot(id, plan)?.loadInherited()).then(decide);
  }

  private async judge(
    message: RuleMessage,
    origin: Origin,
    plan: Plan,
    updates: readonly Update[],
  ): Promise<void> {
    const { id } = message.originator;
    const onReplay = async (): Promise<void> => {
      const snapshot = await this.snapshotOf(id, plan, origin);
      for (const update of snapshot.seenOf(updates)) snapshot.apply(update)?.();
      snapshot.isIdle = false;
    };
    try {
      await this.states.apply(
        message,
        origin,
        async (state, isDurable) =>
          this.step(state, isDurable, await this.snapshotOf(id, plan, origin), message, updates),
        { messageId: message.type === REMINDER ? message.id : readingIdOf(message), onReplay },
      );
    } catch (error) {
      // It may hold what was never written.
      this.snapshots.delete(id);
      throw error;
    }
  }

  private async step(
    before: State | undefined,
    isDurable: boolean,
    snapshot: Snapshot,
    message: RuleMessage,
    updates: readonly Update[],
  ): Promise<Change<State, null>> {
    const isTimer = message.type === REMINDER;
    if (isTimer && message.data !== String(before?.reminder?.dueAt)) return { result: null };
    const readings = snapshot.seenOf(updates);
    if (!isTimer && readings.length === 0) return { result: null };
    const evaluation = this.evaluationOf(before, isDurable, snapshot);
    if (isTimer) await evaluation.onTimer(Math.max(Date.now(), Number(message.data)));
    for (const update of readings) {
      const restore = snapshot.apply(update);
      try {
        const judged = evaluation.onReading(update);
        if (judged) await judged;
      } finally {
        restore?.();
      }
    }

    const { verdicts, progress, active, dueAt } = evaluation;
    const isIdle =
      progress.size === 0 &&
      snapshot.plan.alarms.every(({ clearing, type }) => !clearing || active.get(type) === false);
    snapshot.isIdle = isIdle;
    snapshot.knowsAlarms = true;
    // One that is overdue may have come while the profile had no rules.
    const pending =
      !isTimer && (before?.reminder?.dueAt ?? 0) > Date.now() ? before?.reminder : undefined;
    const isSooner = dueAt < (pending?.dueAt ?? Infinity);
    const reminder = (): RuleMessage =>
      derivedMessage(message, REMINDER, { type: REMINDER, data: String(dueAt) });
    const orders = verdicts.map((verdict, index) =>
      this.orderOf(verdict, index, message, snapshot),
    );
    const joint = this.writer.jointWriteOf(orders);
    if (joint?.statements || orders[0]?.isUpdateFollowed) this.queriedAt = Date.now();
    const own = { isIdle, reminder: isSooner ? { dueAt } : pending, [ACTIVE]: active };
    const change = {
      result: null,
      state: Object.assign(own, evaluation.states),
      timers: isSooner ? [this.states.timer(dueAt, reminder())] : [],
      joint,
    };
    if (before?.isIdle !== true || isIdle) return change;
    // Another queue may feed this node on another engine, which takes the device to be idle.
    const write = (transaction: Transaction): Promise<null> => {
      this.profiles.renewStamp(transaction, this.context, snapshot.deviceId);
      return Promise.resolve(null);
    };
    return { ...change, result: undefined, write };
  }

  private evaluationOf(
    before: State | undefined,
    isDurable: boolean,
    snapshot: Snapshot,
  ): Evaluation<Facts> {
    const { plan, lastNormal, sight, deviceId: originatorId, knowsAlarms } = snapshot;
    const { tenantId } = this.context;
    const known = isDurable ? undefined : before?.[ACTIVE];
    return new Evaluation<Facts>(before && !knowsAlarms ? { ...before, inactive: [] } : before, {
      alarms: plan.alarms,
      facts: snapshot,
      lastNormal,
      sight,
      hasActiveAlarm: (type) =>
        known?.get(type) ?? this.activeAlarms.exists({ tenantId, originatorId, type }),
    });
  }

  private orderOf(
    verdict: Verdict,
    index: number,
    message: RuleMessage,
    { device }: Snapshot,
  ): AlarmOrder {
    const { context } = this;
    const idOf = (): Uuid => deriveId(stepIdOf(message), context.nodeId, index);
    const sourceOf = (): RuleMessage => {
      // In ThingsBoard, a rule that clears reports its count or duration as 0.
      const reach = Object.entries(reachMetadata(verdict)).map(
        ([key, value]) => [key, verdict.severity ? value : '0'] as const,
      );
      const metadata = { ...message.metadata, ...Object.fromEntries(reach) };
      return { ...message, id: idOf(), metadata };
    };
    return {
      verdict,
      scope: context.scope,
      originator: message.originator,
      names: device ?? undefined,
      mayCreate: this.alarms.mayCreate,
      newId: () => deriveId(idOf(), 'alarm'),
      isUpdateFollowed: context.isLinked('Alarm Updated') || context.isDebugged(),
      announce: (transaction, alarm, how) =>
        context.emitIn(transaction, alarmMessage(sourceOf(), alarm, how), {
          labels: [`Alarm ${how}`],
        }),
    };
  }

  private idleSnapshot(deviceId: Uuid, plan: Plan): Snapshot | undefined {
    const known = this.knownSnapshot(deviceId, plan);
    const isCurrent = known?.isIdle && known.stamp === this.profiles.stampOf(deviceId);
    return isCurrent && !this.states.isBusy(deviceId) ? known : undefined;
  }

  private knownSnapshot(deviceId: Uuid, plan: Plan): Snapshot | undefined {
    const known = this.snapshots.get(deviceId);
    return known?.plan.edition === plan.edition && known.origin.isOwned() ? known : undefined;
  }

  private async snapshotOf(deviceId: Uuid, plan: Plan, origin: Origin): Promise<Snapshot> {
    let snapshot = this.knownSnapshot(deviceId, plan);
    if (snapshot === undefined) {
      snapshot = new Snapshot(deviceId, plan, origin, this.entities);
      this.queriedAt = Date.now();
      await snapshot.load();
      this.snapshots.set(deviceId, snapshot);
    }
    const stamp = this.profiles.stampOf(deviceId);
    if (stamp === undefined || stamp !== snapshot.stamp)
      snapshot.setDevice(await this.devices.load(deviceId), stamp);
    if (plan.inherited.length > 0) await snapshot.loadInherited();
    return snapshot;
  }
}
