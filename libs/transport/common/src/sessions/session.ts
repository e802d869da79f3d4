import type { Protocol, Uuid } from '@thornbill/model';
import { randomUUID } from 'node:crypto';
import type { Device } from '../device.js';
import type { Downlink } from '../payloads/payload-format.js';
import type { Refusal } from '../refusals.js';
import type { WheelSlot } from '@thornbill/runtime';

export type PushKind = 'attributes' | 'rpc';

/** The connection, observation or waiting request that holds a session. */
export interface SessionOwner {
  /** Access was refused, or has ended. */
  close(refusal: Refusal): void;
  /** The session is no longer stale. */
  proceed(): void;
  /**
   * Sends a downlink to the device. `awaited` means that the protocol will have it acknowledged, and
   * then calls `acknowledged`. Throws a `BadInputError` if it cannot be encoded.
   */
  push(downlink: Downlink, acknowledged?: () => void): 'awaited' | 'written' | 'dropped';
}

/** How a session comes by its device. Neither call rejects. */
export interface Access {
  readonly protocol: Protocol;
  /** False for a waiting request. */
  readonly isConnection: boolean;
  /** `known` is given when the device may have changed, and is to be looked up again. */
  find(known?: Device): Promise<Device | Refusal>;
}

export class DeviceSession {
  // Node builds the text from some twenty pieces, which stay in memory until something flattens it.
  readonly id: Uuid = randomUUID().toLowerCase();
  readonly openedAt = Date.now();
  /** The device has changed and its new state is on the way. Nothing is taken from it meanwhile. */
  isStale = false;
  isRefreshing = false;
  /** A gateway's child whose profile, tenant or queue has changed. It catches up with its next message. */
  isOutdated = false;
  isOpen = true;
  /** Set once the device's actor has been told of it. */
  renewal: WheelSlot<DeviceSession> | undefined;
  wantsAttributes = false;
  wantsRpc = false;
  nextRpcNumber = 0;
  /** The device's own calls that await the rule engine, by their ids. */
  calls: Map<number, NodeJS.Timeout> | undefined;

  constructor(
    public device: Device,
    readonly access: Access,
    readonly owner: SessionOwner,
  ) {}

  get isReported(): boolean {
    return this.renewal !== undefined;
  }
}
