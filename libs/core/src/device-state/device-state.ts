import type { StateReport } from '@thornbill/messages';
import { type STATE_KEYS, STATE_TIME_KEYS, type Uuid } from '@thornbill/model';
import type { CorePartition } from '../core-queue/core-partition.js';
import { intern, type WheelSlot } from '@thornbill/runtime';

export type StateKey = (typeof STATE_KEYS)[number];

/** A time in which the platform could not hear devices. */
export type Outage = readonly [start: number, end: number];

/** A time further ahead than this comes from a clock that was wrong. */
export const CLOCK_MARGIN_MS = 5000;
/** What a crash may cost of a device's stored activity time: this much, or a tenth of its timeout. */
const MAX_UNSAVED_MS = 60_000;

export interface StateChange {
  readonly event?: StateReport['event'];
  readonly keys: readonly StateKey[];
  /** For the event, where what caused it is activity too: the time before that. */
  readonly lastActivityTime?: number;
  /** Ordered before every other write, so that it overwrites none. */
  readonly isInitial?: boolean;
}

export interface StoredDevice {
  readonly id: Uuid;
  readonly tenantId: Uuid;
  readonly customerId: Uuid | null;
  readonly profileId: Uuid;
  readonly name: string;
  readonly label: string | null;
  readonly type: string;
  readonly createdTime: number;
  readonly attributes: Partial<Record<StateKey | 'inactivityTimeout', unknown>> | null;
}

/** One device's state. A step that was taken before, as a replayed one was, changes nothing. */
export class DeviceState {
  device!: Omit<StoredDevice, 'attributes'>;
  timeoutMs = 0;
  active: boolean;
  lastConnectTime: number;
  lastDisconnectTime: number;
  lastActivityTime: number;
  inactivityAlarmTime: number;
  savedActivityTime: number;
  /** Whether the device's actor knows of a connection. */
  hasConnection = false;
  /** Set while it waits for its deadline. */
  slot: WheelSlot<DeviceState> | undefined;
  /** The activity time is as it was stored, and the true one may be later. */
  private mayBeStale = true;
  /** When its times were last found to be in the future. */
  private rewoundAt = 0;

  constructor(
    stored: StoredDevice,
    readonly partition: CorePartition,
    defaultTimeoutMs: number,
  ) {
    const time = (key: StateKey): number => wholeNumberIn(stored.attributes?.[key]);
    this.active = stored.attributes?.active === true;
    this.lastConnectTime = time('lastConnectTime');
    this.lastDisconnectTime = time('lastDisconnectTime');
    this.lastActivityTime = this.savedActivityTime = time('lastActivityTime');
    this.inactivityAlarmTime = time('inactivityAlarmTime');
    this.describe(stored, defaultTimeoutMs);
  }

  get isConnected(): boolean {
    return this.lastConnectTime > this.lastDisconnectTime;
  }

  get maxUnsavedMs(): number {
    return Math.min(MAX_UNSAVED_MS, this.timeoutMs / 10);
  }

  /**
   * Undefined once this quiet spell has been reported. A device never heard counts from its creation.
   * An outage may have swallowed a report, so the timeout starts anew after it. But repeated outages
   * hide no silence: twice the timeout, not counting them, is always enough.
   */
  dueAt(outages: readonly Outage[] = []): number | undefined {
    if (!this.active && this.inactivityAlarmTime !== 0) return undefined;
    const { lastActivityTime, timeoutMs, rewoundAt } = this;
    const heardAt =
      lastActivityTime === 0
        ? rewoundAt || this.device.createdTime
        : Math.max(rewoundAt, lastActivityTime + (this.mayBeStale ? this.maxUnsavedMs : 0));
    let [dueAt, limit] = [heardAt + timeoutMs, heardAt + 2 * timeoutMs];
    for (const [start, end] of outages) {
      if (end <= heardAt || start >= dueAt) continue;
      limit += end - Math.max(start, heardAt);
      dueAt = Math.max(dueAt, Math.min(end + timeoutMs, limit));
    }
    return dueAt;
  }

