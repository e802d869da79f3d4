import {
  type Caller,
  deriveId,
  POST_ATTRIBUTES,
  POST_TELEMETRY,
  routeFor,
  type RuleMessage,
  type Uuid,
} from '@thornbill/model';
import { type Branch, type ChainView, DeletedError, type Delivery } from '../delivery.js';
import { failure, type Detour, type Outcome } from '../nodes/outcome.js';
import type { TenantContext } from './engine-services.js';
import { Links } from './links.js';
import type { RunningNode } from './node-actor.js';

/** Where each message of one chain goes next: to a node, another chain, a queue, or nowhere. */
export class Router implements ChainView {
  /** Under the chain's own id, the model filter that it gets if it has none. */
  nodes = new Map<Uuid, RunningNode>();
  links = new Links({ links: [], nodes: [] });
  firstNodeId: Uuid | undefined;
  /** Of the nodes that count or call. */
  actingIds: readonly Uuid[] = [];

  constructor(
    readonly chainId: Uuid,
    private readonly tenant: TenantContext,
  ) {}

  actsBeside(nodeId: Uuid): boolean {
    return this.links.leavesOut(nodeId, this.actingIds);
  }

  enter(branch: Branch): void {
    const { message } = branch;
    const { ruleNodeId = this.startFor(message), labels, failure: cause } = message;
    if (ruleNodeId === undefined) return branch.fail(new Error('The rule chain has no first node'));
    if (labels === undefined) return this.sendTo(ruleNodeId, branch);
    branch.enter(this, ruleNodeId);
    this.follow(branch, { labels, error: cause === undefined ? undefined : new Error(cause) });
  }

  /** The branch's node has run. */
  follow(branch: Branch, outcome: Outcome): void {
    const nodeId = branch.nodeId as Uuid;
    if (branch.isOver) return;
    // Its links went with it, so nobody can say that nothing was meant to follow.
    if (!this.nodes.has(nodeId)) return branch.fail(nodeDeleted(nodeId));
    branch.waitsFor = 'writes';
    branch.isParked = false;
    const others = outcome.also?.map((other) => [branch.fork(), other] as const);
    if (outcome.via !== undefined) this.detour(branch, nodeId, outcome, outcome.via);
    else this.followLinks(branch, nodeId, outcome);
    if (others) for (const [twin, other] of others) this.follow(twin, other);
  }

  private startFor({ type, callers }: RuleMessage): Uuid | undefined {
    const isUpload = (type === POST_TELEMETRY || type === POST_ATTRIBUTES) && !callers?.length;
    return isUpload && this.nodes.has(this.chainId) ? this.chainId : this.firstNodeId;
  }

  private followLinks(branch: Branch, nodeId: Uuid, outcome: Outcome): void {
    const { message = branch.message, labels, error } = outcome;
    const targets = this.links.targetsOf(nodeId, labels);
    if (targets.length === 0) return error ? branch.fail(error, message) : branch.end();
    const { id } = message.originator;
    if (id !== branch.message.originator.id && !this.isHere(branch.delivery, id))
      return this.detour(branch, nodeId, outcome, { kind: 'queue' });

    branch.message = message;
    branch.fromId = nodeId;
    branch.labels = labels;
    branch.targets = targets;
    if (targets.length === 1) return this.sendTo(targets[0] as Uuid, branch);
    const branches = targets.map((_, index) => (index === 0 ? branch : branch.fork()));
    const canMeet = this.links.canMeet(targets);
    for (const [index, target] of targets.entries()) {
      const each = branches[index] as Branch;
      // Two labels may lead to one node, so its id alone would not tell their copies apart.
      const twins = index - targets.indexOf(target);
      if (canMeet)
        each.message = { ...message, branch: deriveId(message.branch ?? '', target, twins) };
      this.sendTo(target, each);
    }
  }

  private sendTo(nodeId: Uuid, branch: Branch): void {
    const { delivery } = branch;
    if (branch.isOver) return;
    branch.enter(this, nodeId);
    const node = this.nodes.get(nodeId);
    if (node === undefined) return branch.fail(nodeDeleted(nodeId));
    const lane = branch.isParked ? undefined : delivery.host.laneBefore(nodeId, branch.message);
    if (lane !== undefined) {
      const message = { ...branch.addressed(), executions: delivery.executions };
      return delivery.defer(branch, { message, lane });
    }
    const limit = this.tenant.options.maxNodeExecutions;
    if (nodeId !== this.chainId && ++delivery.executions > limit)
      branch.fail(new Error(`Message is processed by more than ${limit} rule nodes!`));
    else if (node.definition.singletonMode && !this.isHere(delivery, nodeId))
      this.requeue(branch, branch.addressed(), undefined, nodeId);
    else node.actor.tell(branch);
  }

  private detour(branch: Branch, nodeId: Uuid, outcome: Outcome, via: Detour): void {
    const { delivery } = branch;
    const { message = branch.message, labels } = outcome;
    const { callers = [] } = message;
    const jump = (address: Partial<Caller>, fields: Partial<RuleMessage>): void => {
      const nowhere = { ruleNodeId: undefined, labels: undefined, cameFrom: undefined };
      branch.jump({ ...message, ...nowhere, failure: undefined, ...address, ...fields });
      this.tenant.self.tell(branch);
    };
    switch (via.kind) {
      case 'queue':
        return this.requeue(
          branch,
          branch.addressed(message, outcome),
          via.queueName,
          message.originator.id,
        );
      case 'hold':
        return delivery.defer(branch, {
          message: { ...branch.addressed(message, outcome), executions: delivery.executions },
          dueAt: via.dueAt,
        });
      case 'call':
        if (
          via.ruleChainId === this.chainId ||
          callers.some(({ ruleNodeId }) => ruleNodeId === nodeId)
        ) {
          return this.follow(
            branch,
            failure(new Error('The rule chains call each other in a loop')),
          );
        }
        return jump(
          { ruleChainId: via.ruleChainId },
          { callers: [...callers, { ruleChainId: this.chainId, ruleNodeId: nodeId }] },
        );
      case 'return': {
        const caller = callers.at(-1);
        if (caller === undefined) return branch.end();
        return jump(
          { ruleChainId: caller.ruleChainId, ruleNodeId: caller.ruleNodeId },
          { labels, callers: callers.slice(0, -1) },
        );
      }
    }
  }

  private requeue(
    branch: Branch,
    message: RuleMessage,
    queueName: string | null | undefined,
    entityId: Uuid,
  ): void {
    const { host, executions } = branch.delivery;
    const route = routeFor(this.tenant.options.queues, queueName ?? host.origin.queueName);
    branch.waitsFor = 'writes';
    this.tenant.services.requeue.send(route, entityId, { ...message, executions }, (error) => {
      if (error) branch.fail(error);
      else branch.end();
    });
  }

  /** An entity's order belongs to its partition, so its messages run only from there. */
  private isHere({ host: { origin } }: Delivery, entityId: Uuid): boolean {
    const route = routeFor(this.tenant.options.queues, origin.queueName);
    return this.tenant.services.requeue.partitionName(route, entityId) === origin.fence.name;
  }
}

export function nodeDeleted(nodeId: Uuid): Error {
  return new DeletedError(`The rule node ${nodeId} was deleted`);
}
