import { Injectable } from '@nestjs/common';
import { type EntityChanged, SESSION_RENEWAL_MS } from '@thornbill/messages';
import type { Protocol, Uuid } from '@thornbill/model';
import { ServiceBus } from '@thornbill/queue';
import { type Done, Metrics, Self, TimerWheel } from '@thornbill/runtime';
import { setTimeout as sleep } from 'node:timers/promises';
import { Admission } from '../admission.js';
import { Authenticator, type Credentials } from '../authenticator.js';
import { CoreLink } from '../core-link.js';
import type { Device } from '../device.js';
import { Refusal } from '../refusals.js';
import { TrafficLimits } from '../traffic-limits.js';
import { ANYTHING, RecentChanges } from './recent-changes.js';
import { type Access, DeviceSession, type SessionOwner, type PushKind } from './session.js';

const RETRY_PAUSE_MS = 1000;
/** A paused device may give up and connect again, each time leaving a connection with unread data. */
const MAX_SESSIONS_WHILE_BUSY = 10;
const MAX_SESSIONS_PER_DEVICE = 1000;
/** A process with more sessions than this allows for renews each less often. */
const RENEWALS_PER_SECOND = 500;

/** The sessions of this process, kept in step with their devices, and their actors with them. */
@Injectable()
export class Sessions {
  private readonly byDevice = new Map<Uuid, DeviceSession[]>();
  private readonly byId = new Map<Uuid, DeviceSession>();
  private readonly counts = new Map<Protocol, number>();
  private readonly changes = new RecentChanges();
  private readonly renewals = new TimerWheel<DeviceSession>((session) =>
    this.report(session, true),
  );

  constructor(
    private readonly authenticator: Authenticator,
    private readonly admission: Admission,
    private readonly limits: TrafficLimits,
    private readonly core: CoreLink,
    private readonly self: Self,
    bus: ServiceBus,
    metrics: Metrics,
  ) {
    bus.on('entityChanged', (change) => this.follow(change));
    bus.on('sessionsWanted', ({ topics }) =>
      this.repeat(({ device }) => topics.includes(device.coreTopic.name)),
    );
    bus.missed.on(() => {
      this.changes.add(ANYTHING);
      this.repeat(() => true);
      // Not marked stale: most likely nothing changed, and tb-core may be away for long.
      for (const session of this.all()) void this.refresh(session);
    });
    metrics.gauge('transport_connections', 'Devices connected.', ['protocol'], () =>
      Array.from(this.counts, ([protocol, count]) => [{ protocol }, count] as const),
    );
  }

  accessBy(
    protocol: Protocol,
    credentials: Credentials,
    address: string | undefined,
    isConnection: boolean,
  ): Access {
    const { authenticator } = this;
    return {
      protocol,
      isConnection,
      find: (known) =>
        known
          ? authenticator.check(protocol, credentials)
          : authenticator.authenticate(protocol, credentials, address),
    };
  }

  /** Calls either `opened` or the owner's `close`. */
  open(access: Access, owner: SessionOwner, opened: (session: DeviceSession) => void): void {
    void this.resolve(access, undefined, (found) => {
      const device = found instanceof Refusal ? found : (this.refusalFor(found) ?? found);
      if (device instanceof Refusal) {
        owner.close(device);
        return;
      }
      const session = new DeviceSession(device, access, owner);
      this.byDevice.set(device.id, this.ofDevice(device.id).concat(session));
      this.byId.set(session.id, session);
      this.count(access, 1);
      this.core.noteActivity(device);
      opened(session);
      if (access.isConnection && !session.isReported) this.report(session, false);
    });
  }

  /** `done` is called once whatever is pushed from then on will reach the session. */
  subscribe(session: DeviceSession, wanted: Partial<Record<PushKind, boolean>>, done?: Done): void {
    session.wantsAttributes = wanted.attributes ?? session.wantsAttributes;
    session.wantsRpc = wanted.rpc ?? session.wantsRpc;
    this.report(session, false, done);
  }

  close(session: DeviceSession): void {
    if (!session.isOpen) return;
    session.isOpen = false;
    const { device, access, id: sessionId } = session;
    const others = this.ofDevice(device.id).filter((each) => each !== session);
    if (others.length === 0) this.byDevice.delete(device.id);
    else this.byDevice.set(device.id, others);
    this.byId.delete(sessionId);
    session.renewal?.delete(session);
    this.count(access, -1);
    for (const timer of session.calls?.values() ?? []) clearTimeout(timer);
    const { isConnection } = access;
    if (session.isReported)
      this.core.send(device, { kind: 'sessionClosed', sessionId, at: Date.now(), isConnection });
  }

  end(session: DeviceSession, refusal: Refusal): void {
    this.close(session);
    session.owner.close(refusal);
  }

  find(id: string): DeviceSession | undefined {
    return this.byId.get(id);
  }

