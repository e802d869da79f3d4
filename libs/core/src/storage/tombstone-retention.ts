import { Injectable } from '@nestjs/common';
import { HeldMessageTable } from '@thornbill/entity-state';
import { DeadLetterService } from '@thornbill/rules';
import { nextReceiveTimeUs } from '@thornbill/runtime';
import { type OldestPending, TimeSeriesStore } from '@thornbill/telemetry';

const ROUNDS_PER_CENSUS = 120;

/**
 * Keeps the tombstone of a deleted range for as long as an older message can come. Such a message
 * rests in a table, where a census finds it, or is in the queues, which it has left by the next
 * census. So a tombstone goes when two censuses in a row have found nothing older.
 */
@Injectable()
export class TombstoneRetention {
  private last: (OldestPending & { readonly round: number }) | undefined;

  constructor(
    private readonly held: HeldMessageTable,
    private readonly deadLetters: DeadLetterService,
    private readonly store: TimeSeriesStore,
  ) {}

  async onRoundEnded(round: number): Promise<void> {
    const { last } = this;
    if (last !== undefined && round < last.round + ROUNDS_PER_CENSUS) return;
    const census = {
      round,
      receivedUs: Math.min(nextReceiveTimeUs(), (await this.held.oldestReceiveTime()) ?? Infinity),
      byTenant: await this.deadLetters.oldestReceiveTimes(),
    };
    this.last = census;
    if (last !== undefined) await this.store.removeTombstones(olderOf(last, census));
  }
}

function olderOf(a: OldestPending, b: OldestPending): OldestPending {
  const byTenant = new Map(a.byTenant);
  for (const [tenantId, receivedUs] of b.byTenant)
    byTenant.set(tenantId, Math.min(receivedUs, byTenant.get(tenantId) ?? Infinity));
  return { receivedUs: Math.min(a.receivedUs, b.receivedUs), byTenant };
}
