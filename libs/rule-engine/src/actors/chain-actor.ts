import type { Actor, ActorRef, ActorSelf, Children } from '@thornbill/actors';
import type { RuleChainDefinition, RuleNodeDefinition } from '@thornbill/entities';
import type { Uuid } from '@thornbill/model';
import { isDeepStrictEqual } from 'node:util';
import type { TenantContext } from './engine-services.js';
import { Links } from './links.js';
import {
  type Branch,
  type ChainMail,
  failIfBranch,
  type NodeMail,
  type NodeResult,
} from './mail.js';
import { NodeActor } from './node-actor.js';

interface RunningNode {
  readonly definition: RuleNodeDefinition;
  readonly actor: ActorRef<NodeMail>;
}

/** Runs a chain's nodes, and carries each result along the links. */
export class ChainActor implements Actor<ChainMail> {
  private readonly children: Children<NodeMail>;
  private nodes = new Map<Uuid, RunningNode>();
  private links = new Links([]);
  private firstNodeId: Uuid | undefined;
  /** A node and its heir overlap for a moment, so their actors need different ids. */
  private spawned = 0;

  constructor(
    private readonly self: ActorSelf<ChainMail>,
    private readonly tenant: TenantContext,
  ) {
    this.children = self.children('rule');
  }

  receive(mail: ChainMail): void {
    switch (mail.kind) {
      case 'message':
        return this.enter(mail);
      case 'result':
        return this.follow(mail);
      case 'reportStats':
        return this.children.broadcast(mail);
      case 'update':
        return this.update(mail.chain);
    }
  }

  undelivered(mail: ChainMail, cause: Error): void {
    if (mail.kind === 'result') this.fail(mail.branch, mail.nodeId, cause);
    else failIfBranch(mail, cause);
  }

  private enter(branch: Branch): void {
    const nodeId = branch.message.ruleNodeId ?? this.firstNodeId;
    if (nodeId === undefined)
      this.fail(branch, nodeId, new Error('The rule chain has no first node'));
    else this.sendTo(nodeId, branch);
  }

  private follow({ branch, nodeId, outcome }: NodeResult): void {
    const { delivery } = branch;
    const next: Branch =
      outcome.message === undefined
        ? branch
        : { kind: 'message', delivery, message: outcome.message };
    // Its links went with it, so nobody can say that nothing was meant to follow.
    if (!this.nodes.has(nodeId)) return this.fail(next, nodeId, deleted(nodeId));
    const targets = this.links.targetsOf(nodeId, outcome.labels);
    if (targets.length === 0)
      return outcome.error ? this.fail(next, nodeId, outcome.error) : delivery.endBranch();
    delivery.split(targets.length);
    for (const target of targets) this.sendTo(target, next);
  }

  private sendTo(nodeId: Uuid, branch: Branch): void {
    if (branch.delivery.isOver) return;
    const node = this.nodes.get(nodeId);
    const error = node === undefined ? deleted(nodeId) : branch.delivery.spendExecution();
    if (error === undefined) node?.actor.tell(branch);
    else this.fail(branch, nodeId, error);
  }

  private fail({ delivery, message }: Branch, ruleNodeId: Uuid | undefined, error: Error): void {
    delivery.failBranch({ ...message, ruleChainId: this.self.id, ruleNodeId }, error);
  }

  /** Only nodes that changed, or were not running, start again. Their waiting messages go to their heirs. */
  private update(chain: RuleChainDefinition): void {
    const previous = this.nodes;
    this.firstNodeId = chain.firstNodeId;
    this.links = new Links(chain.links);
    this.nodes = new Map();
    for (const definition of chain.nodes) {
      const running = previous.get(definition.id);
      if (
        running !== undefined &&
        !running.actor.isStopped &&
        behaveAlike(running.definition, definition)
      ) {
        this.nodes.set(definition.id, running);
        previous.delete(definition.id);
      } else {
        this.nodes.set(definition.id, { definition, actor: this.spawn(definition) });
      }
    }
    for (const [id, { actor }] of previous) void actor.stop(deleted(id));
  }

  private spawn(definition: RuleNodeDefinition): ActorRef<NodeMail> {
    const actor: ActorRef<NodeMail> = this.children.spawn(
      `${definition.id}#${++this.spawned}`,
      () =>
        new NodeActor(definition, this.tenant, this.self, (branch, cause) => {
          const heir = this.nodes.get(definition.id)?.actor;
          if (heir !== undefined && heir !== actor) heir.tell(branch);
          else this.fail(branch, definition.id, cause);
        }),
    );
    return actor;
  }
}

function behaveAlike(a: RuleNodeDefinition, b: RuleNodeDefinition): boolean {
  return a.type === b.type && isDeepStrictEqual(a.configuration, b.configuration);
}

function deleted(nodeId: Uuid): Error {
  return new Error(`The rule node ${nodeId} was deleted`);
}
