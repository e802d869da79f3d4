import type { FailedMessage } from '@thornbill/entities';
import type { RuleMessage } from '@thornbill/model';

/** Stops a loop. No chain that ends by itself runs this many nodes for one message. */
const MAX_NODE_EXECUTIONS = 1000;

/** One queued message on its way through the chains. All its branches share it, and it ends with the last. */
export class Delivery {
  readonly failures: FailedMessage[] = [];
  /** Once true, whatever is still under way is dropped at its next hop. */
  isOver = false;
  private branches = 1;
  private executions = 0;

  constructor(
    readonly message: RuleMessage,
    private readonly onEnd: (delivery: Delivery) => void,
  ) {}

  /** Counts a node's execution, and gives the error if that is one too many. */
  spendExecution(): Error | undefined {
    return ++this.executions > MAX_NODE_EXECUTIONS
      ? new Error(`Message is processed by more than ${MAX_NODE_EXECUTIONS} rule nodes!`)
      : undefined;
  }

  /** One branch becomes `count`. */
  split(count: number): void {
    this.branches += count - 1;
  }

  endBranch(): void {
    if (--this.branches === 0) this.end();
  }

  failBranch(message: RuleMessage, error: Error): void {
    if (!this.isOver) this.failures.push({ message, error });
    this.endBranch();
  }

  /** Nobody knows how far the open branches came, so the message fails as a whole. */
  expire(error: Error): void {
    this.failures.splice(0, Infinity, { message: this.message, error });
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
