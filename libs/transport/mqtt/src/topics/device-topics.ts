import { toObject } from '@thornbill/model';
import {
  type Device,
  type Downlink,
  expiryOf,
  Gateway,
  type GatewayOwner,
  keysIn,
  Refusal,
  type DeviceSession,
  type SessionOwner,
  toRefusal,
  type TransportService,
  type UploadKind,
} from '@thornbill/transport-common';
import { OTA_REQUEST, OtaDownloads } from './ota-downloads.js';
import { filterFor, Subscriptions } from './subscriptions.js';
import {
  type ConnectionPort,
  type PublishReceipt,
  type Reply,
  replyOf,
  settleWith,
  type Subscription,
  type TopicHandler,
  unknownTopic,
} from './topic-handler.js';
import {
  FAMILIES,
  type Family,
  GATEWAY,
  GATEWAY_UPLINKS,
  matchesFilter,
  ME,
  V1,
} from './topic-names.js';

export const MAX_IN_FLIGHT = 100;

type PushResult = ReturnType<SessionOwner['push']>;

const UPLOADS = new Map<string, { readonly kind: UploadKind; readonly family: Family }>(
  FAMILIES.flatMap((family) =>
    (['telemetry', 'attributes'] as const).map((kind) => [family[kind], { kind, family }] as const),
  ),
);
/** By the topic without its closing id. */
const NUMBERED = new Map(
  FAMILIES.flatMap((family) =>
    (['attributeRequest', 'rpcRequest', 'rpcResponse'] as const).map(
      (kind) => [family[kind], { kind, family }] as const,
    ),
  ),
);
const CHILD_TOPICS: Partial<Record<Downlink['kind'], string>> = {
  attributeUpdate: `${GATEWAY}/attributes`,
  attributeResponse: `${GATEWAY}/attributes/response`,
  rpcPush: `${GATEWAY}/rpc`,
  childDropped: `${GATEWAY}/disconnect`,
};

/** The topics of an authenticated device, in both directions. */
export class DeviceTopics implements TopicHandler, GatewayOwner {
  gateway: Gateway | undefined;
  private readonly subscriptions = new Subscriptions();
  private downloads: OtaDownloads | undefined;
  private callFamily = V1;

  constructor(
    private readonly service: TransportService,
    private readonly session: DeviceSession,
    private readonly outlet: ConnectionPort,
    private readonly isMqtt5: boolean,
  ) {}

  publish(topic: string, payload: Buffer, receipt: PublishReceipt): void {
    const { device } = this.session;
    const upload = device.profile.topics
      ? customUpload(device.profile.topics, topic)
      : UPLOADS.get(topic);
    if (upload !== undefined) {
      const format = upload.family.uplink(device);
      this.service.uploads.take(
        device,
        { protocol: 'mqtt', kind: upload.kind, payload, format, mqttTopic: topic },
        receipt,
      );
    } else if (topic.startsWith(GATEWAY)) {
      this.publishForChildren(topic, payload, receipt);
    } else {
      settleWith(receipt, this.request(device, topic, payload));
    }
  }

  subscribe(text: string, subscription: Subscription): number | undefined {
    const filter = filterFor(this.session.device, text);
    if (filter === undefined) return undefined;
    this.subscriptions.add(filter, subscription);
    // The SUBACK waits, so that no change made after it can overtake the subscription.
    if (filter.pushes)
      this.service.sessions.subscribe(
        this.session,
        { [filter.pushes]: true },
        this.outlet.holdOutput(),
      );
    return subscription.qos;
  }

  unsubscribe(text: string): boolean {
    const filter = filterFor(this.session.device, text);
    if (filter === undefined || !this.subscriptions.remove(filter)) return false;
    if (filter.pushes && !this.subscriptions.familyOf(filter.pushes))
      this.service.sessions.subscribe(this.session, { [filter.pushes]: false });
    return true;
  }

  close(): void {
    this.gateway?.close();
  }

  push(downlink: Downlink, acknowledged?: () => void): PushResult {
    const send = (family: Family, topic: string): PushResult =>
      this.send(
        topic,
        family.downlink(this.session.device).write(downlink, { isNumberInTopic: true }),
        acknowledged,
        expiryOf(downlink),
      );
    if (downlink.kind === 'rpcAnswer')
      return send(this.callFamily, this.callFamily.rpcResponse + String(downlink.requestId));
    const family = this.subscriptions.familyOf(downlink.kind === 'rpcPush' ? 'rpc' : 'attributes');
    if (family === undefined) return 'dropped';
    return send(
      family,
      downlink.kind === 'rpcPush' ? family.rpcRequest + String(downlink.number) : family.attributes,
    );
  }

