import { Injectable } from '@nestjs/common';
import { USAGE_FEATURES, type UsageKey, type Uuid } from '@thornbill/model';
import { Jobs, Lifecycle, Settings, whenDone } from '@thornbill/runtime';
import { Queue } from './queue.js';
import { Topics } from './topics.js';

type Counts = Record<UsageKey, number>;

const NOTHING = Object.fromEntries(
  Object.values(USAGE_FEATURES).flatMap((counters) => Object.keys(counters).map((key) => [key, 0])),
) as Counts;

/** Counts what tenants use in this process, and reports it to tb-core. */
@Injectable()
export class UsageCounter {
  private counts = new Map<Uuid, Counts>();

  constructor(
    private readonly queue: Queue,
    private readonly topics: Topics,
    settings: Settings,
    lifecycle: Lifecycle,
    jobs: Jobs,
  ) {
    jobs.add({
      name: 'usage reports',
      periodMs: settings.USAGE_STATS_REPORT_INTERVAL * 1000,
      scope: 'process',
      run: () => this.report(),
    });
    lifecycle.add('services', { stop: () => this.report() });
  }

  /** To be added to at once, as in `usage.of(tenantId).emailCount++`. Each report replaces it. */
  of(tenantId: Uuid): Counts {
    let counts = this.counts.get(tenantId);
    if (counts === undefined) this.counts.set(tenantId, (counts = { ...NOTHING }));
    return counts;
  }

  private async report(): Promise<void> {
    const ts = Date.now();
    const reports = Array.from(this.counts, ([tenantId, all]) => {
      const counts = Object.fromEntries(Object.entries(all).filter(([, count]) => count > 0));
      return { tenantId, ts, counts };
    });
    this.counts = new Map();
    await Promise.all(
      reports.map((report) =>
        whenDone((done) => this.queue.send(this.topics.usage(report.tenantId), report, done)),
      ),
    );
  }
}
