import { Injectable } from '@nestjs/common';
import { Queue } from '@thornbill/queue';
import { nextReceiveTimeUs } from '@thornbill/runtime';
import { randomUUID } from 'node:crypto';
import { Admission, serverBusy } from './admission.js';
import { CoreLink } from './core-link.js';
import type { Device } from './device.js';
import { Refusal, toRefusal } from './refusals.js';
import { TrafficLimits } from './traffic-limits.js';
import type { Receipt } from './uploads.js';

const OVERHEAD_BYTES = 1024;

/** Has tb-core keep, as dead letters, the publishes that are of no use and whose sender cannot be told so. */
@Injectable()
export class RefusedPayloads {
  constructor(
    private readonly queue: Queue,
    private readonly core: CoreLink,
    private readonly admission: Admission,
    private readonly limits: TrafficLimits,
  ) {}

  keep(
    device: Device,
    { topic, payload }: { readonly topic: string; readonly payload: Buffer },
    cause: Refusal,
    receipt: Receipt,
  ): void {
    const refusal = this.refusalFor(device);
    if (refusal !== undefined) {
      receipt.settle(refusal);
      return;
    }
    const bytes = OVERHEAD_BYTES + 2 * (topic.length + payload.length);
    const stamp = { id: randomUUID(), receivedUs: nextReceiveTimeUs() };
    this.admission.hold(bytes);
    this.core.send(
      device,
      { kind: 'refusedPayload', ...stamp, topic, payload, cause: cause.message },
      (error) => {
        receipt.settle(error && toRefusal(error));
        this.admission.release(bytes);
      },
    );
  }

  private refusalFor(device: Device): Refusal | undefined {
    if (device.fullLetterKinds?.includes('refused'))
      return new Refusal(
        'deadLettersFull',
        'The device has too many dead letters of invalid publishes. No more of those are acknowledged until some are deleted',
      );
    return this.queue.hasRoom(device.coreTopic.name)
      ? this.limits.refusalFor(device)
      : serverBusy();
  }
}
