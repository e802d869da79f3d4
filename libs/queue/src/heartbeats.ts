import { Injectable } from '@nestjs/common';
import { Discovery } from '@thornbill/discovery';
import type { Heartbeat } from '@thornbill/messages';
import type { ServiceInfo } from '@thornbill/model';
import { Jobs, receiveClock, Self, Settings, Signal, withTimeout } from '@thornbill/runtime';
import { ServiceBus } from './service-bus.js';

const PERIOD_MS = 1000;
/** Makes up for a heartbeat that was lost. */
const BEATS_PER_BROADCAST = 30;

/**
 * Keeps the receive clocks of a cluster together: each process advances its own to those that it
 * hears of. Transports also tell each tb-core once a second that devices can reach them.
 */
@Injectable()
export class Heartbeats {
  readonly heard = new Signal<Heartbeat>();
  /** Whether the receive clock is known to be past every stored write. */
  private isClockSet = false;
  private readonly clockWasSet = new Signal();
  private readonly clockSet = this.clockWasSet.until(() => this.isClockSet);
  private broadcastAdjustments = 0;
  private beatsToBroadcast = 0;

  constructor(
    private readonly bus: ServiceBus,
    private readonly discovery: Discovery,
    private readonly self: Self,
    private readonly settings: Settings,
    jobs: Jobs,
  ) {
    bus.on('heartbeat', (heartbeat) => this.hear(heartbeat));
    discovery.changed.on(() => (this.beatsToBroadcast = 0));
    jobs.add({ name: 'heartbeats', periodMs: PERIOD_MS, scope: 'process', run: () => this.beat() });
  }

  /** True for a process that has just joined a cluster: what it stamps could lose to older writes. */
  get awaitsClock(): boolean {
    return !this.isClockSet && this.settings.ZOOKEEPER_ENABLED;
  }

  /** False if there is no other process, or none whose clock is set answers in time. */
  async askForClock(timeoutMs: number): Promise<boolean> {
    if (this.isClockSet || this.others.length === 0) return this.isClockSet;
    void this.sendTo(this.others);
    return this.whenClockSet(timeoutMs).then(
      () => true,
      () => false,
    );
  }

  whenClockSet(timeoutMs: number): Promise<void> {
    return withTimeout(this.clockSet, timeoutMs, "Learning the cluster's clock");
  }

  /** For a process that has read the stored clock. */
  announceClock(): void {
    this.setClock();
    void this.sendTo(this.others);
  }

  private get others(): ServiceInfo[] {
    return this.discovery.members.filter(({ serviceId }) => serviceId !== this.self.serviceId);
  }

  private setClock(): void {
    this.isClockSet = true;
    this.clockWasSet.emit();
  }

  private hear(heartbeat: Heartbeat): void {
    receiveClock.advanceTo(heartbeat.receiveTimeUs);
    if (heartbeat.isClockSet) this.setClock();
    else if (this.isClockSet) void this.sendTo([{ serviceId: heartbeat.from }]);
    this.heard.emit(heartbeat);
  }

  private async beat(): Promise<void> {
    // Reading the clock makes it notice a step.
    receiveClock.next();
    const hasNews = this.broadcastAdjustments !== receiveClock.adjustments || !this.isClockSet;
    if (hasNews || --this.beatsToBroadcast < 0) {
      this.broadcastAdjustments = receiveClock.adjustments;
      this.beatsToBroadcast = BEATS_PER_BROADCAST;
      await this.sendTo(this.others);
    } else if (this.self.transports.length > 0) {
      await this.sendTo(this.others.filter(({ roles }) => roles.includes('tb-core')));
    }
  }

  /** Never rejects: a later heartbeat says the same. */
  private async sendTo(members: readonly Pick<ServiceInfo, 'serviceId'>[]): Promise<void> {
    const heartbeat: Heartbeat = {
      kind: 'heartbeat',
      from: this.self.serviceId,
      receiveTimeUs: receiveClock.next(),
      isClockSet: this.isClockSet,
      transports: [...this.self.transports],
    };
    await Promise.allSettled(members.map(({ serviceId }) => this.bus.send(serviceId, heartbeat)));
  }
}
