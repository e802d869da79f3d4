import { type HeldMessage, toHeld, toTimer, withOwnId } from '@thornbill/entity-state';
import type { RuleMessage } from '@thornbill/model';
import type { Delivery } from '../delivery.js';
import { isSlowLane } from './lanes.js';

/** A message from the partition, or one that was held. */
export interface Job {
  readonly message: RuleMessage;
  readonly position: number;
  /** How often it has failed. */
  readonly attempts: number;
  readonly turnKey: string | undefined;
  /** What stands for it in the held table, all in one lane. Empty while its record in the queue does. */
  rows: readonly HeldMessage[];
  /** Frees its record in the queue. Only the first call counts. */
  readonly settle: (() => void) | undefined;
  hasShare: boolean;
}

export const NO_ROWS: readonly HeldMessage[] = [];

export function isParked({ rows }: Job): boolean {
  return rows[0] !== undefined && isSlowLane(rows[0].lane);
}

/** A row that keeps the job's place, and is due at once. */
export function heldIn(lane: string, job: Job, message = job.message): HeldMessage {
  return toHeld(message, { lane, position: job.position, dueAt: 0, attempts: job.attempts });
}

export function takeDeferrals({ job, deferrals }: Delivery): readonly HeldMessage[] {
  if (deferrals.length === 0) return NO_ROWS;
  return deferrals
    .splice(0)
    .map((each) =>
      each.lane === undefined
        ? toTimer(each.message, each.dueAt)
        : heldIn(each.lane, job, each.message),
    );
}

/** Rows from which another owner could finish a delivery: its open branches, and those that failed. */
export function restOf(delivery: Delivery, lane: string): HeldMessage[] {
  const { job, failures, openBranches, executions } = delivery;
  return [
    ...openBranches.map((branch) => branch.addressed()),
    ...failures.map(({ message }) => message),
  ].map((message) => withOwnId(heldIn(lane, job, { ...message, executions })));
}
