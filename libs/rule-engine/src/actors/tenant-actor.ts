import type { Actor, ActorSelf, Children } from '@thornbill/actors';
import { QuotaSpentError, type Uuid } from '@thornbill/model';
import { ChainActor } from './chain-actor.js';
import type { EngineServices, TenantContext } from './engine-services.js';
import { type Branch, DeletedError } from '../delivery.js';
import { type ChainMail, failIfBranch, type TenantMail } from './mail.js';
import { withModelFilters } from './thing-model-entry.js';

/** Keeps a tenant's chains running as they are stored, and picks the chain for each message. */
export class TenantActor implements Actor<TenantMail>, TenantContext {
  readonly tenantId: Uuid;
  options: TenantContext['options'] = {
    castNumericStrings: false,
    defaultTtlSeconds: 0,
    disabledFeatures: [],
    queues: [],
    maxNodeExecutions: 0,
  };
  private readonly chains: Children<ChainMail>;
  private rootChainId: Uuid | undefined;
  /** Chains that messages have asked for, and a fresh load did not find. */
  private readonly missingChainIds = new Set<Uuid>();
  private isDeleted = false;

  constructor(
    readonly self: ActorSelf<TenantMail>,
    readonly services: EngineServices,
  ) {
    this.tenantId = self.id;
    this.chains = self.children('rule');
  }

  start(): Promise<void> {
    return this.load();
  }

  receive(mail: TenantMail): void | Promise<void> {
    switch (mail.kind) {
      case 'message':
        return this.route(mail);
      case 'reportStats':
        return this.chains.broadcast(mail);
      case 'reload':
        this.missingChainIds.clear();
        return this.load();
    }
  }

  undelivered(mail: TenantMail, cause: Error): void {
    // A deleted tenant's data is meant to go, and nobody could read its dead letters.
    if (this.isDeleted && mail.kind === 'message') mail.end();
    else failIfBranch(mail, cause);
  }

  private route(branch: Branch): void | Promise<void> {
    if (this.options.disabledFeatures.includes('ruleEngine'))
      return this.undelivered(branch, new QuotaSpentError('ruleEngine'));
    const chainId = branch.message.ruleChainId ?? this.rootChainId;
    if (chainId === undefined)
      return this.undelivered(branch, new Error('The tenant has no root rule chain'));
    const chain = this.chains.get(chainId);
    if (chain !== undefined) return chain.tell(branch);
    if (this.missingChainIds.has(chainId) || this.isDeleted)
      return this.undelivered(branch, deleted(chainId));
    // A message for a new chain can overtake the news of that chain.
    this.missingChainIds.add(chainId);
    return this.load().then(() => this.route(branch));
  }

  private async load(): Promise<void> {
    const tenant = await this.services.loadTenant(this.tenantId);
    if (tenant === null) {
      this.isDeleted = true;
      void this.self.stop(new Error('The tenant was deleted'));
      return;
    }
    const { chains, ...options } = tenant;
    this.options = options;
    this.rootChainId = chains.find(({ root }) => root)?.id;
    const ids = new Set(chains.map(({ id }) => id));
    for (const running of this.chains.all())
      if (!ids.has(running.id)) void running.stop(deleted(running.id));
    for (const chain of withModelFilters(chains)) {
      const actor =
        this.chains.get(chain.id) ??
        this.chains.spawn(chain.id, (self) => new ChainActor(self, this));
      actor.tellFirst({ kind: 'update', chain });
    }
  }
}

function deleted(chainId: Uuid): Error {
  return new DeletedError(`The rule chain ${chainId} was deleted`);
}
