import type { DynamicValue } from '@thornbill/conditions';
import type { Device } from '@thornbill/entities';
import {
  compareToStored,
  newestOf,
  type ReadingTime,
  readingTimeOf,
} from '@thornbill/entity-state';
import {
  eventTimeOf,
  type Json,
  type JsonObject,
  parseJson,
  POST_ATTRIBUTES,
  POST_TELEMETRY,
  type RuleMessage,
  toObject,
  toSamples,
  toValue,
  type Uuid,
  type Value,
} from '@thornbill/model';
import type { Origin } from '@thornbill/rule-engine';
import { isTriggered, type Reading, type ReadingType } from '@thornbill/rules';
import type { Sight } from '@thornbill/telemetry';
import type { Entities } from '../common/entities.js';
import type { Facts, Key } from './conditions.js';
import type { DeviceRead } from './device-reads.js';
import type { Plan } from './plan.js';

/** The values that a message gives for one timestamp. Null deletes an attribute. */
export class Update implements Reading {
  readonly time: ReadingTime | undefined;
  readonly receivedUs: number;

  constructor(
    readonly type: ReadingType,
    readonly ts: number,
    readonly members: JsonObject,
    message: RuleMessage,
  ) {
    this.time = readingTimeOf(message, ts);
    this.receivedUs = message.receivedUs;
  }

  sets(key: string): boolean {
    const json = this.members.get(key);
    return json !== undefined && (json !== null || this.type === 'ATTRIBUTE');
  }
}

export const INPUT_TYPES: ReadonlySet<string> = new Set([
  POST_TELEMETRY,
  POST_ATTRIBUTES,
  'TIMESERIES_UPDATED',
  'ATTRIBUTES_UPDATED',
  'ATTRIBUTES_DELETED',
  'ACTIVITY_EVENT',
  'INACTIVITY_EVENT',
]);

/** Those that touch a key of the plan, the oldest first. */
export function updatesIn(message: RuleMessage, plan: Plan): Update[] {
  return allUpdatesIn(message).filter((update) =>
    plan[update.type].some((key) => update.sets(key)),
  );
}

function allUpdatesIn(message: RuleMessage): Update[] {
  const body = parseJson(message.data);
  const eventTs = eventTimeOf(message);
  const series = (upload: Json): Update[] =>
    toSamples(upload)
      .map(({ ts = eventTs, members }) => new Update('TIME_SERIES', ts, members, message))
      .sort((a, b) => a.ts - b.ts);
  if (message.type === POST_TELEMETRY) return series(body);
  let members = toObject(body, 'The body');
  if (message.type === 'TIMESERIES_UPDATED') return series(members.get('timeseries') ?? []);
  if (message.type.endsWith('ACTIVITY_EVENT') && !message.metadata.scope) return series(body);
  if (message.type === 'ATTRIBUTES_DELETED') {
    const keys = [members.get('attributes')].flat().filter((key) => typeof key === 'string');
    members = new Map(keys.map((key) => [key, null]));
  }
  return [new Update('ATTRIBUTE', eventTs, members, message)];
}

/** The later wins. */
const SCOPES = ['CLIENT_SCOPE', 'SHARED_SCOPE', 'SERVER_SCOPE'] as const;
const FIELDS = ['name', 'type', 'label', 'createdTime'] as const;

type Known = Map<string, Value | undefined>;

/** The latest value of each key that a device's alarm rules read. */
export class Snapshot implements Facts {
  /** Whether no rule has any progress, and no alarm waits to be cleared, as far as this engine knows. */
  isIdle = false;
  /** False if somebody else may have made an alarm since they were last looked up. */
  knowsAlarms = false;
  /** The newest reading that left the device idle. It is stored with the next that does not. */
  readonly lastNormal: Partial<Record<Update['type'], ReadingTime | undefined>> = {};
  /** From `ProfileRules.stampOf`, when the device was read. */
  stamp: object | undefined;
  device: Device | null = null;
  /** What the device's customer sees of its series. An alarm is that customer's, so the rules see no more. */
  sight: Sight | undefined;
  private readonly values: Record<Update['type'], Known> = {
    TIME_SERIES: new Map(),
    ATTRIBUTE: new Map(),
  };
  /** Of the values that came from messages, by type and key. */
  private readonly times: Record<Update['type'], Map<string, ReadingTime | undefined>> = {
    TIME_SERIES: new Map(),
    ATTRIBUTE: new Map(),
  };
  /** Of the series' values that came from the store. */
  private readonly storedTs = new Map<string, number>();
  private ofCustomer: Known | undefined;
  private ofTenant: Known | undefined;

