import { Injectable } from '@nestjs/common';
import { Cache } from '@thornbill/cache';
import { Discovery } from '@thornbill/discovery';
import type { ServiceEvent } from '@thornbill/messages';
import type { ServiceInfo } from '@thornbill/model';
import { type Done, Lifecycle, Logger, Self, Signal, whenDone } from '@thornbill/runtime';
import { Queue, type Consumer } from './queue.js';
import { serviceEventsTopic } from './topics.js';

type OfKind<Kind> = Extract<ServiceEvent, { kind: Kind }>;

/** This process's inbox, and the way to every other's. */
@Injectable()
export class ServiceBus {
  /** Whatever we hold may be stale: we have just joined the cluster, or the database went back. */
  readonly missed = new Signal();
  private readonly received = new Signal<ServiceEvent>();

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

    let inbox: Consumer;
    lifecycle.add('services', {
      start: async () => {
        inbox = await queue.listen(serviceEventsTopic(self), (each) => this.received.emit(each));
      },
      stop: () => inbox.close(),
    });
  }

  on<Kind extends ServiceEvent['kind']>(kind: Kind, listener: (event: OfKind<Kind>) => void): void {
    this.received.on((event) => {
      try {
        if (event.kind === kind) listener(event as OfKind<Kind>);
      } catch (err) {
        this.logger.error({ err, kind }, 'A service event listener failed');
      }
    });
  }

  /**
   * To one service, which may be this one. Resolves once it is on its way, or with false if there is
   * no such service. Calls for a known member keep their order.
   */
  async send(serviceId: string, event: ServiceEvent): Promise<boolean> {
    if (serviceId === this.self.serviceId) {
      this.received.emit(event);
      return true;
    }
    const isRecipient = (member: ServiceInfo): boolean => member.serviceId === serviceId;
    const member =
      this.discovery.members.find(isRecipient) ??
      (await this.discovery.freshMembers()).find(isRecipient);
    if (member === undefined) return false;
    await this.sendTo(member, event);
    return true;
  }

  /**
   * This process hears them before the call returns. Resolves once they are on their way to the
   * members that it knows of. One that has only just joined gets them after the next membership
   * check, and `reachedAll` is called then.
   */
  async broadcast(
    events: readonly ServiceEvent[],
    reachedAll: Done = () => undefined,
  ): Promise<void> {
    if (events.length === 0) {
      reachedAll();
      return;
    }
    for (const event of events) this.received.emit(event);
    const told = new Set([this.self.serviceId]);
    const tell = async (members: readonly ServiceInfo[]): Promise<void> => {
      const others = members.filter(({ serviceId }) => !told.has(serviceId));
      for (const { serviceId } of others) told.add(serviceId);
      await Promise.all(
        others.flatMap((member) => events.map((event) => this.sendTo(member, event))),
      );
    };
    const { members } = this.discovery;
    if (members.length === 0) {
      await tell(await this.discovery.freshMembers());
      reachedAll();
      return;
    }
    await tell(members);
    this.discovery
      .nextMembers()
      .then(tell)
      .then(() => reachedAll(), reachedAll);
  }

  private sendTo(member: ServiceInfo, event: ServiceEvent): Promise<void> {
    return whenDone((done) => this.queue.send(serviceEventsTopic(member), event, done));
  }
}
