import type { Actor, ActorSelf, Children } from '@thornbill/actors';
import type { Uuid } from '@thornbill/model';
import type { DeviceServices, TreeMail } from './mail.js';
import { TenantActor } from './tenant-actor.js';

/** The root of tb-core: an actor for each tenant that has sent a device anything. */
export class AppActor implements Actor<TreeMail> {
  private readonly tenants: Children<TreeMail>;

  constructor(
    self: ActorSelf<TreeMail>,
    private readonly services: DeviceServices,
  ) {
    this.tenants = self.children('tenant');
  }

  receive(mail: TreeMail): void {
    // Not with priority: a partition's release must follow its last task.
    if (mail.kind !== 'task') for (const tenant of this.tenants.all()) tenant.tell(mail);
    else this.tenant(mail.tenantId).tell(mail);
  }

  private tenant(id: Uuid): ReturnType<Children<TreeMail>['spawn']> {
    return (
      this.tenants.get(id) ?? this.tenants.spawn(id, (self) => new TenantActor(self, this.services))
    );
  }
}
