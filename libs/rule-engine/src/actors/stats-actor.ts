import type { Actor } from '@thornbill/actors';
import type { Uuid } from '@thornbill/model';
import type { EventRecorder } from '@thornbill/rules';
import type { Metrics } from '@thornbill/runtime';
import type { NodeStats } from './mail.js';

const EVENT_PAUSE_MS = 3_600_000;

/** Turns the counts that nodes report into metrics, and into a `STATS` event per node and hour. */
export class StatsActor implements Actor<NodeStats> {
  private readonly totals = new Map<Uuid, NodeStats>();
  private timer: NodeJS.Timeout | undefined;

  constructor(
    private readonly metrics: Metrics,
    private readonly events: Pick<EventRecorder, 'record'>,
  ) {}

  start(): void {
    this.timer = setInterval(() => this.recordEvents(), EVENT_PAUSE_MS);
  }

  receive(stats: NodeStats): void {
    const labels = { node: stats.nodeType.slice(stats.nodeType.lastIndexOf('.') + 1) };
    this.metrics.counter(
      'rule_node_executions_total',
      'Messages that nodes have processed.',
      labels,
    ).count += stats.processed;
    this.metrics.counter(
      'rule_node_failures_total',
      'Those that ended in Failure.',
      labels,
    ).count += stats.failed;
    const { processed = 0, failed = 0 } = this.totals.get(stats.nodeId) ?? {};
    this.totals.set(stats.nodeId, {
      ...stats,
      processed: processed + stats.processed,
      failed: failed + stats.failed,
    });
  }

  stop(): void {
    clearInterval(this.timer);
    this.recordEvents();
  }

  private recordEvents(): void {
    for (const { tenantId, nodeId, processed, failed } of this.totals.values()) {
      this.events.record({
        tenantId,
        entityId: nodeId,
        type: 'STATS',
        body: { messagesProcessed: processed, errorsOccurred: failed },
      });
    }
    this.totals.clear();
  }
}
