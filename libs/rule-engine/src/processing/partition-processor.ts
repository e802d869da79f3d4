import type { ActorRef } from '@thornbill/actors';
import { type Fence, isFencedOut } from '@thornbill/database';
import {
  HeldLanes,
  type HeldMessage,
  type HeldMessageTable,
  type StoredLane,
  toHeld,
  toTimer,
} from '@thornbill/entity-state';
import type { RuleMessage, Uuid } from '@thornbill/model';
import type { PartitionHandler, QueueRecord } from '@thornbill/queue';
import type { DeadLetterWriter } from '@thornbill/rules';
import { nextReceiveTimeUs, type Outages, Signal, withTimeout } from '@thornbill/runtime';
import { type Branch, Delivery, type DeliveryHost } from '../delivery.js';
import type { Origin } from '../nodes/rule-node.js';
import type { AttemptResult, CountAttempt } from '../queue-statistics.js';
import { Deadlines } from './deadlines.js';
import { Gate } from './gate.js';
import { heldIn, isParked, type Job, NO_ROWS } from './job.js';
import { isSlowLane, orderLane, overflowLane, slowLane, turnKeyIn } from './lanes.js';
import { SlowNodes } from './slow-nodes.js';
import { type QueuePolicy, retryPauseMs, turnKeyOf, turnWidthOf } from './strategies.js';
import { restOf, takeDeferrals } from './unfinished-work.js';

export interface ProcessorParts {
  readonly queueName: string;
  readonly fence: Fence;
  readonly app: ActorRef<Branch>;
  readonly deadLetters: Pick<DeadLetterWriter, 'addFailures' | 'addUndecodable'>;
  readonly heldTable: Pick<HeldMessageTable, 'change' | 'read' | 'dueIn'>;
  readonly storedLanes: readonly StoredLane[];
  readonly outages: Pick<Outages, 'isOngoing'>;
  readonly countAttempt: CountAttempt;
  /** Read at each use, so that an edit of the queue applies at once. */
  policy(): QueuePolicy;
  /** Gives the partition up for now. What is unsettled is read again. */
  restart(cause: Error): void;
}

/** Of the consumer's window, so that a few tenants whose messages hang leave room for the rest. */
const TENANT_SHARE = 1000;
/** As many as an external node calls at once. */
const SLOW_LANE_WIDTH = 100;
/** Of the five seconds that a consumer gives its handler. The rest is for putting aside what is left. */
const DRAIN_MS = 3000;

/** Takes one partition's messages through the actors, and settles each once it is stored, held or dead-lettered. */
export class PartitionProcessor implements PartitionHandler<RuleMessage> {
  readonly held: HeldLanes;
  private readonly shares = new Gate<Job>(
    () => TENANT_SHARE,
    (job) => {
      job.hasShare = true;
      this.awaitTurn(job);
    },
  );
  private readonly turns = new Gate<Job>(
    () => turnWidthOf(this.parts.policy()),
    (job) => this.run(job),
  );
  /** By turn key, the jobs that have entered the gates and are not yet finished. */
  private readonly underWay = new Map<string, number>();
  private unfinished = 0;
  private readonly finished = new Signal();
  private readonly deadlines: Deadlines;
  private readonly slowNodes: SlowNodes;
  private readonly host: DeliveryHost;
  private state: 'open' | 'putting aside' | 'closed' = 'open';

  constructor(private readonly parts: ProcessorParts) {
    const { queueName, fence } = parts;
    this.deadlines = new Deadlines(
      parts.outages,
      () => parts.policy().packProcessingTimeout,
      (branches) => this.onSlow(branches),
    );
    this.held = new HeldLanes(parts.heldTable, fence, parts.storedLanes, {
      widthOf: (lane) => this.widthOf(lane),
      isSlow: isSlowLane,
      isSequential: (lane) => turnKeyIn(lane) !== undefined,
      release: (held) => this.enter(this.jobOf(held.message, held)),
      fail: (error) => parts.restart(error),
    });
    this.slowNodes = new SlowNodes(this.held);
    const origin: Origin = {
      queueName,
      fence,
      isOwned: () => this.state !== 'closed',
      onTimers: (timers) => this.held.noteAdded(timers),
    };
    this.host = {
      origin,
      // A queue that makes its messages take turns has said how many may run.
      laneBefore: (nodeId, message) =>
        this.slowNodes.isQuiet || turnKeyOf(parts.policy(), message) !== undefined
          ? undefined
          : this.slowNodes.laneBefore(nodeId, message),
      onEnd: (delivery) => this.conclude(delivery),
    };
    this.held.wake();
  }

