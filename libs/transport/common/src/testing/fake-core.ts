import {
  connectChild,
  deviceByToken,
  type Lookup,
  profileById,
  readAttributes,
  type Request,
  tenantById,
  type TransportProfile,
  type TransportTenant,
} from '@thornbill/messages';
import type { EntityType } from '@thornbill/model';
import {
  type ServiceBus,
  type Queue,
  requestsTopic,
  responsesTopic,
  TRANSPORT_API,
} from '@thornbill/queue';
import { randomUUID } from 'node:crypto';

export type TestDevice = ReturnType<FakeCore['addDevice']>;

const LOOKUPS: Lookup<object>[] = [deviceByToken, profileById, tenantById];
const QUEUES = [
  { name: 'Main', topic: 'tb_rule_engine.main', partitions: 10 },
  { name: 'HighPriority', topic: 'tb_rule_engine.hp', partitions: 10 },
];

/** Answers the transport API from memory. */
export class FakeCore {
  isFailing = false;
  /** Runs after an answer was read and before it is sent. */
  beforeAnswer: ((pattern: string) => unknown) | undefined;
  private readonly answers = new Map<string, object>();
  private readonly children = new Map<string, object>();

  constructor(
    private readonly queue: Queue,
    readonly bus: ServiceBus,
  ) {
    void queue.listen(requestsTopic(TRANSPORT_API), (request) => void this.serve(request));
  }

  /** Each device has a profile and a tenant of its own. */
  addDevice(profile: Partial<TransportProfile> = {}, tenant: Partial<TransportTenant> = {}) {
    const [id, token, tenantId, profileId] = [
      randomUUID(),
      randomUUID(),
      randomUUID(),
      randomUUID(),
    ];
    const device = {
      id,
      token,
      tenantId,
      profileId,
      name: 'Meter',
      credentialsType: 'ACCESS_TOKEN',
    };
    this.set(deviceByToken, token, device);
    this.set(tenantById, tenantId, { id: tenantId, queues: QUEUES, ...tenant });
    this.set(profileById, profileId, {
      id: profileId,
      name: 'default',
      transportType: 'DEFAULT',
      ...profile,
    });
    return device;
  }

  addChild({ id, tenantId, profileId }: TestDevice, name: string, fields = {}) {
    const child = { id: randomUUID(), tenantId, profileId, name, ...fields };
    this.children.set(id + name, child);
    return child;
  }

  /** Changes an answer, or with null removes it, and tells nobody. */
  set(lookup: Lookup<object>, key: string, fields: object | null) {
    const cacheKey = lookup.cacheKey(key);
    if (fields === null) this.answers.delete(cacheKey);
    else this.answers.set(cacheKey, { ...this.answers.get(cacheKey), ...fields });
    return cacheKey;
  }

  changeDevice(device: TestDevice, fields: object | null, deleted = false) {
    const key = this.set(deviceByToken, device.token, fields);
    return this.announce(device, 'DEVICE', device.id, key, deleted);
  }

  changeProfile(device: TestDevice, fields: Partial<TransportProfile>) {
    const key = this.set(profileById, device.profileId, fields);
    return this.announce(device, 'DEVICE_PROFILE', device.profileId, key);
  }

  changeTenantProfile(device: TestDevice, fields: Partial<TransportTenant>) {
    const key = this.set(tenantById, device.tenantId, fields);
    return this.announce(device, 'TENANT_PROFILE', randomUUID(), key);
  }

  private announce(
    { tenantId }: TestDevice,
    entityType: EntityType,
    id: string,
    key: string,
    deleted = false,
  ) {
    const entityId = { entityType, id };
    return this.bus.broadcast([
      { kind: 'entityChanged', tenantId, entityId, deleted, staleCacheKeys: [key] },
    ]);
  }

  private answerTo(pattern: string, payload: Uint8Array) {
    if (pattern === connectChild.pattern) {
      const { gatewayId, name } = connectChild.input.decode(payload);
      return connectChild.output.encode({ device: this.children.get(gatewayId + name) });
    }
    if (pattern === readAttributes.pattern)
      return readAttributes.output.encode({ client: [], shared: [] });
    const lookup = LOOKUPS.find((each) => each.pattern === pattern)!;
    const found = this.answers.get(lookup.cacheKey(lookup.input.decode(payload))) ?? null;
    return lookup.output.encode(found);
  }

  private async serve({ id, pattern, payload, replyTo }: Request) {
    const found = this.answerTo(pattern, payload);
    await this.beforeAnswer?.(pattern);
    const answer = this.isFailing ? { error: 'Down' } : { payload: found };
    this.queue.send(responsesTopic(TRANSPORT_API, replyTo), { id, ...answer }, () => {});
  }
}
