// What is left of a delivery, as rows for the held table.
import { type HeldMessage, toTimer, withOwnId } from '@thornbill/entity-state';
import type { Delivery } from '../delivery.js';
import { heldIn, NO_ROWS } from './job.js';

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
