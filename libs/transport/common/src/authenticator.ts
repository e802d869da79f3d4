import { Injectable } from '@nestjs/common';
import { deviceByToken, profileById, tenantById, type TransportDevice } from '@thornbill/messages';
import { routeFor, type RuleMessage } from '@thornbill/model';
import { type Topic, Topics } from '@thornbill/queue';
import type { Device, Protocol } from './device.js';
import { Refusal, toRefusal } from './refusals.js';
import { TransportApi } from './transport-api.js';

const MAX_TOKEN_LENGTH = 1024;
const TYPES = { mqtt: 'MQTT', coap: 'COAP' };

@Injectable()
export class Authenticator {
  /** Keyed by the cache's own entry, and so forgotten with it. */
  private readonly devices = new WeakMap<TransportDevice, Device>();
  private readonly partitions = new Map<string, Topic<RuleMessage>>();

  constructor(
    private readonly api: TransportApi,
    private readonly topics: Topics,
  ) {}

  /** Never rejects. When tb-core cannot be asked, the reason is `unavailable`, not `badToken`. */
  async authenticate(protocol: Protocol, token: string): Promise<Device | Refusal> {
    let device: Device | undefined;
    try {
      device = await this.find(token);
    } catch (error) {
      return toRefusal(error);
    }
    if (device === undefined) return new Refusal('badToken', 'Unknown access token');
    const { transportType } = device.profile;
    return protocol === 'http' || transportType === 'DEFAULT' || transportType === TYPES[protocol]
      ? device
      : new Refusal('wrongTransport', `The device's profile is for ${transportType} only`);
  }

  private async find(token: string): Promise<Device | undefined> {
    if (token === '' || token.length > MAX_TOKEN_LENGTH || token.includes('\0')) return undefined;
    const found = await this.api.find(deviceByToken, token);
    if (found === null) return undefined;
    const profile = await this.api.find(profileById, found.profileId);
    const tenant = await this.api.find(tenantById, found.tenantId);
    if (profile === null || tenant === null) return undefined;

    const known = this.devices.get(found);
    if (known?.profile === profile && known.tenant === tenant) return known;
    const device: Device = {
      ...found,
      originator: { entityType: 'DEVICE', id: found.id },
      profile,
      tenant,
      topic: this.shared(
        this.topics.ruleEngine(routeFor(tenant.queues, profile.queueName), found.id),
      ),
    };
    this.devices.set(found, device);
    return device;
  }

  /** The queue looks up a topic's name for every message, which is fastest with the very same string. */
  private shared(topic: Topic<RuleMessage>): Topic<RuleMessage> {
    const shared = this.partitions.get(topic.name) ?? topic;
    this.partitions.set(topic.name, shared);
    return shared;
  }
}
