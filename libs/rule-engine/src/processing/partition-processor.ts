import type { ActorRef } from '@thornbill/actors';
import { isFencedOut } from '@thornbill/database';
import type { DeadLetterWriter, HeldMessage, HeldMessageTable } from '@thornbill/entities';
import { deriveId, type RuleMessage, type Uuid } from '@thornbill/model';
import type { PartitionHandler, QueueRecord } from '@thornbill/queue';
import { nextReceiveTimeUs, type Outages } from '@thornbill/runtime';
import type { Branch } from '../actors/mail.js';
import { Delivery } from '../delivery.js';
import type { Origin } from '../nodes/rule-node.js';
import type { AttemptResult, CountAttempt } from '../queue-statistics.js';
import { Deadlines } from './deadlines.js';
import { Gate } from './gate.js';
import { HeldLanes } from './held-lanes.js';
import { type QueuePolicy, retryPauseMs, turnKeyOf, turnWidthOf } from './strategies.js';

export interface ProcessorParts {
  readonly origin: Origin;
  readonly app: ActorRef<Branch>;
  readonly deadLetters: Pick<DeadLetterWriter, 'addFailures' | 'addUndecodable'>;
  readonly heldTable: Pick<HeldMessageTable, 'change' | 'read'>;
  readonly storedLanes: readonly string[];
  readonly outages: Pick<Outages, 'isOngoing'>;
  readonly countAttempt: CountAttempt;
  /** Read at each use, so that an edit of the queue applies at once. */
  policy(): QueuePolicy;
  /** Gives the partition up for now. What is unsettled is read again. */
  restart(cause: Error): void;
}

/** A message from the partition, or one that was held. */
interface Job {
  readonly message: RuleMessage;
  readonly position: number;
  readonly turnKey: string | undefined;
  readonly held?: HeldMessage;
  readonly settle?: () => void;
}

/** Of the consumer's window, so that a few tenants whose messages hang leave room for the rest. */
const TENANT_SHARE = 1000;

const ORDER = 'order:';
/** Messages behind one that waits for its retry. */
const orderLane = (turnKey: string): string => ORDER + turnKey;
/** What a stalled tenant sent beyond its share. */
const overflowLane = (tenantId: Uuid): string => `overflow:${tenantId}`;
/** Delays, reminders, and retries that nothing waits for. */
const timerLane = (tenantId: Uuid): string => `timer:${tenantId}`;

/** Takes one partition's messages through the actors, and settles each once it is stored, held or dead-lettered. */
export class PartitionProcessor implements PartitionHandler<RuleMessage> {
  private readonly shares = new Gate<Job>(
    () => TENANT_SHARE,
    (job) => this.awaitTurn(job),
  );
  private readonly turns = new Gate<Job>(
    () => turnWidthOf(this.parts.policy()),
    (job) => this.run(job),
  );
  /** By turn key, the jobs that have entered the gates and are not yet settled. */
  private readonly underWay = new Map<string, number>();
  private readonly deadlines: Deadlines;
  private readonly held: HeldLanes;
  private isClosed = false;

  constructor(private readonly parts: ProcessorParts) {
    this.deadlines = new Deadlines(
      parts.outages,
      () => parts.policy().packProcessingTimeout,
      (tenantId) => this.spill(tenantId),
    );
    this.held = new HeldLanes(parts.heldTable, parts.origin.fence, parts.storedLanes, {
      // An earlier message of the lane may still be in memory, on its way to being held.
      widthOf: (lane) =>
        lane.startsWith(ORDER)
          ? Number(!this.underWay.has(lane.slice(ORDER.length)))
          : TENANT_SHARE,
      release: (held) =>
        this.enter({
          message: held.message,
          position: held.position,
          turnKey: turnKeyOf(parts.policy(), held.message),
          held,
        }),
      fail: (error) => parts.restart(error),
    });
    this.held.wake();
  }

  handle(record: QueueRecord<RuleMessage>, settle: () => void): void {
    if (record.undecodable)
      return this.parts.deadLetters.addUndecodable(record.offset, record.undecodable, settle);
    const { message } = record;
    const job = {
      message,
      position: nextReceiveTimeUs(),
      turnKey: turnKeyOf(this.parts.policy(), message),
      settle,
    };
    const overflow = this.held.isEmpty ? undefined : overflowLane(message.tenantId);
    const lane = overflow && this.held.has(overflow) ? overflow : this.blockingLane(job);
    if (lane === undefined) this.enter(job);
    else this.held.change({ add: [asHeld(job, lane)], done: settle });
  }

