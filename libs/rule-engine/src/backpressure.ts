import { Injectable } from '@nestjs/common';
import type { Backlog, HeldLanes } from '@thornbill/entity-state';
import type { Uuid } from '@thornbill/model';
import { ServiceBus, Queue } from '@thornbill/queue';
import { Jobs, Metrics, Settings } from '@thornbill/runtime';
import { entityOf } from './processing/lanes.js';

const CHECK_PERIOD_MS = 250;
/** Transports forget a pause after three seconds. */
const REPEAT_MS = 1000;
/** Counting a long backlog takes time, and gets no more than a twentieth of it. */
const PAUSE_PER_COUNTING_MS = 20;

/**
 * Stops the transports from acknowledging for a backlog that they cannot see: one that has moved
 * to the held table, or one that chains make by queueing messages again.
 */
@Injectable()
export class Backpressure {
  private readonly partitions = new Map<string, HeldLanes>();
  /** By partition, the tenants whose chains have found it full. */
  private readonly senders = new Map<string, Set<Uuid>>();
  private readonly bound: Backlog;
  private due = new Map<string, number>();
  private heldOver: Uuid[] = [];
  private countAt = 0;
  private toldAt = -Infinity;

  constructor(
    private readonly queue: Queue,
    private readonly bus: ServiceBus,
    settings: Settings,
    metrics: Metrics,
    jobs: Jobs,
  ) {
    this.bound = {
      count: settings.THORNBILL_QUEUE_MAX_BACKLOG,
      bytes: settings.THORNBILL_QUEUE_MAX_BACKLOG_BYTES,
    };
    metrics.gauge(
      'held_messages_due',
      'Held messages that wait only for their turn.',
      ['topic'],
      () => [...this.due].map(([topic, count]) => [{ topic }, count] as const),
    );
    jobs.add({
      name: 'backpressure',
      periodMs: CHECK_PERIOD_MS,
      scope: 'process',
      run: () => this.check(),
    });
  }

  /** Replaces the partition's earlier lanes. Closed ones count as empty. */
  watch(partition: string, lanes: HeldLanes): void {
    this.partitions.set(partition, lanes);
  }

  noteSend(partition: string, tenantId: Uuid): void {
    if (!this.queue.hasRoom(partition))
      this.senders.set(partition, (this.senders.get(partition) ?? new Set()).add(tenantId));
  }

  private async check(): Promise<void> {
    if (performance.now() >= this.countAt) await this.countHeld();
    for (const partition of this.senders.keys())
      if (this.queue.hasRoom(partition)) this.senders.delete(partition);
    const ids = new Set([
      ...this.heldOver,
      ...[...this.senders.values()].flatMap((each) => [...each]),
    ]);
    if (ids.size === 0 || performance.now() - this.toldAt < REPEAT_MS - CHECK_PERIOD_MS) return;
    this.toldAt = performance.now();
    await this.bus.broadcast([{ kind: 'intakePaused', ids: [...ids] }]);
  }

  /** A tenant is paused at the bound. One device is paused at half of it, which spares the tenant's others. */
  private async countHeld(): Promise<void> {
    const startedAt = performance.now();
    const over: Uuid[] = [];
    const due = new Map<string, number>();
    for (const [partition, lanes] of this.partitions) {
      const tenants = new Map<Uuid, Backlog>();
      due.set(partition, 0);
      for (const { lane, tenantId, ...own } of await lanes.backlog(this.bound.count)) {
        const { count = 0, bytes = 0 } = tenants.get(tenantId) ?? {};
        tenants.set(tenantId, { count: count + own.count, bytes: bytes + own.bytes });
        due.set(partition, (due.get(partition) ?? 0) + own.count);
        const entityId = entityOf(lane);
        if (entityId !== undefined && this.shareOfBound(own) >= 0.5) over.push(entityId);
      }
      for (const [tenantId, all] of tenants) if (this.shareOfBound(all) >= 1) over.push(tenantId);
    }
    [this.heldOver, this.due] = [over, due];
    const now = performance.now();
    this.countAt = now + Math.min((now - startedAt) * PAUSE_PER_COUNTING_MS, 10 * REPEAT_MS);
  }

  private shareOfBound({ count, bytes }: Backlog): number {
    return Math.max(count / this.bound.count, bytes / this.bound.bytes);
  }
}
