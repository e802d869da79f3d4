import type { Actor, ActorSelf, Children } from '@thornbill/actors';
import type { Uuid } from '@thornbill/model';
import { TimerWheel } from '@thornbill/runtime';
import { DeviceActor } from './device-actor.js';
import type { DeviceMail, DeviceServices, Review, TaskMail, TreeMail } from './mail.js';

/** Makes a device's actor on first use, and stops it when it is idle or its partition has moved. */
export class TenantActor implements Actor<TreeMail> {
  private readonly children: Children<DeviceMail>;
  private readonly devices = new Map<Uuid, DeviceActor>();
  /** Those that the next review looks at. The others only hold sessions, and rest until a lease ends. */
  private readonly awake = new Set<DeviceActor>();
  private readonly leases = new TimerWheel<DeviceActor>((actor) => this.wake(actor));
  private restingSessions = 0;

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
        return this.stopAll(
          [...this.devices.values()].filter(({ address }) => address.partition === mail.partition),
        );
    }
  }

  private route(mail: TaskMail): void {
    const { tenantId, deviceId, partition, task } = mail;
    if (!partition.isOpen) return;
    if (this.children.get(deviceId) === undefined) {
      if (task?.kind === 'purgeEntity') return mail.settle();
      // One that could not start has stopped by itself.
      this.forget(this.devices.get(deviceId));
      this.children.spawn(deviceId, (self) => {
        const actor = new DeviceActor(self, { tenantId, deviceId, partition }, this.services);
        this.devices.set(deviceId, actor);
        return actor;
      });
    }
    const actor = this.devices.get(deviceId) as DeviceActor;
    this.wake(actor);
    actor.expect(mail);
  }

  private review(mail: Review): Promise<void> {
    if (mail.goneServices.length > 0) for (const actor of this.devices.values()) this.wake(actor);
    const stopped = this.stopAll([...this.awake].filter(({ isIdle }) => isIdle));
    const now = Date.now();
    const counts = { tenantId: this.self.id, actors: this.devices.size, sessions: 0, calls: 0 };
    for (const actor of this.awake) {
      const restMs = mail.goneServices.length > 0 ? 0 : actor.restsUntil - now;
      if (restMs > 0) {
        this.rest(actor, restMs);
        continue;
      }
      actor.self.tellFirst(mail);
      counts.sessions += actor.sessions.all.length;
      counts.calls += actor.calls?.size ?? 0;
    }
    this.services.stats.tell({ ...counts, sessions: counts.sessions + this.restingSessions });
    return stopped;
  }

  private rest(actor: DeviceActor, forMs: number): void {
    this.awake.delete(actor);
    this.restingSessions += actor.sessions.all.length;
    actor.slot = this.leases.add(actor, forMs);
  }

  private wake(actor: DeviceActor): void {
    if (actor.slot !== undefined) this.restingSessions -= actor.sessions.all.length;
    actor.slot?.delete(actor);
    actor.slot = undefined;
    this.awake.add(actor);
  }

  private forget(actor: DeviceActor | undefined): void {
    if (actor === undefined) return;
    this.wake(actor);
    this.awake.delete(actor);
    this.devices.delete(actor.address.deviceId);
  }

  private async stopAll(actors: readonly DeviceActor[]): Promise<void> {
    for (const actor of actors) this.forget(actor);
    await Promise.all(actors.map(({ self }) => self.stop()));
  }
}
