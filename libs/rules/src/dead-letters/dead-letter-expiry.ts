import { Injectable } from '@nestjs/common';
import { Database } from '@thornbill/database';
import { ruleMessageCodec } from '@thornbill/messages';
import type { Uuid } from '@thornbill/model';
import { expiryTime, Jobs, Settings } from '@thornbill/runtime';
import { DeadLetterSlices, type SliceUser } from './dead-letter-slices.js';
import { DeadLetterTotals } from './dead-letter-totals.js';

const DAY_MS = 86_400_000;
const PERIOD_MS = 3_600_000;

// Skips through the index from tenant to tenant, since letters of readings may be many.
const DELETED_TENANTS = `
  WITH RECURSIVE owner AS (
    (SELECT tenant_id AS id FROM dead_letter ORDER BY 1 LIMIT 1)
    UNION ALL
    SELECT (SELECT tenant_id FROM dead_letter WHERE tenant_id > owner.id ORDER BY 1 LIMIT 1)
    FROM owner WHERE id IS NOT NULL
  ) SELECT id FROM owner WHERE id IS NOT NULL AND NOT EXISTS (SELECT FROM tenant WHERE tenant.id = owner.id)`;

/** Removes the old letters that hold no readings, and all those of deleted tenants. */
@Injectable()
export class DeadLetterExpiry {
  constructor(
    private readonly database: Database,
    private readonly slices: DeadLetterSlices,
    private readonly totals: DeadLetterTotals,
    private readonly settings: Settings,
    jobs: Jobs,
  ) {
    jobs.add({
      name: 'dead letter expiry',
      periodMs: PERIOD_MS,
      scope: 'cluster',
      run: (signal) => this.run(expiryTime(), signal),
    });
  }

  async run(now: number, signal?: AbortSignal): Promise<void> {
    await this.totals.reconcile();
    for (const { id } of await this.database.query<{ id: Uuid }>(DELETED_TENANTS))
      await this.slices.take({ condition: 'tenant_id = $1', values: [id] }, { signal });
    const values = [now - this.settings.THORNBILL_DEAD_LETTER_TTL_DAYS * DAY_MS];
    const isDue = "kind <> 'readings' AND created_time < $1";
    const isUnknown = "kind = 'unknown' AND tenant_id IS NOT NULL";
    await this.slices.take({ condition: `${isDue} AND NOT (${isUnknown})`, values }, { signal });
    await this.slices.take(
      { condition: `${isDue} AND ${isUnknown}`, values },
      { use: keepReadings, signal },
    );
  }
}

const keepReadings: SliceUser = async (transaction, letters) => {
  const ids = letters
    .filter(({ record }) => ruleMessageCodec.decode(record).senderId !== undefined)
    .map(({ id }) => id);
  await transaction.query("UPDATE dead_letter SET kind = 'readings' WHERE id = ANY($1)", [ids]);
  return ids;
};
