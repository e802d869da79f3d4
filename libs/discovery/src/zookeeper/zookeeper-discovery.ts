import { type ServiceInfo, toError } from '@thornbill/model';
import {
  type Log,
  type Logger,
  type Settings,
  Signal,
  StartupError,
  throttledWarning,
} from '@thornbill/runtime';
import type { SecureContext } from 'node:tls';
import { Discovery } from '../discovery.js';
import { tlsContextOf } from './connect-over-tls.js';
import { MemberLease } from './member-lease.js';
import { holdersOf, type Registration, Registry } from './registry.js';
import { differences, settingsOfCluster } from './shared-settings.js';

const PROBES_PER_SESSION_TIMEOUT = 5;
/** Broadcasts wait for the next probe, and must be through before the outbox repeats them. */
const MAX_PROBE_PAUSE_MS = 2000;
/** We give our partitions up a little before ZooKeeper can give them to others. */
const LEASE_SHARE = 0.9;
/** ZooKeeper expires sessions on a tick, of 2 or 3 s as usually set, so up to a tick late. */
const EXPIRY_MARGIN_MS = 4000;
const RETRY_PAUSE_MS = 250;
const REMEMBERED_SESSIONS = 16;
const HOW_TO_CHANGE = 'To change that, drain the queues and stop every service first.';

/** Membership by an ephemeral node, proven again and again: the client misses a silent partition. */
export class ZooKeeperDiscovery extends Discovery {
  /** Fires in a member that was away, and finds that the cluster now has other shared settings. */
  readonly excluded = new Signal<Error>();
  private readonly lease: MemberLease;
  private readonly warn: Log;
  private readonly tls: SecureContext | undefined;
  private readonly probed = new Signal();
  private registry: Registry | undefined;
  private readonly awaitingList: ((members: Promise<ServiceInfo[]>) => void)[] = [];
  /** The sessions in which we registered. An earlier one's node can outlive our use of it. */
  private sessionIds: string[] = [];
  private lastError: unknown;
  /** What other services do that keeps this one out. */
  private obstacle: { readonly reason: string; readonly since: number } | undefined;
  private sharesSettings = false;
  private wantsToJoin = false;
  private running: Promise<void> | undefined;
  private isLeaving = false;
  private isProbeDue = false;
  private endPause: (() => void) | undefined;

  constructor(
    private readonly self: ServiceInfo,
    private readonly settings: Settings,
    logger: Logger,
  ) {
    super();
    this.tls = tlsContextOf(settings);
    this.warn = throttledWarning(logger);
    this.lease = new MemberLease(settings.ZOOKEEPER_RECALCULATE_DELAY_MS, () => {
      logger.info({ members: this.members.map(({ serviceId }) => serviceId) }, 'Members changed');
      this.changed.emit();
    });
  }

  get members(): readonly ServiceInfo[] {
    return this.lease.members;
  }

  async freshMembers(): Promise<readonly ServiceInfo[]> {
    // Changes are also published before joining and after leaving.
    const shared = this.registry;
    const registry = shared ?? new Registry(this.settings, () => undefined, this.tls);
    try {
      return membersOf(await this.list(registry));
    } finally {
      if (shared === undefined) await registry.session.close();
    }
  }

  override nextMembers(): Promise<readonly ServiceInfo[]> {
    if (this.isLeaving || this.members.length === 0) return this.freshMembers();
    return new Promise((resolve) => this.awaitingList.push(resolve));
  }

  /** Registers nothing yet. Rejects if the running services have other shared settings. */
  connect(): Promise<void> {
    return this.startUntil(() => this.sharesSettings);
  }

  join(): Promise<void> {
    this.wantsToJoin = true;
    this.probeSoon();
    return this.startUntil(() => this.members.length > 0);
  }

  async leave(): Promise<void> {
    this.isLeaving = true;
    this.probeSoon();
    // There is no next probe. Those who wait for one get the error.
    if (this.awaitingList.length > 0) await this.freshMembers().catch(() => undefined);
    await this.endSession();
    await this.running;
    this.running = undefined;
  }

  private async startUntil(isDone: () => boolean): Promise<void> {
    const deadline = performance.now() + this.settings.THORNBILL_ZOOKEEPER_START_TIMEOUT_MS;
    this.isLeaving = false;
    this.running ??= this.stayRegistered();
    await this.probed.until(
      () => isDone() || (this.obstacle ? this.isKeptOut : performance.now() > deadline),
    );
    if (isDone()) return;
    const reason =
      this.obstacle?.reason ??
      `Cannot use ZooKeeper: ${toError(this.lastError).message}. See ZOOKEEPER_URL.`;
    await this.leave();
    throw new StartupError(reason);
  }

