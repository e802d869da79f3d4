import type { Actor, ActorRef } from '@thornbill/actors';
import { type RuleNodeDefinition, tenantScope } from '@thornbill/entities';
import { toError } from '@thornbill/model';
import { NodeDefinitionError } from '../nodes/node-catalogue.js';
import { failure, type Outcome } from '../nodes/outcome.js';
import type { NodeBehaviour } from '../nodes/rule-node.js';
import type { TenantContext } from './engine-services.js';
import type { Branch, ChainMail, NodeMail } from './mail.js';

/** Runs one node, and tells its chain each outcome. */
export class NodeActor implements Actor<NodeMail> {
  /** No mail comes before `start` has set it. */
  private behaviour!: NodeBehaviour;
  private processed = 0;
  private failed = 0;

  constructor(
    private readonly definition: RuleNodeDefinition,
    private readonly tenant: TenantContext,
    private readonly chain: ActorRef<ChainMail>,
    private readonly handBack: (branch: Branch, cause: Error) => void,
  ) {}

  async start(): Promise<void> {
    const { tenant, definition } = this;
    this.behaviour = tenant.services.catalogue.create(definition, {
      nodeId: definition.id,
      tenantId: tenant.tenantId,
      scope: tenantScope(tenant.tenantId),
      use: tenant.services.use,
      get tenant() {
        return tenant.options;
      },
    });
    await this.behaviour.start?.();
  }

  onStartFailure(error: Error): 'retry' | 'stop' {
    return error instanceof NodeDefinitionError ? 'stop' : 'retry';
  }

  receive(mail: NodeMail): void {
    if (mail.kind === 'reportStats') this.reportStats();
    else if (!mail.delivery.isOver) this.run(mail);
  }

  undelivered(mail: NodeMail, cause: Error): void {
    if (mail.kind === 'message') this.handBack(mail, cause);
  }

  async stop(): Promise<void> {
    this.reportStats();
    await this.behaviour.stop?.();
  }

  private run(branch: Branch): void {
    this.tenant.services.usage.of(this.tenant.tenantId).ruleEngineExecutionCount++;
    try {
      const outcome = this.behaviour.onMessage(branch.message);
      if (!(outcome instanceof Promise)) return this.finish(branch, outcome);
      outcome.then(
        (settled) => this.finish(branch, settled),
        (error: unknown) => this.finish(branch, failure(toError(error))),
      );
    } catch (error) {
      this.finish(branch, failure(toError(error)));
    }
  }

  private finish(branch: Branch, outcome: Outcome): void {
    this.processed++;
    if (outcome.error !== undefined) this.failed++;
    this.chain.tell({ kind: 'result', branch, nodeId: this.definition.id, outcome });
  }

  private reportStats(): void {
    const { processed, failed, definition, tenant } = this;
    if (processed === 0) return;
    tenant.services.stats.tell({
      tenantId: tenant.tenantId,
      nodeId: definition.id,
      nodeType: definition.type,
      processed,
      failed,
    });
    this.processed = this.failed = 0;
  }
}
