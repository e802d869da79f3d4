import type { Actor, ActorSelf, Children } from '@thornbill/actors';
import type { Uuid } from '@thornbill/model';
import { DeviceActor } from './device-actor.js';
import type { DeviceMail, DeviceServices, Review, TaskMail, TreeMail } from './mail.js';

/** Makes a device's actor on first use, and stops it when it is idle or its partition has moved. */
export class TenantActor implements Actor<TreeMail> {
  private readonly children: Children<DeviceMail>;
  private readonly devices = new Map<Uuid, DeviceActor>();

  constructor(
    private readonly self: ActorSelf<TreeMail>,
    private readonly services: DeviceServices,
  ) {
    this.children = self.children('device');
  }

  receive(mail: TreeMail): void | Promise<void> {
    switch (mail.kind) {
      case 'task':
        return this.route(mail);
      case 'review':
        return this.review(mail);
      case 'release':
        return this.stopWhere(({ address }) => address.partition === mail.partition);
    }
  }

  private route(mail: TaskMail): void {
    const { tenantId, deviceId, partition, task } = mail;
    if (!partition.isOpen) return;
    if (this.children.get(deviceId) === undefined) {
      if (task?.kind === 'purgeEntity') return mail.settle();
      this.children.spawn(deviceId, (self) => {
        const actor = new DeviceActor(self, { tenantId, deviceId, partition }, this.services);
        this.devices.set(deviceId, actor);
        return actor;
      });
    }
    this.devices.get(deviceId)?.expect(mail);
  }

  private review(mail: Review): Promise<void> {
    const stopped = this.stopWhere((actor) => actor.isIdle);
    this.children.broadcast(mail);
    const counts = { tenantId: this.self.id, actors: this.devices.size, sessions: 0, calls: 0 };
    for (const { sessions, calls } of this.devices.values()) {
      counts.sessions += sessions.all.length;
      counts.calls += calls?.size ?? 0;
    }
    this.services.stats.tell(counts);
    return stopped;
  }

  private async stopWhere(isOver: (actor: DeviceActor) => boolean): Promise<void> {
    const over = [...this.devices.values()].filter(isOver);
    for (const { address } of over) this.devices.delete(address.deviceId);
    await Promise.all(over.map(({ self }) => self.stop()));
  }
}