  private ofDevice(id: Uuid): readonly DeviceSession[] {
    return this.byDevice.get(id) ?? [];
  }

  private report(session: DeviceSession, isRepeat: boolean, done?: Done): void {
    if (!session.isOpen) {
      done?.();
      return;
    }
    const renewalMs = Math.max(SESSION_RENEWAL_MS, (1000 * this.byId.size) / RENEWALS_PER_SECOND);
    session.renewal?.delete(session);
    // At a random time, or sessions that opened together would all be renewed together.
    session.renewal = this.renewals.add(session, renewalMs * (1 - Math.random() / 2));
    const { id: sessionId, openedAt, wantsAttributes, wantsRpc, nextRpcNumber } = session;
    const [{ serviceId }, { isConnection }] = [this.self, session.access];
    this.core.send(
      session.device,
      {
        kind: 'sessionReport',
        sessionId,
        serviceId,
        openedAt,
        isConnection,
        wantsAttributes,
        wantsRpc,
        isRepeat,
        nextRpcNumber,
        renewalMs,
      },
      done,
    );
  }

  private repeat(isWanted: (session: DeviceSession) => boolean): void {
    for (const session of this.byId.values())
      if (session.isReported && isWanted(session)) this.report(session, true);
  }

  private refusalFor(device: Device): Refusal | undefined {
    const { length } = this.ofDevice(device.id);
    if (length >= MAX_SESSIONS_PER_DEVICE)
      return new Refusal('rateLimited', `The device has ${length} sessions and waiting requests`);
    const busy = length >= MAX_SESSIONS_WHILE_BUSY ? this.admission.refusalFor(device) : undefined;
    return busy ?? this.limits.refusalFor(device);
  }

  /** `use` runs in the same tick as the check, so no change can slip in between. */
  private async resolve(
    access: Access,
    known: Device | undefined,
    use: (outcome: Device | Refusal) => void,
  ): Promise<void> {
    for (let last = known; ;) {
      const mark = this.changes.begin();
      const outcome = await access.find(last);
      last = outcome instanceof Refusal ? undefined : outcome;
      if (!this.changes.end(mark, last)) continue;
      use(outcome);
      return;
    }
  }

  private follow({ entityId: { entityType, id }, deleted }: EntityChanged): void {
    switch (entityType) {
      case 'DEVICE':
        this.changes.add(id);
        for (const session of this.ofDevice(id)) {
          if (deleted) this.end(session, new Refusal('revoked', 'Device was deleted!'));
          else this.recheck(session);
        }
        return;
      case 'CUSTOMER':
        this.changes.add(id);
        for (const session of this.all())
          if (session.device.customerId === id) this.recheck(session);
        return;
      case 'DEVICE_PROFILE':
      case 'TENANT':
        this.changes.add(id);
        return this.outdate(({ profileId, tenantId }) => profileId === id || tenantId === id);
      case 'TENANT_PROFILE':
      case 'QUEUE':
        this.changes.add(ANYTHING);
        return this.outdate(() => true);
      default:
    }
  }

  /** Gateways' children are too many to look up at once, and their access ends only with the gateway's. */
  private outdate(isAffected: (device: Device) => boolean): void {
    for (const session of this.byId.values()) {
      if (!isAffected(session.device)) continue;
      if (session.device.gatewayId === undefined) this.recheck(session);
      else session.isOutdated = true;
    }
  }

  /** Holds the session until its device has been looked up again, and ends it if access has. */
  recheck(session: DeviceSession): void {
    session.isStale = true;
    void this.refresh(session);
  }

  private async refresh(session: DeviceSession): Promise<void> {
    if (session.isRefreshing) return;
    session.isRefreshing = true;
    const isUndecided = (): boolean => session.isRefreshing && session.isOpen;
    while (isUndecided()) {
      await this.resolve(session.access, session.device, (found) => this.update(session, found));
      if (isUndecided()) await sleep(RETRY_PAUSE_MS, undefined, { ref: false });
    }
  }

  private update(session: DeviceSession, found: Device | Refusal): void {
    if (!session.isOpen || (found instanceof Refusal && found.reason === 'unavailable')) return;
    session.isRefreshing = false;
    if (
      found instanceof Refusal &&
      (found.reason === 'wrongTransport' || found.reason === 'forbidden')
    ) {
      this.end(session, found);
    } else if (
      found instanceof Refusal ||
      found.id !== session.device.id ||
      found.tenantId !== session.device.tenantId
    ) {
      this.end(session, new Refusal('revoked', 'The credentials are no longer valid'));
    } else {
      session.device = found;
      session.isStale = false;
      session.owner.proceed();
    }
  }

  private all(): DeviceSession[] {
    return [...this.byId.values()];
  }

  private count({ protocol, isConnection }: Access, change: number): void {
    if (isConnection) this.counts.set(protocol, (this.counts.get(protocol) ?? 0) + change);
  }
}
