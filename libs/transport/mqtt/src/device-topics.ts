import { parseJson, toObject } from '@thornbill/model';
import {
  type Device,
  type Receipt,
  Refusal,
  toRefusal,
  type TransportService,
  type UploadKind,
} from '@thornbill/transport-common';
import { MAX_GRANTED_QOS } from './wire/wire.js';

const ME = 'v1/devices/me';

const UPLOAD_TOPICS = new Map<string, UploadKind>([
  [`${ME}/telemetry`, 'telemetry'],
  ['v2/t', 'telemetry'],
  ['v2/t/j', 'telemetry'],
  [`${ME}/attributes`, 'attributes'],
  ['v2/a', 'attributes'],
  ['v2/a/j', 'attributes'],
]);

const RPC_REQUEST = /^v1\/devices\/me\/rpc\/request\/(-?\d{1,10})$/;
const RPC_RESPONSES = `${ME}/rpc/response/+`;

/** Topics of ThingsBoard's API that are not served. Unlike unknown ones, they are never acknowledged. */
const UNSUPPORTED =
  /^(v1\/devices\/me\/(attributes\/request\/|rpc\/|claim$)|v1\/gateway\/|v2\/([ta]\/p$|a\/req\/|r\/|[fs]w\/request\/)|\/provision\/request$)/;

/** Compared as literal text: `#` and `v1/devices/me/#` are refused. */
const FILTERS: ReadonlySet<string> = new Set([
  `${ME}/attributes`,
  `${ME}/attributes/response/+`,
  `${ME}/rpc/request/+`,
  RPC_RESPONSES,
  ...['', '/j', '/p'].flatMap((format) => [
    `v2/a${format}`,
    `v2/a/res${format}/+`,
    `v2/r/req${format}/+`,
    `v2/r/res${format}/+`,
  ]),
  ...['fw', 'sw'].flatMap((kind) => [
    `v2/${kind}/response/+/chunk/+`,
    `v2/${kind}/response/+`,
    `v2/${kind}/error`,
  ]),
  'v1/gateway/attributes',
  'v1/gateway/attributes/response',
  'v1/gateway/rpc',
]);

export interface Reply {
  readonly topic: string;
  readonly payload: Buffer;
  readonly qos: 0 | 1;
}

export interface PublishReceipt extends Receipt {
  /** Sent straight after the acknowledgement. */
  reply: Reply | undefined;
}

export function sessionLimits(maxPayloadSize: number, maxInflightMessages: number): Buffer {
  const rateLimits = { messages: null, telemetryMessages: null, telemetryDataPoints: null };
  return Buffer.from(JSON.stringify({ maxPayloadSize, maxInflightMessages, rateLimits }));
}

/** What one connection's topics mean. They are endpoints, private to it. */
export class DeviceTopics {
  private subscriptions: Map<string, 0 | 1> | undefined;

  constructor(
    private readonly service: TransportService,
    private readonly limits: Buffer,
  ) {}

  publish(device: Device, topic: string, payload: Buffer, receipt: PublishReceipt): void {
    const kind = UPLOAD_TOPICS.get(topic);
    if (kind !== undefined) {
      const upload = { protocol: 'mqtt', kind, payload, mqttTopic: topic } as const;
      this.service.uploads.take(device, upload, receipt);
      return;
    }
    let refusal: Refusal | undefined;
    try {
      receipt.reply = this.answer(topic, payload);
    } catch (error) {
      refusal = toRefusal(error);
    }
    receipt.settle(refusal);
  }

  subscribe(filter: string, qos: number): number | undefined {
    if (!FILTERS.has(filter)) return undefined;
    const granted = qos === 0 ? 0 : MAX_GRANTED_QOS;
    (this.subscriptions ??= new Map()).set(filter, granted);
    return granted;
  }

  unsubscribe(filter: string): boolean {
    return this.subscriptions?.delete(filter) ?? false;
  }

  private answer(topic: string, payload: Buffer): Reply {
    const requestId = RPC_REQUEST.exec(topic)?.[1];
    if (requestId !== undefined && methodOf(payload) === 'getSessionLimits') {
      const qos = this.subscriptions?.get(RPC_RESPONSES) ?? 1;
      return { topic: `${ME}/rpc/response/${requestId}`, payload: this.limits, qos };
    }
    // As JSON, because an MQTT string may hold no control character.
    const name = JSON.stringify(topic.slice(0, 100));
    throw UNSUPPORTED.test(topic)
      ? new Refusal('unsupported', `This request on topic ${name} is not supported`)
      : new Refusal('unknownEndpoint', `Unknown topic ${name}`);
  }
}

function methodOf(payload: Buffer): unknown {
  return toObject(parseJson(payload.toString()), 'An RPC request').get('method');
}
