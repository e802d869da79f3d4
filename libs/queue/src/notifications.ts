import { Injectable } from '@nestjs/common';
import { Cache } from '@thornbill/cache';
import { Discovery } from '@thornbill/discovery';
import type { Notification } from '@thornbill/messages';
import type { ServiceInfo } from '@thornbill/model';
import { Lifecycle, Logger, Self, Signal, whenDone } from '@thornbill/runtime';
import { Queue, type Subscription } from './queue.js';
import { notificationsTopic } from './topics.js';

type OfKind<Kind> = Extract<Notification, { kind: Kind }>;

/** This process's inbox, and the way to every other's. */
@Injectable()
export class Notifications {
  /** Whatever we hold may be stale: we have just joined the cluster, or the database went back. */
  readonly missed = new Signal();
  private readonly received = new Signal<Notification>();

  constructor(
    private readonly queue: Queue,
    private readonly discovery: Discovery,
    private readonly self: Self,
    private readonly logger: Logger,
    cache: Cache,
    lifecycle: Lifecycle,
  ) {
    // The cache listens first, so that whoever reacts to a change reads the new state.
    this.on('entityChanged', ({ staleCacheKeys }) => cache.invalidate(staleCacheKeys));
    this.on('cachesStale', () => this.missed.emit());
    this.missed.on(() => cache.clear());

    let wasMember = false;
    discovery.changed.on(() => {
      const isMember = discovery.members.length > 0;
      if (isMember && !wasMember) this.missed.emit();
      wasMember = isMember;
    });

    let inbox: Subscription;
    lifecycle.add('services', {
      start: async () => {
        inbox = await queue.listen(notificationsTopic(self), (each) => this.received.emit(each));
      },
      stop: () => inbox.close(),
    });
  }

  on<Kind extends Notification['kind']>(
    kind: Kind,
    listener: (notification: OfKind<Kind>) => void,
  ): void {
    this.received.on((notification) => {
      try {
        if (notification.kind === kind) listener(notification as OfKind<Kind>);
      } catch (err) {
        this.logger.error({ err, kind }, 'A notification listener failed');
      }
    });
  }

  /**
   * To one service, which may be this one. Resolves once it is on its way, or with false if there is
   * no such service. Calls for a known member keep their order.
   */
  async send(serviceId: string, notification: Notification): Promise<boolean> {
    if (serviceId === this.self.serviceId) {
      this.received.emit(notification);
      return true;
    }
    const isAddressee = (member: ServiceInfo): boolean => member.serviceId === serviceId;
    const member =
      this.discovery.members.find(isAddressee) ??
      (await this.discovery.freshMembers()).find(isAddressee);
    if (member === undefined) return false;
    await whenDone((done) => this.queue.send(notificationsTopic(member), notification, done));
    return true;
  }

  /** This process hears them before the call returns. Resolves once they are on their way to all others. */
  async broadcast(notifications: readonly Notification[]): Promise<void> {
    if (notifications.length === 0) return;
    for (const notification of notifications) this.received.emit(notification);
    const members = await this.discovery.freshMembers();
    const inboxes = members
      .filter(({ serviceId }) => serviceId !== this.self.serviceId)
      .map(notificationsTopic);
    await Promise.all(
      inboxes.flatMap((inbox) =>
        notifications.map((each) => whenDone((done) => this.queue.send(inbox, each, done))),
      ),
    );
  }
}