  close(): void {
    this.isClosed = true;
    this.deadlines.abandonAll();
    this.held.close();
  }

  private enter(job: Job): void {
    this.count(job, 1);
    this.shares.enter(job.message.tenantId, job);
  }

  private awaitTurn(job: Job): void {
    if (job.turnKey === undefined) this.run(job);
    else this.turns.enter(job.turnKey, job);
  }

  private run(job: Job): void {
    if (this.isClosed) return;
    const lane = this.blockingLane(job);
    if (lane !== undefined) {
      this.finish(job, [asHeld(job, lane)]);
      return this.leaveGates(job);
    }
    const delivery = new Delivery(job.message, this.parts.origin, () =>
      this.conclude(job, delivery),
    );
    this.deadlines.start(delivery);
    this.parts.app.tell({ kind: 'message', delivery, message: job.message });
  }

  private conclude(job: Job, delivery: Delivery): void {
    const { failures, deferrals, hasTimedOut } = delivery;
    this.deadlines.end(delivery);
    const fencedOut = failures.find(({ error }) => isFencedOut(error));
    if (fencedOut) return this.parts.restart(fencedOut.error);

    const holds = deferrals.map(({ message, dueAt }) => asTimer(message, dueAt, 0));
    const attempts = (job.held?.attempts ?? 0) + 1;
    const pauseMs =
      failures.length > 0 ? retryPauseMs(this.parts.policy(), attempts, hasTimedOut) : undefined;
    this.parts.countAttempt(job.message.tenantId, resultOf(delivery, pauseMs !== undefined));
    if (pauseMs !== undefined) {
      const dueAt = Date.now() + pauseMs;
      const lane = this.orderLaneOf(job);
      const retries = failures.map(({ message }) =>
        lane === undefined
          ? asTimer(message, dueAt, attempts)
          : heldIn(lane, message, job.position, dueAt, attempts),
      );
      this.finish(job, [...holds, ...retries]);
    } else if (failures.length > 0) {
      this.parts.deadLetters.addFailures(failures, () => this.finish(job, holds));
    } else {
      this.finish(job, holds);
    }
    this.leaveGates(job);
  }

  private finish(job: Job, add: readonly HeldMessage[]): void {
    if (job.held === undefined && add.length === 0) this.settle(job);
    else this.held.change({ remove: job.held, add, done: () => this.settle(job) });
  }

  private settle(job: Job): void {
    job.settle?.();
    this.count(job, -1);
  }

  private leaveGates({ turnKey, message }: Job): void {
    if (turnKey !== undefined) this.turns.leave(turnKey);
    this.shares.leave(message.tenantId);
  }

  /** Frees the window of what a stalled tenant has waiting. Its later messages follow them into the lane. */
  private spill(tenantId: Uuid): void {
    for (const job of this.shares.evict(tenantId)) {
      if (job.held === undefined) this.finish(job, [asHeld(job, overflowLane(tenantId))]);
      else this.shares.enter(tenantId, job);
    }
  }

  private orderLaneOf({ turnKey }: Job): string | undefined {
    return turnKey !== undefined && turnWidthOf(this.parts.policy()) === 1
      ? orderLane(turnKey)
      : undefined;
  }

  /** The lane that holds messages which must go before this one. */
  private blockingLane(job: Job): string | undefined {
    const lane = this.held.isEmpty ? undefined : this.orderLaneOf(job);
    return lane !== undefined && lane !== job.held?.lane && this.held.has(lane) ? lane : undefined;
  }

  private count({ turnKey }: Job, change: number): void {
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

function asHeld({ message, position, held }: Job, lane: string): HeldMessage {
  return heldIn(lane, message, position, 0, held?.attempts ?? 0);
}

function asTimer(message: RuleMessage, dueAt: number, attempts: number): HeldMessage {
  // Within a millisecond, the order of receipt still decides.
  return heldIn(
    timerLane(message.tenantId),
    message,
    dueAt * 1000 + (message.receivedUs % 1000),
    dueAt,
    attempts,
  );
}

function heldIn(
  lane: string,
  message: RuleMessage,
  position: number,
  dueAt: number,
  attempts: number,
): HeldMessage {
  const { id, ruleNodeId = '', labels = [], originator, metadata, data } = message;
  const identity = deriveId(
    lane,
    attempts,
    id,
    ruleNodeId,
    ...labels,
    originator.id,
    JSON.stringify(metadata),
    data,
  );
  return { id: identity, lane, position, dueAt, attempts, message };
}
