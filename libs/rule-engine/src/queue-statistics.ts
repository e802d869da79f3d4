import { Injectable } from '@nestjs/common';
import { systemScope } from '@thornbill/entities';
import type { Uuid } from '@thornbill/model';
import { QueueStatsService } from '@thornbill/rules';
import { Jobs, Lifecycle, Metrics, Self, Settings } from '@thornbill/runtime';

/** ThingsBoard's keys. Those that start with `tmp` count attempts that will be retried. */
const NONE = { successfulMsgs: 0, failedMsgs: 0, timeoutMsgs: 0, tmpFailed: 0, tmpTimeout: 0 };

export type AttemptResult = keyof typeof NONE;
export type CountAttempt = (tenantId: Uuid, result: AttemptResult) => void;

/** Counts how messages end: for the operator as a metric, and for each tenant as time series. */
@Injectable()
export class QueueStatistics {
  /** By queue name and tenant, since the last report. */
  private readonly queues = new Map<string, Map<Uuid, typeof NONE>>();

  constructor(
    private readonly stats: QueueStatsService,
    private readonly metrics: Metrics,
    private readonly self: Self,
    { TB_QUEUE_RULE_ENGINE_STATS_PRINT_INTERVAL_MS: periodMs }: Settings,
    lifecycle: Lifecycle,
    jobs: Jobs,
  ) {
    jobs.add({ name: 'queue statistics', periodMs, scope: 'process', run: () => this.report() });
    // Once the consumers have drained.
    lifecycle.add('membership', { stop: () => this.report() });
  }

  counterFor(queue: string): CountAttempt {
    const total = this.metrics.counter(
      'rule_engine_messages_total',
      'Messages taken through rule chains.',
      { queue },
    );
    const tenants = this.queues.get(queue) ?? new Map<Uuid, typeof NONE>();
    this.queues.set(queue, tenants);
    return (tenantId, result) => {
      total.count++;
      let counts = tenants.get(tenantId);
      if (counts === undefined) tenants.set(tenantId, (counts = { ...NONE }));
      counts[result]++;
    };
  }

  private async report(): Promise<void> {
    for (const [queueName, tenants] of this.queues) {
      if (tenants.size === 0) continue;
      const counts = [...tenants].map(([tenantId, each]) => {
        const totalMsgs = each.successfulMsgs + each.failedMsgs + each.timeoutMsgs;
        return [tenantId, { ...each, totalMsgs }] as const;
      });
      tenants.clear();
      const source = { queueName, serviceId: this.self.serviceId };
      await this.stats.record(systemScope('queue statistics'), source, new Map(counts));
    }
  }
}
