import { Injectable } from '@nestjs/common';
import type { Uuid } from '@thornbill/model';
import { Queue, Topics } from '@thornbill/queue';
import { Lifecycle, whenDone } from '@thornbill/runtime';

const REPORT_EVERY_MS = 10_000;

type Counts = Record<'transportMsgCount' | 'transportDataPointsCount', number>;

/** Tells tb-core how much each tenant's devices have sent. */
@Injectable()
export class UsageReporter {
  private counts = new Map<Uuid, Counts>();

  constructor(
    private readonly queue: Queue,
    private readonly topics: Topics,
    lifecycle: Lifecycle,
  ) {
    lifecycle.repeat('transport usage', REPORT_EVERY_MS, () => this.report());
    lifecycle.add('services', { stop: () => this.report() });
  }

  add(tenantId: Uuid, messages: number, dataPoints: number): void {
    const counts = this.counts.get(tenantId);
    if (counts !== undefined) {
      counts.transportMsgCount += messages;
      counts.transportDataPointsCount += dataPoints;
    } else if (messages > 0) {
      this.counts.set(tenantId, {
        transportMsgCount: messages,
        transportDataPointsCount: dataPoints,
      });
    }
  }

  private async report(): Promise<void> {
    const ts = Date.now();
    const reports = Array.from(this.counts, ([tenantId, counts]) => ({ tenantId, ts, counts }));
    this.counts = new Map();
    await Promise.all(
      reports.map((report) =>
        whenDone((done) => this.queue.send(this.topics.usage(report.tenantId), report, done)),
      ),
    );
  }
}
