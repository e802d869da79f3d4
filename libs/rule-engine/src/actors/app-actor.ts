import type { Actor, ActorRef, ActorSelf, Children } from '@thornbill/actors';
import type { Uuid } from '@thornbill/model';
import type { EngineServices } from './engine-services.js';
import { type AppMail, failIfBranch, type TenantMail } from './mail.js';
import { TenantActor } from './tenant-actor.js';

/** The root of the rule engine: an actor per tenant. */
export class AppActor implements Actor<AppMail> {
  readonly undelivered = failIfBranch;
  private readonly tenants: Children<TenantMail>;

  constructor(
    private readonly self: ActorSelf<AppMail>,
    private readonly services: EngineServices,
  ) {
    this.tenants = self.children('tenant');
  }

  async start(): Promise<void> {
    void this.startTenants(await this.services.tenantIds());
  }

  receive(mail: AppMail): void | Promise<void> {
    switch (mail.kind) {
      case 'message':
        return this.tenant(mail.message.tenantId).tell(mail);
      case 'reportStats':
        return this.tenants.broadcast(mail);
      case 'reload':
        if (mail.tenantId !== undefined) return this.tenant(mail.tenantId).tellFirst(mail);
        this.tenants.broadcast(mail);
        return this.start();
    }
  }

  /** One after another, so that a tenant with traffic does not queue behind thousands without. */
  private async startTenants(tenantIds: readonly Uuid[]): Promise<void> {
    for (const tenantId of tenantIds) {
      if (!this.self.isStopped) await this.tenant(tenantId).whenStarted();
    }
  }

  private tenant(tenantId: Uuid): ActorRef<TenantMail> {
    return (
      this.tenants.get(tenantId) ??
      this.tenants.spawn(tenantId, (self) => new TenantActor(self, this.services))
    );
  }
}
