import type { RuleMessage, Uuid } from '@thornbill/model';
import type { FailedMessage } from '@thornbill/rules';
import { Branch } from './branch.js';
import type { Origin } from './nodes/rule-node.js';
import type { Job } from './processing/job.js';

/** A message to hold: until a time, or in a lane until its node has room. */
export type Deferral = { readonly message: RuleMessage } & (
  { readonly dueAt: number; readonly lane?: undefined } | { readonly lane: string }
);

/** The partition's side of a delivery. */
export interface DeliveryHost {
  readonly origin: Origin;
  /** The lane in which a message must wait for a node that is slow, if it must. */
  laneBefore(nodeId: Uuid, message: RuleMessage): string | undefined;
  onEnd(delivery: Delivery): void;
}

/** One queued message on its way through the chains. It ends with the last of its branches. */
export class Delivery {
  readonly message: RuleMessage;
  readonly first: Branch;
  readonly failures: FailedMessage[] = [];
  /** They are written before the delivery is settled. */
  readonly deferrals: Deferral[] = [];
  hasTimedOut = false;
  /** Nodes run, in all branches and before the message was last queued. */
  executions: number;
  /** How many ticks of the deadline clock have counted against it. */
  ticks = 0;
  /** Those that have ended stay, and are marked. */
  readonly branches: Branch[];
  private open = 1;

  constructor(
    readonly job: Job,
    readonly host: DeliveryHost,
  ) {
    const { message } = job;
    this.message = message;
    this.executions = message.executions ?? 0;
    this.first = new Branch(this, message);
    this.branches = [this.first];
  }

  get openBranches(): Branch[] {
    return this.branches.filter(({ isOver }) => !isOver);
  }

  add(branch: Branch): void {
    this.branches.push(branch);
    if (!branch.isOver) this.open++;
  }

  finish(branch: Branch): void {
    if (branch.isOver) return;
    branch.isOver = true;
    if (--this.open === 0) this.host.onEnd(this);
  }

  defer(branch: Branch, deferral: Deferral): void {
    if (!branch.isOver) this.deferrals.push(deferral);
    this.finish(branch);
  }

  /** Each branch that waits for anything but the platform fails where it is. */
  expire(error: Error): void {
    this.hasTimedOut = true;
    for (const branch of this.openBranches) if (branch.waitsFor === 'others') branch.fail(error);
  }

  /** The partition has a new owner, who will deliver the message again. */
  abandon(): void {
    for (const branch of this.branches) branch.isOver = true;
  }
}
