import type { Caller, RuleMessage, Uuid } from '@thornbill/model';
import { routeFor } from '@thornbill/model';
import type { Delivery } from '../delivery.js';
import { failure, type Detour, type Outcome } from '../nodes/outcome.js';
import type { TenantContext } from './engine-services.js';
import { Links } from './links.js';
import type { Branch } from './mail.js';
import type { RunningNode } from './node-actor.js';

/** Where each message of one chain goes next: to a node, another chain, a queue, or nowhere. */
export class Router {
  nodes = new Map<Uuid, RunningNode>();
  links = new Links([]);
  firstNodeId: Uuid | undefined;

  constructor(
    private readonly chainId: Uuid,
    private readonly tenant: TenantContext,
  ) {}

  enter(branch: Branch): void {
    const { ruleNodeId = this.firstNodeId, labels, failure: cause } = branch.message;
    if (ruleNodeId === undefined)
      this.fail(branch, undefined, new Error('The rule chain has no first node'));
    else if (labels === undefined) this.sendTo(ruleNodeId, branch);
    else
      this.follow(branch, ruleNodeId, {
        labels,
        error: cause === undefined ? undefined : new Error(cause),
      });
  }

  follow(branch: Branch, nodeId: Uuid, outcome: Outcome): void {
    const { delivery } = branch;
    const { message = branch.message, labels, error, via, also } = outcome;
    if (also !== undefined) delivery.split(also.length + 1);
    // Its links went with it, so nobody can say that nothing was meant to follow.
    if (!this.nodes.has(nodeId)) this.fail(branch, nodeId, nodeDeleted(nodeId));
    else if (via !== undefined) this.detour(branch, nodeId, outcome, via);
    else {
      const targets = this.links.targetsOf(nodeId, labels);
      if (targets.length === 0) {
        if (error) this.fail({ ...branch, message }, nodeId, error);
        else delivery.endBranch();
      } else if (
        message.originator.id !== branch.message.originator.id &&
        !this.isHere(delivery, message.originator.id)
      ) {
        this.detour(branch, nodeId, outcome, { kind: 'queue' });
      } else {
        delivery.split(targets.length);
        const next: Branch = { kind: 'message', delivery, message, label: labels[0] };
        for (const target of targets) this.sendTo(target, next);
      }
    }
    for (const other of also ?? []) this.follow(branch, nodeId, other);
  }

  /** The message is addressed to the node, so that a retry or a replay starts there. */
  fail({ delivery, message }: Branch, nodeId: Uuid | undefined, error: Error): void {
    delivery.failBranch(this.addressed(message, nodeId), error);
  }

  /** With labels, the message goes on from the node's links. Without, it runs the node. */
  addressed(
    message: RuleMessage,
    ruleNodeId: Uuid | undefined,
    { labels = [], error }: Partial<Outcome> = {},
  ): RuleMessage {
    return {
      ...message,
      ruleChainId: this.chainId,
      ruleNodeId,
      labels: labels.length > 0 ? labels : undefined,
      failure: error?.message,
    };
  }

  private sendTo(nodeId: Uuid, branch: Branch): void {
    const { delivery } = branch;
    if (delivery.isOver) return;
    const node = this.nodes.get(nodeId);
    const limit = this.tenant.options.maxNodeExecutions;
    if (node === undefined) {
      this.fail(branch, nodeId, nodeDeleted(nodeId));
    } else if (++delivery.executions > limit) {
      this.fail(
        branch,
        nodeId,
        new Error(`Message is processed by more than ${limit} rule nodes!`),
      );
    } else if (node.definition.singletonMode && !this.isHere(delivery, nodeId)) {
      this.requeue(branch, nodeId, this.addressed(branch.message, nodeId), undefined, nodeId);
    } else {
      node.actor.tell(branch);
    }
  }

  private detour(branch: Branch, nodeId: Uuid, outcome: Outcome, via: Detour): void {
    const { delivery } = branch;
    const { message = branch.message, labels } = outcome;
    const { callers = [] } = message;
    const jump = (address: Partial<Caller>, fields: Partial<RuleMessage>): void => {
      const next = {
        ...message,
        ruleNodeId: undefined,
        labels: undefined,
        failure: undefined,
        ...address,
        ...fields,
      };
      this.tenant.self.tell({ kind: 'message', delivery, message: next });
    };
    switch (via.kind) {
      case 'queue':
        return this.requeue(
          branch,
          nodeId,
          this.addressed(message, nodeId, outcome),
          via.queueName,
          message.originator.id,
        );
      case 'hold':
        // A node's reminders to itself are no loop.
        return delivery.deferBranch({
          message: {
            ...this.addressed(message, nodeId, outcome),
            executions: labels.length > 0 ? delivery.executions : 0,
          },
          dueAt: Math.ceil(via.dueAt),
        });
      case 'call':
        if (
          via.ruleChainId === this.chainId ||
          callers.some(({ ruleNodeId }) => ruleNodeId === nodeId)
        ) {
          return this.follow(
            branch,
            nodeId,
            failure(new Error('The rule chains call each other in a loop')),
          );
        }
        return jump(
          { ruleChainId: via.ruleChainId },
          { callers: [...callers, { ruleChainId: this.chainId, ruleNodeId: nodeId }] },
        );
      case 'return': {
        const caller = callers.at(-1);
        if (caller === undefined) return delivery.endBranch();
        return jump(
          { ruleChainId: caller.ruleChainId, ruleNodeId: caller.ruleNodeId },
          { labels, callers: callers.slice(0, -1) },
        );
      }
    }
  }

  private requeue(
    branch: Branch,
    nodeId: Uuid,
    message: RuleMessage,
    queueName: string | null | undefined,
    entityId: Uuid,
  ): void {
    const { delivery } = branch;
    if (delivery.isOver) return;
    const route = routeFor(this.tenant.options.queues, queueName ?? delivery.origin.queueName);
    this.tenant.services.requeue.send(
      route,
      entityId,
      { ...message, executions: delivery.executions },
      (error) => {
        if (error) this.fail(branch, nodeId, error);
        else delivery.endBranch();
      },
    );
  }

  /** An entity's state and order belong to its partition, so its messages run only from there. */
  private isHere({ origin }: Delivery, entityId: Uuid): boolean {
    const route = routeFor(this.tenant.options.queues, origin.queueName);
    return this.tenant.services.requeue.partitionName(route, entityId) === origin.fence.name;
  }
}

export function nodeDeleted(nodeId: Uuid): Error {
  return new Error(`The rule node ${nodeId} was deleted`);
}
