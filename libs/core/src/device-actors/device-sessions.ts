import { SESSION_RENEWAL_MS, type SessionReport, type ToSession } from '@thornbill/messages';
import { HANDOVER_MS } from '../core-queue/core-partition.js';
import type { Address, DeviceServices } from './mail.js';

/** A session outlasts one lost renewal. */
const RENEWALS_PER_LEASE = 2.5;

export interface KnownSession {
  readonly id: string;
  readonly serviceId: string;
  readonly openedAt: number;
  readonly isConnection: boolean;
  wantsAttributes: boolean;
  wantsRpc: boolean;
  expiresAt: number;
}

/** One device's sessions, on whichever transports, oldest first. */
export class DeviceSessions {
  all: readonly KnownSession[] = [];

  constructor(
    private readonly address: Address,
    private readonly services: DeviceServices,
  ) {}

  get connections(): KnownSession[] {
    return this.all.filter(({ isConnection }) => isConnection);
  }

  find(sessionId: string): KnownSession | undefined {
    return this.all.find(({ id }) => id === sessionId);
  }

  /** Past the limit, the oldest connections end. */
  add({ sessionId: id, serviceId, openedAt, isConnection, isRepeat }: SessionReport): KnownSession {
    const session = {
      id,
      serviceId,
      openedAt,
      isConnection,
      wantsAttributes: false,
      wantsRpc: false,
      expiresAt: 0,
    };
    const all = this.all.concat(session);
    // A new session is the newest, whatever its transport's clock says. Repeats come in any order.
    this.all = isRepeat ? all.sort((first, second) => first.openedAt - second.openedAt) : all;
    for (const old of this.connections.slice(
      0,
      -this.services.settings.ACTORS_MAX_CONCURRENT_SESSION_PER_DEVICE,
    )) {
      this.remove(old);
      this.push(old, { kind: 'sessionEnd', cause: 'evicted' });
    }
    return session;
  }

  update(
    session: KnownSession,
    { wantsAttributes, wantsRpc, isRepeat, renewalMs }: SessionReport,
  ): void {
    const { openedAt: ownedSince } = this.address.partition;
    // The backlog also holds sessions that died with their process. One that lives is reported again.
    const isUnproven =
      !isRepeat && session.openedAt < ownedSince && session.expiresAt <= ownedSince + HANDOVER_MS;
    const leaseMs = RENEWALS_PER_LEASE * (renewalMs || SESSION_RENEWAL_MS);
    session.expiresAt =
      isUnproven && this.address.partition.isNew ? ownedSince + HANDOVER_MS : Date.now() + leaseMs;
    session.wantsAttributes = wantsAttributes;
    session.wantsRpc = wantsRpc;
  }

  remove(session: KnownSession): void {
    this.all = this.all.filter((each) => each !== session);
  }

  push({ id: sessionId, serviceId }: KnownSession, push: ToSession['push']): void {
    const { tenantId, deviceId } = this.address;
    this.services.notify(serviceId, { kind: 'toSession', tenantId, deviceId, sessionId, push });
  }
}
