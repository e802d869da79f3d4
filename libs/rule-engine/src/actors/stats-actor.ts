import type { Actor } from '@thornbill/actors';
import type { Logger, Metrics } from '@thornbill/runtime';
import type { NodeStats } from './mail.js';

/** Turns the counts that nodes report into metrics, and names the nodes that fail. */
export class StatsActor implements Actor<NodeStats> {
  constructor(
    private readonly metrics: Metrics,
    private readonly logger: Logger,
  ) {}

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
    if (stats.failed > 0) this.logger.info(stats, 'A rule node had failures');
  }
}