  handle(record: QueueRecord<RuleMessage>, settle: () => void): void {
    if (record.undecodable)
      return this.parts.deadLetters.addUndecodable(record.offset, record.undecodable, settle);
    const job = this.jobOf(record.message, undefined, settle);
    const overflow = this.held.isEmpty ? undefined : overflowLane(job.message.tenantId);
    const lane = overflow && this.held.has(overflow) ? overflow : this.blockingLane(job);
    if (lane === undefined) this.enter(job);
    else this.held.change({ add: [heldIn(lane, job)], done: settle });
  }

  /** What does not end in time is held where it is, so that the next owner repeats nothing else. */
  async drain(): Promise<void> {
    this.held.stopReleasing();
    const whenFinished = (): Promise<void> => this.finished.until(() => this.unfinished === 0);
    await withTimeout(whenFinished(), DRAIN_MS, 'Draining').catch(() => {
      if (this.state !== 'open') return;
      this.state = 'putting aside';
      for (const delivery of this.deadlines.stop()) this.putAside(delivery);
      return whenFinished();
    });
    await this.held.whenWritten();
  }

  close(): void {
    this.state = 'closed';
    for (const delivery of this.deadlines.stop()) delivery.abandon();
    this.held.close();
  }

  private jobOf(message: RuleMessage, held?: HeldMessage, settle?: () => void): Job {
    return {
      message,
      position: held?.position ?? nextReceiveTimeUs(),
      attempts: held?.attempts ?? 0,
      turnKey: turnKeyOf(this.parts.policy(), message),
      rows: held ? [held] : NO_ROWS,
      settle,
      hasShare: false,
    };
  }

  private widthOf(lane: string): number {
    const turnKey = turnKeyIn(lane);
    // An earlier message of the lane may still be in memory, on its way to being held.
    if (turnKey !== undefined) return Number(!this.underWay.has(turnKey));
    return isSlowLane(lane) ? SLOW_LANE_WIDTH : TENANT_SHARE;
  }

  private enter(job: Job): void {
    this.count(job, 1);
    if (isParked(job)) this.awaitTurn(job);
    else this.shares.enter(job.message.tenantId, job);
  }

  private awaitTurn(job: Job): void {
    if (job.turnKey === undefined) this.run(job);
    else this.turns.enter(job.turnKey, job);
  }

  private run(job: Job): void {
    if (this.state === 'closed') return;
    const lane = this.blockingLane(job);
    if (lane !== undefined || this.state === 'putting aside') {
      this.finish(job, [heldIn(lane ?? this.laneAside(job), job)]);
      return this.leaveGates(job);
    }
    const delivery = new Delivery(job, this.host);
    delivery.first.isParked = isParked(job);
    this.deadlines.start(delivery);
    this.parts.app.tell(delivery.first);
  }

  private conclude(delivery: Delivery): void {
    const { job, failures, hasTimedOut } = delivery;
    this.deadlines.end(delivery);
    const fencedOut = failures.find(({ error }) => isFencedOut(error));
    if (fencedOut) return this.parts.restart(fencedOut.error);

    const attempts = job.attempts + 1;
    const pauseMs =
      failures.length > 0 ? retryPauseMs(this.parts.policy(), attempts, hasTimedOut) : undefined;
    if (failures.length > 0 || !delivery.deferrals.some(({ lane }) => lane !== undefined))
      this.parts.countAttempt(job.message.tenantId, resultOf(delivery, pauseMs !== undefined));
    const holds = takeDeferrals(delivery);
    if (pauseMs !== undefined) {
      const dueAt = Date.now() + pauseMs;
      const lane = this.orderLaneOf(job);
      const retries = failures.map(({ message }) =>
        lane === undefined
          ? toTimer(message, dueAt, attempts)
          : toHeld(message, { lane, position: job.position, dueAt, attempts }),
      );
      this.finish(job, [...holds, ...retries]);
    } else if (failures.length > 0) {
      this.parts.deadLetters.addFailures(failures, () => this.finish(job, holds));
    } else {
      this.finish(job, holds);
    }
    this.leaveGates(job);
  }