  /** After the clock was set back, moves its times out of the future, where they would outrank all news. */
  rewind(now: number): StateChange | undefined {
    const limit = now + CLOCK_MARGIN_MS;
    if (this.lastActivityTime === 0 && (this.rewoundAt || this.device.createdTime) > limit)
      this.rewoundAt = now;
    const { lastConnectTime, lastDisconnectTime, lastActivityTime, inactivityAlarmTime } = this;
    if (
      Math.max(lastConnectTime, lastDisconnectTime, lastActivityTime, inactivityAlarmTime) <= limit
    )
      return undefined;
    // Before any report that is on its way, and in the order that they had.
    const past = now - CLOCK_MARGIN_MS;
    const latest = {
      lastConnectTime: past,
      lastDisconnectTime: this.isConnected ? past - 1 : past,
      lastActivityTime: this.active ? past : Math.max(1, past - this.timeoutMs),
      inactivityAlarmTime: this.active ? past - 1 : past,
    };
    const keys = STATE_TIME_KEYS.filter((key) => this[key] > latest[key]);
    for (const key of keys) this[key] = latest[key];
    this.rewoundAt = now;
    return { keys };
  }

  describe(stored: StoredDevice, defaultTimeoutMs: number): void {
    const { attributes } = stored;
    this.device = {
      id: stored.id,
      tenantId: intern(stored.tenantId),
      customerId: stored.customerId && intern(stored.customerId),
      profileId: intern(stored.profileId),
      name: stored.name,
      label: stored.label,
      type: intern(stored.type),
      createdTime: stored.createdTime,
    };
    // Whoever brings a fleet over from elsewhere writes its state too.
    const storedActivityTime = wholeNumberIn(attributes?.lastActivityTime);
    if (storedActivityTime > this.lastActivityTime) {
      this.lastActivityTime = this.savedActivityTime = storedActivityTime;
      this.active = attributes?.active === true;
    }
    this.timeoutMs = wholeNumberIn(attributes?.inactivityTimeout) || defaultTimeoutMs;
  }

  /** `isRepeat` says that the connection is alive now, whatever was concluded of it meanwhile. */
  connect(at: number, isRepeat: boolean): StateChange | undefined {
    this.hasConnection = true;
    if (isRepeat ? this.isConnected : at <= this.lastConnectTime) return undefined;
    this.lastConnectTime = Math.max(at, this.lastDisconnectTime + 1);
    return {
      event: 'CONNECT_EVENT',
      keys: ['lastConnectTime'],
      lastActivityTime: this.lastActivityTime,
    };
  }

  disconnect(at: number): StateChange | undefined {
    this.hasConnection = false;
    if (!this.isConnected || at < this.lastConnectTime - 1) return undefined;
    this.lastDisconnectTime = Math.max(at, this.lastConnectTime);
    return { event: 'DISCONNECT_EVENT', keys: ['lastDisconnectTime'] };
  }

  /** Also to be called, with no new time, when the timeout has changed. */
  hear(at: number, now: number): StateChange | undefined {
    const isNews = at > this.lastActivityTime;
    if (isNews) {
      this.lastActivityTime = at;
      this.mayBeStale = false;
    }
    const isRecent =
      (isNews && at > this.inactivityAlarmTime) || now < this.lastActivityTime + this.timeoutMs;
    if (this.active || this.lastActivityTime === 0 || !isRecent) return undefined;
    this.active = true;
    return { event: 'ACTIVITY_EVENT', keys: ['active', 'lastActivityTime'] };
  }

  /** A rule node's word counts unless something later is known. */
  accept({ event, at }: StateReport, now: number): StateChange | undefined {
    switch (event) {
      case 'CONNECT_EVENT':
        return this.connect(at, false);
      case 'ACTIVITY_EVENT':
        return this.hear(at, now);
      case 'INACTIVITY_EVENT':
        return at > Math.max(this.inactivityAlarmTime, this.lastActivityTime)
          ? this.expire(at)
          : undefined;
      case 'DISCONNECT_EVENT':
        if (at <= this.lastDisconnectTime) return undefined;
        this.lastDisconnectTime = at;
        return { event, keys: ['lastDisconnectTime'] };
    }
  }

  expire(now: number): StateChange {
    this.active = false;
    this.inactivityAlarmTime = now;
    const keys: StateKey[] = ['active', 'inactivityAlarmTime'];
    return {
      event: 'INACTIVITY_EVENT',
      keys: this.lastActivityTime === 0 ? keys : [...keys, 'lastActivityTime'],
    };
  }
}

/** 0 for what is no positive number. Users write these attributes too, and also as text. */
function wholeNumberIn(value: unknown): number {
  const number =
    typeof value === 'number' || typeof value === 'string' ? Math.trunc(Number(value)) : 0;
  return number > 0 ? Math.min(number, Number.MAX_SAFE_INTEGER) : 0;
}
