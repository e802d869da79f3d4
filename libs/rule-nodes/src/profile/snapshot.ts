import { type Device, DeviceService, type DynamicValue } from '@thornbill/entities';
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
import type { Entities } from '../common/entities.js';
import type { Facts, Key } from './conditions.js';
import type { Plan } from './plan.js';

/** The values that a message gives for one timestamp. Null deletes an attribute. */
export interface Update {
  readonly type: 'TIME_SERIES' | 'ATTRIBUTE';
  readonly ts: number;
  readonly members: JsonObject;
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

/** The oldest first. */
export function updatesIn(message: RuleMessage): Update[] {
  const body = parseJson(message.data);
  const eventTs = eventTimeOf(message);
  const series = (upload: Json): Update[] =>
    toSamples(upload)
      .map(({ ts = eventTs, members }): Update => ({ type: 'TIME_SERIES', ts, members }))
      .sort((a, b) => a.ts - b.ts);
  if (message.type === POST_TELEMETRY) return series(body);
  let members = toObject(body, 'The body');
  if (message.type === 'TIMESERIES_UPDATED') return series(members.get('timeseries') ?? []);
  if (message.type.endsWith('ACTIVITY_EVENT') && !message.metadata.scope) return series(body);
  if (message.type === 'ATTRIBUTES_DELETED') {
    const keys = [members.get('attributes')].flat().filter((key) => typeof key === 'string');
    members = new Map(keys.map((key) => [key, null]));
  }
  return [{ type: 'ATTRIBUTE', ts: eventTs, members }];
}

/** The later wins. */
const SCOPES = ['CLIENT_SCOPE', 'SHARED_SCOPE', 'SERVER_SCOPE'] as const;
const FIELDS = ['name', 'type', 'label', 'createdTime'] as const;

type Known = Map<string, Value | undefined>;

/** The latest value of each key that a device's alarm rules read. */
export class Snapshot implements Facts {
  /** The alarm types that were last seen to have no active alarm. */
  readonly calm = new Set<string>();
  /** From `ProfileRules.stampOf`, when the device was read. */
  stamp: object | undefined;
  private readonly values: Record<Update['type'], Known> = {
    TIME_SERIES: new Map(),
    ATTRIBUTE: new Map(),
  };
  private device: Device | null = null;
  private ofCustomer: Known | undefined;
  private ofTenant: Known | undefined;
  private ts: number | undefined;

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
    for (const [key, { value }] of latest) values.TIME_SERIES.set(key, value);
    for (const [index, { key }] of names.entries())
      values.ATTRIBUTE.set(key, attributes[index] ?? values.ATTRIBUTE.get(key));
  }

  async loadDevice(stamp: object | undefined): Promise<void> {
    this.device = await this.entities.call(DeviceService, (devices, scope) =>
      devices.find(scope, { id: this.deviceId }),
    );
    this.stamp = stamp;
    this.calm.clear();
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

  /** Gives the keys that it updated. */
  apply({ type, ts, members }: Update): string[] {
    const known = this.values[type];
    const isRepeat = ts === this.ts;
    this.ts = ts;
    return this.plan[type].filter((key) => {
      const json = members.get(key);
      if (json === undefined || (json === null && type === 'TIME_SERIES')) return false;
      const value = json === null ? undefined : toValue(json);
      if (isRepeat && value === known.get(key)) return false;
      known.set(key, value);
      return true;
    });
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
}
