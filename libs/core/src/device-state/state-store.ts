import { Injectable } from '@nestjs/common';
import { Database } from '@thornbill/database';
import { RuleMessages } from '@thornbill/entities';
import { deriveId, STATE_KEYS, type Uuid, type Value } from '@thornbill/model';
import { ofActivity, Triggers } from '@thornbill/notifications';
import {
  KeyedMutex,
  type Log,
  Logger,
  nextReceiveTimeUs,
  Settings,
  throttledWarning,
  whenDone,
} from '@thornbill/runtime';
import { shortAttributes, TelemetryWriter } from '@thornbill/telemetry';
import { type DeviceState, type StateChange, type StoredDevice } from './device-state.js';

const AUTHOR = { job: 'device state' } as const;
const ACTIVITIES: Partial<Record<string, 'ACTIVE' | 'INACTIVE'>> = {
  ACTIVITY_EVENT: 'ACTIVE',
  INACTIVITY_EVENT: 'INACTIVE',
};

/** Device state as it is stored, in server attributes, and as the rule engine is told of it. */
@Injectable()
export class StateStore {
  private readonly warn: Log;
  private readonly saves = new KeyedMutex<DeviceState>();

  constructor(
    private readonly database: Database,
    private readonly writer: TelemetryWriter,
    private readonly messages: RuleMessages,
    private readonly triggers: Triggers,
    private readonly settings: Settings,
    logger: Logger,
  ) {
    this.warn = throttledWarning(logger);
  }

  /** Undefined if there is no such profile. */
  async profileName(id: Uuid): Promise<string | undefined> {
    const [profile] = await this.database.retrying(() =>
      this.database.query<{ name: string }>('SELECT name FROM device_profile WHERE id = $1', [id]),
    );
    return profile?.name;
  }

  /** In the order of the ids. */
  async read(ids: readonly Uuid[]): Promise<(StoredDevice | undefined)[]> {
    const found = await this.database.retryDuringOutage(() =>
      this.database.query<StoredDevice>(
        `SELECT id, tenant_id AS "tenantId", customer_id AS "customerId", device_profile_id AS "profileId",
           name, label, type, created_time AS "createdTime",
           ${shortAttributes('device.id', 'SERVER_SCOPE', '$2')} AS attributes
         FROM device WHERE id = ANY($1)`,
        [ids, [...STATE_KEYS, 'inactivityTimeout']],
      ),
    );
    const byId = new Map(found.map((device) => [device.id, device]));
    return ids.map((id) => byId.get(id));
  }

  /**
   * Events first: after a crash between the two, the same event is raised again under the same id,
   * where the other order would lose it. Never rejects.
   */
  save(state: DeviceState, changes: readonly StateChange[]): Promise<void> {
    const { id: entityId, tenantId } = state.device;
    const values = new Map<string, Value>();
    for (const { keys } of changes)
      for (const key of keys) values.set(key, key === 'active' ? state.active : BigInt(state[key]));
    if (values.has('lastActivityTime')) state.savedActivityTime = state.lastActivityTime;
    const events = changes.flatMap(({ event, lastActivityTime }) =>
      event ? draftOf(state, event, lastActivityTime) : [],
    );
    const ts = Date.now();
    // A slow device's every message comes by here, so this spreads nothing.
    const write = {
      tenantId,
      entityId,
      entityType: 'DEVICE',
      author: AUTHOR,
      scope: 'SERVER_SCOPE',
      notifyDevice: false,
      ts,
      receivedAt: ts,
      values,
      receivedUs: changes.every(({ isInitial }) => isInitial) ? 0 : nextReceiveTimeUs(),
    } as const;
    const saveAll = async (): Promise<void> => {
      for (const event of events) {
        await this.database.retryDuringOutage(() => this.messages.send(event));
        const activity = ACTIVITIES[event.type];
        if (activity)
          await this.database.retrying(() =>
            this.triggers.fire(ofActivity(state.device, activity, event.id)),
          );
      }
      await whenDone((done) => this.writer.saveAttributes(write, done));
      if (this.settings.PERSIST_STATE_TO_TELEMETRY)
        await whenDone((done) => this.writer.saveSeries(write, done));
    };
    return this.saves
      .run(state, saveAll)
      .catch((err: unknown) =>
        this.warn({ err, deviceId: entityId }, "A device's state could not be saved"),
      );
  }

  /** Resolves once the saves so far have ended. Undefined if they have. */
  pendingSaves(state: DeviceState): Promise<void> | undefined {
    return this.saves.pending(state);
  }
}

function draftOf(
  state: DeviceState,
  type: NonNullable<StateChange['event']>,
  lastActivityTime = state.lastActivityTime,
): Parameters<RuleMessages['send']>[0] & { readonly id: Uuid } {
  const { id, tenantId, customerId, profileId, name, label } = state.device;
  const { active, lastConnectTime, lastDisconnectTime, inactivityAlarmTime } = state;
  const occasion = {
    CONNECT_EVENT: lastConnectTime,
    DISCONNECT_EVENT: lastConnectTime,
    ACTIVITY_EVENT: inactivityAlarmTime,
    INACTIVITY_EVENT: `${lastActivityTime} ${state.timeoutMs}`,
  }[type];
  return {
    id: deriveId(id, type, occasion),
    tenantId,
    customerId,
    profileId,
    originator: { entityType: 'DEVICE', id },
    type,
    metadata: {
      deviceName: name,
      deviceLabel: label ?? '',
      deviceType: state.device.type,
      scope: 'SERVER_SCOPE',
    },
    data: JSON.stringify({
      active: type === 'CONNECT_EVENT' ? undefined : active,
      lastConnectTime,
      lastActivityTime,
      lastDisconnectTime,
      lastInactivityAlarmTime: inactivityAlarmTime,
      inactivityTimeout: state.timeoutMs,
    }),
  };
}
