import type { CameFrom, RuleMessage, Uuid } from '@thornbill/model';
import type { FailedMessage } from '@thornbill/rules';
import type { Linked } from '@thornbill/runtime';
import type { Outcome } from './nodes/outcome.js';
import type { Origin, WaitsFor } from './nodes/rule-node.js';
import { UnsupportedTypeError } from './nodes/unsupported-type.js';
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
export class Delivery implements Linked<Delivery> {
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
  previous: Delivery | undefined;
  next: Delivery | undefined;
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

const NONE: readonly never[] = [];
const CHAIN_START: CameFrom = { labels: NONE, siblingIds: NONE };

export interface ChainView {
  readonly chainId: Uuid;
  /** Whether a node that counts or calls may have had a message by the time that it is at this one. */
  actsBeside(nodeId: Uuid): boolean;
}

/** The node or the chain that a message was meant for is gone. */
export class DeletedError extends Error {}

/** One way of a delivery through the chains. It is the mail that the actors pass on, and knows where it is. */
export class Branch {
  readonly kind = 'message';
  /** The node that it is at. Without one, the message's own address holds. */
  nodeId: Uuid | undefined;
  chain: ChainView | undefined;
  /** The link that it came by: from which node, by which labels, and to which nodes in all. */
  fromId: Uuid | undefined;
  labels: readonly string[] = NONE;
  targets: readonly Uuid[] = NONE;
  waitsFor: WaitsFor = 'writes';
  /** How many ticks of the deadline clock have found it at this node. */
  ticks = 0;
  /** Whether the held table has it at this very place. */
  isParked = false;
  /** Once true, it is dropped at its next hop. */
  isOver = false;

  constructor(
    readonly delivery: Delivery,
    public message: RuleMessage,
  ) {}

  /** Another branch at the same place. */
  fork(): Branch {
    const twin = Object.assign(new Branch(this.delivery, this.message), this);
    this.delivery.add(twin);
    return twin;
  }

  enter(chain: ChainView, nodeId: Uuid): void {
    this.chain = chain;
    this.nodeId = nodeId;
    this.waitsFor = 'others';
    this.ticks = 0;
  }

  /** It has left its node for the address in the message. */
  jump(message: RuleMessage): void {
    this.message = { ...message, isAltered: this.isAltered(message) };
    this.nodeId = this.fromId = undefined;
    this.labels = this.targets = NONE;
  }

  /** What starts again from here: it runs the node or, with an outcome, follows the node's links. */
  addressed(message = this.message, { labels = [], error }: Partial<Outcome> = {}): RuleMessage {
    const { chain, nodeId } = this;
    const isAltered = this.isAltered(message);
    if (chain === undefined || nodeId === undefined) return { ...message, isAltered };
    const { chainId } = chain;
    const hasRun = labels.length > 0;
    return {
      ...message,
      ruleChainId: chainId,
      // The chain's own id stands for the step that comes before its first node.
      ruleNodeId: nodeId === chainId ? undefined : nodeId,
      labels: hasRun ? labels : undefined,
      failure: error?.message,
      // What a node has changed must not be given to its replacement.
      cameFrom: hasRun && differ(message, this.message) ? undefined : this.cameFrom(),
      isAltered,
    };
  }

  end(): void {
    this.delivery.finish(this);
  }

  fail(error: Error, message = this.message): void {
    if (!this.isOver && !isMoot(error, message))
      this.delivery.failures.push({ message: this.addressed(message), error });
    this.end();
  }

  private isAltered(message: RuleMessage): true | undefined {
    const { chain, nodeId, delivery } = this;
    const mayHaveActed = nodeId !== undefined && chain?.actsBeside(nodeId);
    return message.isAltered || differ(message, delivery.message) || mayHaveActed || undefined;
  }

  private cameFrom(): CameFrom | undefined {
    const { fromId, labels, targets, nodeId, message } = this;
    if (fromId === undefined) return message.ruleNodeId ? message.cameFrom : CHAIN_START;
    if (fromId === this.chain?.chainId) return CHAIN_START;
    return { ruleNodeId: fromId, labels, siblingIds: targets.filter((id) => id !== nodeId) };
  }
}

function isMoot(error: Error, { type }: RuleMessage): boolean {
  if (error instanceof UnsupportedTypeError) return error.isMoot;
  // A node's timer means nothing without the node.
  return error instanceof DeletedError && type.endsWith('_SELF_MSG');
}

function differ(a: RuleMessage, b: RuleMessage): boolean {
  return a.data !== b.data || a.type !== b.type || a.originator.id !== b.originator.id;
}
