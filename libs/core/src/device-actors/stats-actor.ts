import type { Actor } from '@thornbill/actors';
import type { Uuid } from '@thornbill/model';
import type { Metrics } from '@thornbill/runtime';
import type { TenantCounts } from './mail.js';

/** Turns what tenants' actors count into metrics. */
export class StatsActor implements Actor<TenantCounts> {
  private readonly counts = new Map<Uuid, TenantCounts>();

  constructor(metrics: Metrics) {
    const gauge = (of: 'actors' | 'sessions' | 'calls', help: string): void =>
      metrics.gauge(`device_${of}`, help, [], () => [
        [{}, [...this.counts.values()].reduce((sum, each) => sum + each[of], 0)],
      ]);
    gauge('actors', 'Device actors that are running.');
    gauge('sessions', 'Sessions that device actors know.');
    gauge('calls', 'RPCs that wait for their device.');
  }

  receive(counts: TenantCounts): void {
    if (counts.actors === 0) this.counts.delete(counts.tenantId);
    else this.counts.set(counts.tenantId, counts);
  }
}
