import { Injectable } from '@nestjs/common';
import type { EntityChanged } from '@thornbill/messages';
import type { Uuid } from '@thornbill/model';
import { Notifications } from '@thornbill/queue';
import { Metrics } from '@thornbill/runtime';
import { setTimeout as sleep } from 'node:timers/promises';
import { Admission } from './admission.js';
import { Authenticator } from './authenticator.js';
import type { Device, Protocol } from './device.js';
import { Refusal } from './refusals.js';

const RETRY_PAUSE_MS = 1000;
/** A paused device may give up and connect again, each time leaving a connection with unread data. */
const MAX_SESSIONS_WHILE_BUSY = 10;

/** The connection that holds a session. */
export interface SessionOwner {
  /** Access was refused, or has ended. */
  close(refusal: Refusal): void;
  /** The session is no longer stale. */
  proceed(): void;
}

export interface Session {
  readonly device: Device;
  /** The device has changed and its new state is on the way. Nothing is taken from it meanwhile. */
  readonly isStale: boolean;
}

class OpenSession implements Session {
  isStale = false;
  isRefreshing = false;

  constructor(
    public device: Device,
    readonly protocol: Protocol,
    readonly token: string,
    readonly owner: SessionOwner,
  ) {}
}

/** The devices that are connected, kept in step with changes to them. */
@Injectable()
export class Sessions {
  private readonly byDevice = new Map<Uuid, OpenSession[]>();
  private readonly counts = new Map<Protocol, number>();
  private changes = 0;

  constructor(
    private readonly authenticator: Authenticator,
    private readonly admission: Admission,
    notifications: Notifications,
    metrics: Metrics,
  ) {
    notifications.on('entityChanged', (change) => this.follow(change));
    notifications.missed.on(() => {
      this.changes++;
      // Not marked stale: most likely nothing changed, and tb-core may be away for long.
      for (const session of this.all()) void this.refresh(session);
    });
    metrics.gauge('transport_connections', 'Devices connected.', ['protocol'], () =>
      Array.from(this.counts, ([protocol, count]) => [{ protocol }, count] as const),
    );
  }

  /** Calls either `opened` or the owner's `close`. */
  open(
    protocol: Protocol,
    token: string,
    owner: SessionOwner,
    opened: (session: Session) => void,
  ): void {
    void this.resolve(protocol, token, (found) => {
      const device = found instanceof Refusal ? found : (this.tooMany(found) ?? found);
      if (device instanceof Refusal) {
        owner.close(device);
        return;
      }
      const session = new OpenSession(device, protocol, token, owner);
      this.byDevice.set(device.id, [...this.ofDevice(device.id), session]);
      this.count(protocol, 1);
      opened(session);
    });
  }

  close(session: Session): void {
    const { id } = session.device;
    const open = this.ofDevice(id).find((each) => each === session);
    if (open === undefined) return;
    const others = this.ofDevice(id).filter((each) => each !== open);
    if (others.length === 0) this.byDevice.delete(id);
    else this.byDevice.set(id, others);
    this.count(open.protocol, -1);
  }

  private tooMany(device: Device): Refusal | undefined {
    const hasMany = this.ofDevice(device.id).length >= MAX_SESSIONS_WHILE_BUSY;
    return hasMany ? this.admission.refusalFor(device) : undefined;
  }

  /** `use` runs in the same tick as the check, so no change can slip in between. */
  private async resolve(
    protocol: Protocol,
    token: string,
    use: (outcome: Device | Refusal) => void,
  ): Promise<void> {
    let outcome: Device | Refusal;
    let changesBefore: number;
    do {
      changesBefore = this.changes;
      outcome = await this.authenticator.authenticate(protocol, token);
    } while (changesBefore !== this.changes && !(outcome instanceof Refusal));
    use(outcome);
  }

  private follow(change: EntityChanged): void {
    this.changes++;
    const isDeviceGone = change.deleted && change.entityId.entityType === 'DEVICE';
    for (const session of this.affectedBy(change)) {
      if (isDeviceGone) {
        this.end(session, new Refusal('revoked', 'The device was deleted'));
      } else {
        session.isStale = true;
        void this.refresh(session);
      }
    }
  }

  private affectedBy({ entityId: { entityType, id } }: EntityChanged): OpenSession[] {
    switch (entityType) {
      case 'DEVICE':
        return this.ofDevice(id);
      case 'DEVICE_PROFILE':
        return this.all().filter(({ device }) => device.profileId === id);
      case 'CUSTOMER':
        return this.all().filter(({ device }) => device.customerId === id);
      case 'TENANT':
        return this.all().filter(({ device }) => device.tenantId === id);
      case 'TENANT_PROFILE':
      case 'QUEUE':
        return this.all();
      default:
        return [];
    }
  }

  private async refresh(session: OpenSession): Promise<void> {
    if (session.isRefreshing) return;
    session.isRefreshing = true;
    const isUndecided = (): boolean =>
      session.isRefreshing && this.ofDevice(session.device.id).includes(session);
    while (isUndecided()) {
      await this.resolve(session.protocol, session.token, (found) => this.update(session, found));
      if (isUndecided()) await sleep(RETRY_PAUSE_MS, undefined, { ref: false });
    }
  }

  private update(session: OpenSession, found: Device | Refusal): void {
    if (found instanceof Refusal && found.reason === 'unavailable') return;
    session.isRefreshing = false;
    if (found instanceof Refusal && found.reason === 'wrongTransport') {
      this.end(session, found);
    } else if (found instanceof Refusal || found.id !== session.device.id) {
      this.end(session, new Refusal('revoked', 'The access token is no longer valid'));
    } else {
      session.device = found;
      session.isStale = false;
      session.owner.proceed();
    }
  }

  private end(session: OpenSession, refusal: Refusal): void {
    this.close(session);
    session.owner.close(refusal);
  }

  private ofDevice(id: Uuid): OpenSession[] {
    return this.byDevice.get(id) ?? [];
  }

  private all(): OpenSession[] {
    return [...this.byDevice.values()].flat();
  }

  private count(protocol: Protocol, change: number): void {
    this.counts.set(protocol, (this.counts.get(protocol) ?? 0) + change);
  }
}
