import { Injectable } from '@nestjs/common';
import { profileById, tenantById, type TransportDevice } from '@thornbill/messages';
import { routeFor, type Uuid } from '@thornbill/model';
import { type Topic, Topics } from '@thornbill/queue';
import { intern } from '@thornbill/runtime';
import type { Device } from './device.js';
import { formatsOf } from './payloads/profile-formats.js';
import { TransportApi } from './transport-api.js';

/** Joins a device to its profile, its tenant and its partitions. */
@Injectable()
export class Devices {
  /** Keyed by the cache's own entry, and so forgotten with it. */
  private readonly devices = new WeakMap<TransportDevice, Device>();
  private readonly partitions = new Map<string, Topic<unknown>>();

  constructor(
    private readonly api: TransportApi,
    private readonly topics: Topics,
  ) {}

  /** Undefined if its profile or its tenant is gone. */
  async complete(found: TransportDevice, gatewayId?: Uuid): Promise<Device | undefined> {
    const profile = await this.api.find(profileById, found.profileId);
    const tenant = await this.api.find(tenantById, found.tenantId);
    if (profile === null || tenant === null) return undefined;

    const known = this.devices.get(found);
    if (known?.profile === profile && known.tenant === tenant) return known;
    // Field by field, which gives all devices one shape, and a small one.
    const device: Device = {
      id: found.id,
      tenantId: intern(found.tenantId),
      customerId: found.customerId && intern(found.customerId),
      name: found.name,
      profileId: profile.id,
      credentialsType: found.credentialsType,
      passwordHash: found.passwordHash,
      isAlsoUserName: found.isAlsoUserName,
      isGateway: found.isGateway,
      keepsChildrenActive: found.keepsChildrenActive,
      awakeMs: found.awakeMs || profile.awakeMs,
      fullLetterKinds: found.fullLetterKinds,
      originator: { entityType: 'DEVICE', id: found.id },
      profile,
      tenant,
      topic: this.shared(
        this.topics.ruleEngine(routeFor(tenant.queues, profile.queueName), found.id),
      ),
      coreTopic: this.shared(this.topics.core(found.id)),
      formats: formatsOf(profile),
      gatewayId,
      lastAddress: known?.lastAddress,
      heardAt: 0,
    };
    this.devices.set(found, device);
    return device;
  }

  /** The queue looks up a topic's name for every message, which is fastest with the very same string. */
  private shared<Message>(topic: Topic<Message>): Topic<Message> {
    const shared = this.partitions.get(topic.name) ?? topic;
    this.partitions.set(topic.name, shared);
    return shared as Topic<Message>;
  }
}