  private onSlow(branches: readonly Branch[]): void {
    for (const branch of this.slowNodes.toPark(branches)) {
      const { delivery } = branch;
      if (!branch.isParked && this.held.hasRoomForRunning(delivery.message.tenantId))
        this.park(delivery, slowLane(branch.nodeId as Uuid, branch.message.originator.id));
    }
    const stalled = branches.map(({ delivery }) => delivery.job);
    for (const tenantId of new Set(
      stalled.flatMap(({ hasShare, message }) => (hasShare ? message.tenantId : [])),
    ))
      this.spill(tenantId);
  }

  /**
   * The delivery runs on, but the held table takes the place of its record in the queue. So it pins
   * no commit, and a restart repeats only the steps that it is at.
   */
  private park(delivery: Delivery, preferredLane: string): void {
    const { job } = delivery;
    const order = this.orderLaneOf(job);
    const remove = job.rows;
    job.rows = restOf(delivery, order ?? preferredLane);
    for (const branch of delivery.openBranches) branch.isParked = true;
    const add = takeDeferrals(delivery);
    this.held.change({ add, addRunning: job.rows, remove, done: job.settle });
    if (order !== undefined) {
      for (const behind of this.turns.evict(job.turnKey as string)) {
        this.finish(behind, [heldIn(order, behind)]);
        this.leaveShare(behind);
      }
    }
    this.leaveShare(job);
  }

  private putAside(delivery: Delivery): void {
    const { job } = delivery;
    this.finish(job, [...takeDeferrals(delivery), ...restOf(delivery, this.laneAside(job))]);
    delivery.abandon();
    this.leaveGates(job);
  }

  /** Frees the window of what a stalled tenant has waiting. Its later messages follow them into the lane. */
  private spill(tenantId: Uuid): void {
    for (const job of this.shares.evict(tenantId)) {
      if (job.rows.length === 0) this.finish(job, [heldIn(overflowLane(tenantId), job)]);
      else this.shares.enter(tenantId, job);
    }
  }

  private finish(job: Job, add: readonly HeldMessage[]): void {
    if (job.rows.length === 0 && add.length === 0) this.settle(job);
    else this.held.change({ remove: job.rows, add, done: () => this.settle(job) });
  }

  private settle(job: Job): void {
    job.settle?.();
    this.count(job, -1);
    if (this.unfinished === 0) this.finished.emit();
  }

  private leaveGates(job: Job): void {
    if (job.turnKey !== undefined) this.turns.leave(job.turnKey);
    this.leaveShare(job);
  }

  private leaveShare(job: Job): void {
    if (!job.hasShare) return;
    job.hasShare = false;
    this.shares.leave(job.message.tenantId);
  }

  private orderLaneOf({ turnKey }: Job): string | undefined {
    return turnKey !== undefined && turnWidthOf(this.parts.policy()) === 1
      ? orderLane(turnKey)
      : undefined;
  }

  /** The lane that holds messages which must go before this one. */
  private blockingLane(job: Job): string | undefined {
    const lane = this.held.isEmpty ? undefined : this.orderLaneOf(job);
    return lane !== undefined && lane !== job.rows[0]?.lane && this.held.has(lane)
      ? lane
      : undefined;
  }

  private laneAside(job: Job): string {
    const own = isParked(job) ? job.rows[0]?.lane : undefined;
    return this.orderLaneOf(job) ?? own ?? overflowLane(job.message.tenantId);
  }

  private count({ turnKey }: Job, change: number): void {
    this.unfinished += change;
    if (turnKey === undefined) return;
    const count = (this.underWay.get(turnKey) ?? 0) + change;
    if (count > 0) this.underWay.set(turnKey, count);
    else if (this.underWay.delete(turnKey) && this.held.has(orderLane(turnKey))) this.held.wake();
  }
}

function resultOf({ failures, hasTimedOut }: Delivery, isRetried: boolean): AttemptResult {
  if (failures.length === 0) return 'successfulMsgs';
  if (hasTimedOut) return isRetried ? 'tmpTimeout' : 'timeoutMsgs';
  return isRetried ? 'tmpFailed' : 'failedMsgs';
}