  constructor(
    readonly deviceId: Uuid,
    readonly plan: Plan,
    readonly origin: Origin,
    private readonly entities: Entities,
  ) {}

  async load(): Promise<void> {
    const { deviceId, plan, entities, values } = this;
    const names = SCOPES.flatMap((scope) => plan.ATTRIBUTE.map((key) => ({ scope, key })));
    const [latest, attributes] = await Promise.all([
      entities.latest(deviceId, plan.TIME_SERIES),
      entities.attributes(deviceId, names),
    ]);
    for (const [key, { ts, value }] of latest) {
      values.TIME_SERIES.set(key, value);
      this.storedTs.set(key, ts);
    }
    for (const [index, { key }] of names.entries())
      values.ATTRIBUTE.set(key, attributes[index] ?? values.ATTRIBUTE.get(key));
  }

  setDevice({ device, sight }: DeviceRead, stamp: object | undefined): void {
    this.device = device;
    this.sight = sight;
    this.forgetHidden();
    this.stamp = stamp;
    this.knowsAlarms = false;
  }

  async loadInherited(): Promise<void> {
    const {
      entities,
      plan: { inherited },
    } = this;
    const read = async (id: Uuid | null | undefined): Promise<Known> => {
      const values = id ? await entities.serverAttributes(id, inherited) : [];
      return new Map(inherited.map((key, index) => [key, values[index]]));
    };
    [this.ofCustomer, this.ofTenant] = await Promise.all([
      read(this.device?.customerId),
      read(entities.tenant.id),
    ]);
  }

  seenOf(updates: readonly Update[]): readonly Update[] {
    const { sight } = this;
    return sight
      ? updates.filter(({ type, ts }) => type === 'ATTRIBUTE' || sight.sees(ts))
      : updates;
  }

  /** A late reading is judged by its own values. The function that this then gives puts the newer ones back. */
  apply(update: Update): (() => void) | undefined {
    const { type, time, members } = update;
    const [known, times] = [this.values[type], this.times[type]];
    let newer: Known | undefined;
    for (const key of this.plan[type]) {
      if (!update.sets(key)) continue;
      if (compareToStored(time, times.get(key)) >= 0) times.set(key, time ?? times.get(key));
      else (newer ??= new Map()).set(key, known.get(key));
      const json = members.get(key) ?? null;
      known.set(key, json === null ? undefined : toValue(json));
    }
    return newer && (() => newer.forEach((value, key) => known.set(key, value)));
  }

  /** For an idle device: takes a reading that meets no rule which creates an alarm. */
  staysIdle(updates: readonly Update[]): boolean {
    if (updates.length > 1) return false;
    const [update] = this.seenOf(updates);
    if (update === undefined) return true;
    const restore = this.apply(update);
    const isNormal = this.plan.alarms.every(({ creating }) =>
      creating.every((each) => !isTriggered(each, update) || !each.holds(this, update.ts)),
    );
    restore?.();
    if (isNormal)
      this.lastNormal[update.type] = newestOf(update.time, this.lastNormal[update.type]);
    return isNormal;
  }

  read({ type, key }: Key): Value | undefined {
    if (type === 'TIME_SERIES' || type === 'ATTRIBUTE') return this.values[type].get(key);
    const field = FIELDS.find((each) => each === key);
    const value = field && this.device?.[field];
    return typeof value === 'number' ? BigInt(value) : (value ?? undefined);
  }

  dynamic(source: DynamicValue): Value | undefined {
    const key = source?.sourceAttribute;
    if (!key) return undefined;
    const start = ['CURRENT_DEVICE', 'CURRENT_CUSTOMER', 'CURRENT_TENANT'].indexOf(
      source.sourceType ?? '',
    );
    if (start < 0) return undefined;
    return [this.values.ATTRIBUTE, this.ofCustomer, this.ofTenant]
      .slice(start, source.inherit ? undefined : start + 1)
      .map((known) => known?.get(key))
      .find((value) => value !== undefined);
  }

  private forgetHidden(): void {
    for (const key of this.plan.TIME_SERIES) {
      const ts = this.times.TIME_SERIES.get(key)?.[0] ?? this.storedTs.get(key);
      if (ts !== undefined && this.sight?.sees(ts) === false) this.values.TIME_SERIES.delete(key);
    }
  }
}