  pushToChild(child: string, downlink: Downlink, acknowledged?: () => void): PushResult {
    const topic = CHILD_TOPICS[downlink.kind];
    if (topic === undefined || (downlink.kind === 'childDropped' && !this.isMqtt5))
      return 'dropped';
    return this.send(
      topic,
      this.session.device.formats.downlink.write(downlink, { child }),
      acknowledged,
      expiryOf(downlink),
    );
  }

  private send(
    topic: string,
    payload: Buffer,
    acknowledged?: () => void,
    expiresAt = Infinity,
  ): PushResult {
    const reply = { ...this.reply(topic, payload), expiresAt };
    if (!this.outlet.send(reply, acknowledged)) return 'dropped';
    return reply.qos === 1 ? 'awaited' : 'written';
  }

  private reply(topic: string, payload: Buffer): Reply {
    return replyOf(topic, payload, this.subscriptions.matching(topic));
  }

  private publishForChildren(topic: string, payload: Buffer, receipt: PublishReceipt): void {
    const uplink = GATEWAY_UPLINKS.get(topic);
    if (!this.session.device.isGateway)
      receipt.settle(new Refusal('forbidden', 'The device is not a gateway'));
    else if (uplink === undefined) receipt.settle(unknownTopic(topic));
    else
      (this.gateway ??= new Gateway(this.service, this.session, this)).take(
        uplink,
        payload,
        receipt,
      );
  }

  private async request(
    device: Device,
    topic: string,
    payload: Buffer,
  ): Promise<Reply | undefined> {
    const { requests } = this.service;
    if (topic === `${ME}/claim`) {
      await requests.claim(device, V1.uplink(device).read('claim', payload));
      return undefined;
    }
    const chunk = OTA_REQUEST.exec(topic);
    if (chunk !== null) return this.download(device, chunk, payload);

    const idAt = topic.lastIndexOf('/') + 1;
    const route = NUMBERED.get(topic.slice(0, idAt));
    if (route === undefined) throw unknownTopic(topic);
    const id = /^-?\d{1,10}$/.test(topic.slice(idAt)) ? Number(topic.slice(idAt)) : NaN;
    if (id !== (id | 0))
      throw new Refusal('badPayload', 'The topic must end in a 32-bit request id');
    const { kind, family } = route;
    const format = family.uplink(device);
    if (kind === 'rpcResponse') {
      await requests.reply(device, id, format.readReply(payload));
      return undefined;
    }
    const body = toObject(format.read(kind, payload), 'A request');
    if (kind === 'attributeRequest') {
      const [clientKeys, sharedKeys] = ['clientKeys', 'sharedKeys'].map((name) =>
        keysIn(body.get(name), name),
      );
      const found = await requests.attributes(device, { clientKeys, sharedKeys });
      const response = family
        .downlink(device)
        .write({ kind: 'attributeResponse', requestId: id, ...found });
      return this.reply(family.attributeResponse + String(id), response);
    }
    if (family === V1 && body.get('method') === 'getSessionLimits') {
      const text = JSON.stringify({
        maxPayloadSize: this.service.settings.NETTY_MAX_PAYLOAD_SIZE,
        maxInflightMessages: MAX_IN_FLIGHT,
        ...this.service.limits.advertised(device),
      });
      return this.reply(
        V1.rpcResponse + String(id),
        V1.downlink(device).write({ kind: 'rpcAnswer', requestId: id, text }),
      );
    }
    this.callFamily = family;
    await requests.call(this.session, id, body);
    return undefined;
  }

  private async download(
    device: Device,
    request: RegExpExecArray,
    payload: Buffer,
  ): Promise<Reply> {
    try {
      const chunk = await (this.downloads ??= new OtaDownloads(this.service)).chunk(
        device,
        request,
        payload,
      );
      return this.reply(chunk.topic, chunk.payload);
    } catch (error) {
      const { reason, message } = toRefusal(error);
      // Devices listen there for the errors of software too.
      if (reason === 'notFound') this.send('v2/fw/error', Buffer.from(message));
      throw error;
    }
  }
}

/** A profile's filters replace the two v1 topics, and come before all other topics of the device itself. */
function customUpload(
  topics: Record<UploadKind, string>,
  topic: string,
): ReturnType<typeof UPLOADS.get> {
  if (topic.startsWith(GATEWAY)) return undefined;
  const kind = (['attributes', 'telemetry'] as const).find((each) =>
    matchesFilter(topics[each], topic),
  );
  if (kind !== undefined) return { kind, family: V1 };
  return topic.startsWith(ME) ? undefined : UPLOADS.get(topic);
}
