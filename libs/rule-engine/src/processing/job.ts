import { type HeldMessage, toHeld } from '@thornbill/entity-state';
import type { RuleMessage } from '@thornbill/model';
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