  /** Not at once: the obstacle may be a killed predecessor, whose node goes when its session does. */
  private get isKeptOut(): boolean {
    const waitedMs = performance.now() - (this.obstacle?.since ?? Infinity);
    return waitedMs > this.sessionTimeoutMs + EXPIRY_MARGIN_MS;
  }

  private get sessionTimeoutMs(): number {
    return this.registry?.session.timeoutMs ?? this.settings.ZOOKEEPER_SESSION_TIMEOUT_MS;
  }

  private async stayRegistered(): Promise<void> {
    const isWanted = (): boolean => !this.isLeaving;
    let answeredAt = 0;
    while (isWanted()) {
      if (this.registry === undefined) {
        this.registry = new Registry(this.settings, () => this.probeSoon(), this.tls);
        answeredAt = performance.now();
      }
      const { registry } = this;
      let pauseMs = RETRY_PAUSE_MS;
      this.isProbeDue = false;
      try {
        await this.probe(registry);
        answeredAt = performance.now();
        pauseMs = Math.min(this.sessionTimeoutMs / PROBES_PER_SESSION_TIMEOUT, MAX_PROBE_PAUSE_MS);
      } catch (err) {
        this.lastError = err;
        if (isWanted()) this.warn({ err }, 'Waiting for ZooKeeper');
        // A server that lost its data refuses the old session without ever calling it expired.
        const isLost = performance.now() - answeredAt > this.sessionTimeoutMs;
        if (registry.session.isOver || isLost) await this.endSession();
      }
      this.probed.emit();
      await this.pause(pauseMs);
    }
  }

  private async probe(registry: Registry): Promise<void> {
    const askedAt = performance.now();
    const registrations = await this.list(registry);
    const { session } = registry;
    if (session.isOver) return;
    const ours = registrations.filter(({ sessionId }) => this.sessionIds.includes(sessionId));
    const differing = differences(registry.sharedSettings, settingsOfCluster(registrations));
    this.sharesSettings = differing.length === 0;
    if (!this.sharesSettings) {
      const reason = [...differing, HOW_TO_CHANGE].join(' ');
      this.standBack(reason);
      // Or ours could become the oldest node, and put the others in the wrong.
      for (const { path } of ours) await session.remove(path);
      if (this.isKeptOut && this.sessionIds.length > 0) this.excluded.emit(new Error(reason));
      return;
    }
    if (!ours.some(({ sessionId }) => sessionId === session.id)) {
      this.obstacle = undefined;
      if (!this.wantsToJoin) return;
      this.lease.revoke();
      this.sessionIds = [session.id, ...this.sessionIds].slice(0, REMEMBERED_SESSIONS);
      await registry.register(this.self);
      this.probeSoon();
      return;
    }
    const leftover = ours.find(({ sessionId }) => sessionId !== session.id);
    if (leftover !== undefined) {
      await session.remove(leftover.path);
      this.probeSoon();
      return;
    }
    if (holdersOf(registrations).some(({ sessionId }) => sessionId === session.id)) {
      this.obstacle = undefined;
      this.lease.renew(membersOf(registrations), askedAt + session.timeoutMs * LEASE_SHARE);
    } else {
      this.standBack(
        `A running service already has the id ${this.self.serviceId}. Give each its own TB_SERVICE_ID.`,
      );
    }
  }

  private standBack(reason: string): void {
    this.obstacle = { reason, since: this.obstacle?.since ?? performance.now() };
    this.warn({ reason }, 'Waiting for another service to leave');
    this.lease.revoke();
  }

  /** Also answers the calls of `nextMembers` so far. */
  private list(registry: Registry): Promise<Registration[]> {
    const listing = registry.list();
    for (const resolve of this.awaitingList.splice(0)) resolve(listing.then(membersOf));
    return listing;
  }

  private async endSession(): Promise<void> {
    const { registry } = this;
    this.registry = undefined;
    this.lease.revoke();
    await registry?.session.close();
  }

  private probeSoon(): void {
    this.isProbeDue = true;
    this.endPause?.();
  }

  private async pause(durationMs: number): Promise<void> {
    if (this.isProbeDue || this.isLeaving) return;
    let timer: NodeJS.Timeout | undefined;
    await new Promise<void>((resolve) => {
      this.endPause = resolve;
      timer = setTimeout(resolve, durationMs);
    });
    clearTimeout(timer);
  }
}

function membersOf(registrations: readonly Registration[]): ServiceInfo[] {
  return holdersOf(registrations).map(({ info }) => info);
}
