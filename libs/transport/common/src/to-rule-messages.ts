import { MAX_MESSAGE_BYTES } from '@thornbill/messages';
import {
  castNumericStrings,
  type Json,
  POST_ATTRIBUTES,
  POST_TELEMETRY,
  type Protocol,
  type RuleMessage,
  type Sample,
  stringifyJson,
  toObject,
  TooLargeError,
  toSamples,
} from '@thornbill/model';
import { nextReceiveTimeUs } from '@thornbill/runtime';
import { randomUUID } from 'node:crypto';
import type { Device } from './device.js';
import type { DeviceClocks } from './device-clocks.js';
import type { PayloadFormat } from './payloads/payload-format.js';

export type UploadKind = 'telemetry' | 'attributes';

export type Upload = {
  readonly protocol: Protocol;
  readonly kind: UploadKind;
  readonly mqttTopic?: string;
  /** For attributes of the shared scope. */
  readonly isShared?: boolean;
} & ({ readonly payload: Buffer; readonly format: PayloadFormat } | { readonly body: Json });

export interface Converted {
  readonly body: Json;
  readonly samples: Sample[];
  readonly messages: RuleMessage[];
  readonly dataPoints: number;
  readonly dataLength: number;
}

const MAX_SAMPLES = 100_000;
/** Leaves room for a message's ids, names and topic. */
const MAX_DATA_BYTES = MAX_MESSAGE_BYTES - 128 * 1024;

/** All of the upload or, by a `BadInputError`, none of it. */
export function toRuleMessages(
  device: Device,
  upload: Upload,
  castsStrings: boolean,
  clocks: DeviceClocks,
  now: number,
): Converted {
  const isTelemetry = upload.kind === 'telemetry';
  const messages: RuleMessage[] = [];
  let dataPoints = 0;
  let dataLength = 0;
  let serverTs: number | undefined;
  const body = 'body' in upload ? upload.body : upload.format.read(upload.kind, upload.payload);
  const samples = samplesOf(upload.kind, body);
  for (const sample of samples) {
    const data = dataOf(sample, castsStrings);
    dataPoints += sample.members.size;
    dataLength += data.length;
    const deviceName = device.name;
    const deviceType = device.profile.name;
    const metadata: Record<string, string> = isTelemetry
      ? {
          deviceName,
          deviceType,
          ts: String(sample.ts ?? (serverTs ??= clocks.next(device.id, now))),
        }
      : { deviceName, deviceType, notifyDevice: 'false' };
    if (upload.mqttTopic !== undefined && device.profile.transportType === 'MQTT') {
      metadata.mqttTopic = upload.mqttTopic;
    }
    if (upload.isShared) metadata.scope = 'SHARED_SCOPE';
    messages.push({
      id: randomUUID(),
      tenantId: device.tenantId,
      customerId: device.customerId,
      originator: device.originator,
      senderId: device.id,
      type: isTelemetry ? POST_TELEMETRY : POST_ATTRIBUTES,
      ts: now,
      receivedUs: nextReceiveTimeUs(),
      metadata,
      data,
      ruleChainId: device.profile.ruleChainId,
      ruleNodeId: undefined,
    });
  }
  return { body, samples, messages, dataPoints, dataLength };
}

function samplesOf(kind: UploadKind, json: Json): Sample[] {
  if (kind === 'attributes') return [{ ts: undefined, members: toObject(json, 'Attributes') }];
  if (Array.isArray(json) && json.length > MAX_SAMPLES) {
    throw new TooLargeError(`An upload exceeds the limit of ${MAX_SAMPLES} elements`);
  }
  return toSamples(json);
}

function dataOf({ members }: Sample, castsStrings: boolean): string {
  for (const [key, value] of members) if (value === null) members.delete(key);
  if (castsStrings) castNumericStrings(members);
  const data = stringifyJson(members);
  // A UTF-16 unit takes at most three bytes, so most texts need no measuring.
  if (data.length * 3 > MAX_DATA_BYTES && Buffer.byteLength(data) > MAX_DATA_BYTES) {
    throw new TooLargeError(`One object exceeds the limit of ${MAX_DATA_BYTES} bytes`);
  }
  return data;
}
