import type { FailedMessage } from '@thornbill/entities';
import type { RuleMessage } from '@thornbill/model';
import type { Origin } from './nodes/rule-node.js';

export interface Deferral {
  readonly message: RuleMessage;
  readonly dueAt: number;
}

/** One queued message on its way through the chains. All its branches share it, and it ends with the last. */
export class Delivery {
  failures: readonly FailedMessage[] = [];
  /** Messages to hold. They are written when the delivery ends, before it is settled. */
  deferrals: readonly Deferral[] = [];
  /** Once true, whatever is still under way is dropped at its next hop. */
  isOver = false;
  hasTimedOut = false;
  /** Nodes run, in all branches and before the message was last queued. */
  executions: number;
  /** Branches that wait for nothing but the platform's own storage. */
  storing = 0;
  private branches = 1;

  constructor(
    readonly message: RuleMessage,
    readonly origin: Origin,
    private readonly onEnd: (delivery: Delivery) => void,
  ) {
    this.executions = message.executions ?? 0;
  }

  /** One branch becomes `count`. */
  split(count: number): void {
    this.branches += count - 1;
  }

  endBranch(): void {
    if (--this.branches === 0) this.end();
  }

  failBranch(message: RuleMessage, error: Error): void {
    if (!this.isOver) this.failures = [...this.failures, { message, error }];
    this.endBranch();
  }

  deferBranch(deferral: Deferral): void {
    if (!this.isOver) this.deferrals = [...this.deferrals, deferral];
    this.endBranch();
  }

  /** Nobody knows how far the open branches came, so the message fails as a whole. */
  expire(error: Error): void {
    this.hasTimedOut = true;
    this.failures = [{ message: this.message, error }];
    this.end();
  }

  /** The partition has a new owner, who will deliver the message again. */
  abandon(): void {
    this.isOver = true;
  }

  private end(): void {
    if (this.isOver) return;
    this.isOver = true;
    this.onEnd(this);
  }
}
