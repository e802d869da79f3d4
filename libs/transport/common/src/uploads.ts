import { Injectable } from '@nestjs/common';
import { type Protocol, PROTOCOLS, QuotaSpentError } from '@thornbill/model';
import { Queue, UsageCounter } from '@thornbill/queue';
import { afterAll, Metrics, Settings, type Tally } from '@thornbill/runtime';
import { Admission } from './admission.js';
import { CoreLink } from './core-link.js';
import type { Device } from './device.js';
import { DeviceClocks } from './device-clocks.js';
import { deadLettersFull, Refusal, toRefusal } from './refusals.js';
import { type Converted, toRuleMessages, type Upload } from './to-rule-messages.js';
import { TrafficLimits } from './traffic-limits.js';
import { UploadWarnings } from './upload-warnings.js';

export interface Receipt {
  /** Called once. Without a refusal, the whole upload is durable and may be acknowledged. */
  settle(refusal?: Refusal): void;
}

/** About what a message costs in memory beside its data, which is held as text and as bytes. */
const MESSAGE_OVERHEAD_BYTES = 1024;
const MAX_DELAY_MS = 1000;

/** Takes telemetry and attributes from a device to its rule engine queue. */
@Injectable()
export class Uploads {
  private readonly clocks = new DeviceClocks();
  private readonly accepted: Record<Protocol, Tally>;

  constructor(
    private readonly queue: Queue,
    private readonly admission: Admission,
    private readonly usage: UsageCounter,
    private readonly limits: TrafficLimits,
    private readonly core: CoreLink,
    private readonly warnings: UploadWarnings,
    private readonly settings: Settings,
    metrics: Metrics,
  ) {
    const tally = (protocol: Protocol): Tally =>
      metrics.counter('transport_messages_total', 'Device messages made durable.', { protocol });
    this.accepted = Object.fromEntries(
      PROTOCOLS.map((protocol) => [protocol, tally(protocol)]),
    ) as Record<Protocol, Tally>;
  }

  /** For protocols that answer each request, and cannot pause their sender. */
  offer(device: Device, upload: Upload, receipt: Receipt): void {
    const refusal = this.admission.refusalFor(device) ?? this.tooFast(device);
    if (refusal === undefined) this.take(device, upload, receipt);
    else receipt.settle(refusal);
  }

  /** The caller has asked `Admission`. A bad payload is refused before this returns. */
  take(device: Device, upload: Upload, receipt: Receipt): void {
    const now = Date.now();
    this.core.noteActivity(device, now);
    const castsStrings = this.settings.JSON_TYPE_CAST_ENABLED || device.tenant.castNumericStrings;
    let converted: Converted;
    try {
      if (device.tenant.isQuotaSpent) throw new QuotaSpentError('transport');
      if (device.fullLetterKinds?.includes('readings')) throw deadLettersFull(device);
      converted = toRuleMessages(device, upload, castsStrings, this.clocks, now);
    } catch (error) {
      receipt.settle(toRefusal(error));
      return;
    }
    const { messages, dataPoints, dataLength } = converted;
    const refusal = this.limits.refusalFor(device, dataPoints);
    if (refusal !== undefined) {
      receipt.settle(refusal);
      return;
    }
    this.warnings.check(device, converted.body, converted.samples, now);
    const { length: count } = messages;
    const { protocol } = upload;
    const bytes = count * MESSAGE_OVERHEAD_BYTES + dataLength * 2;
    const delayMs = this.clocks.delayMs(device.id, now);

    this.admission.hold(bytes);
    const done = afterAll(count, (error) => {
      if (error === undefined) {
        this.accepted[protocol].count += count;
        const used = this.usage.of(device.tenantId);
        used.transportMsgCount += count;
        used.transportDataPointsCount += dataPoints;
      }
      if (error !== undefined) receipt.settle(toRefusal(error));
      else if (delayMs === 0) receipt.settle();
      else setTimeout(() => receipt.settle(), delayMs);
      this.admission.release(bytes);
    });
    for (const message of messages) this.queue.send(device.topic, message, done);
  }

  /** A sender that does not wait for its answers is not slowed by their delay. */
  private tooFast(device: Device): Refusal | undefined {
    return this.clocks.delayMs(device.id, Date.now()) > MAX_DELAY_MS
      ? new Refusal('busy', 'Over 1,000 uploads a second need a "ts" of their own')
      : undefined;
  }
}
