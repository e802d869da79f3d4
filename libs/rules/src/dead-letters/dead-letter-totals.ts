import { Injectable } from '@nestjs/common';
import { Database, type Transaction } from '@thornbill/database';
import { Changes, credentialsCacheKeys, DeadLetterLimits } from '@thornbill/entities';
import type { Uuid } from '@thornbill/model';
import { Settings } from '@thornbill/runtime';

/** What one letter adds to the total of the device that sent it. */
export interface Counted {
  readonly tenantId: Uuid | null;
  readonly senderId: Uuid | null;
  readonly kind: string;
  readonly countedBytes: number;
}

export const COUNTED_COLUMNS =
  'tenant_id AS "tenantId", sender_id AS "senderId", kind, counted_bytes AS "countedBytes"';

export class StoredDeadLetterLimits extends DeadLetterLimits {
  readonly fullKindsSql = `ARRAY(SELECT kind FROM dead_letter_total total
    WHERE total.sender_id = device.id AND total.tenant_id = device.tenant_id AND is_full)`;
}

// Rows are locked in key order, so that writers cannot deadlock.
const ADD = `
  INSERT INTO dead_letter_total (sender_id, tenant_id, kind, bytes)
  SELECT sender_id, tenant_id, kind, sum(bytes)
  FROM unnest($1::uuid[], $2::uuid[], $3::text[], $4::int[]) AS change (sender_id, tenant_id, kind, bytes)
  GROUP BY 1, 2, 3 ORDER BY 1, 2, 3
  ON CONFLICT (sender_id, tenant_id, kind) DO UPDATE SET bytes = dead_letter_total.bytes + excluded.bytes
  RETURNING sender_id AS "senderId", is_full <> (bytes >= $5) AS "hasCrossed"`;

/** The bytes of each device's dead letters. Transports are told when a device crosses the bound. */
@Injectable()
export class DeadLetterTotals {
  private readonly maxBytes: number;

  constructor(
    private readonly database: Database,
    private readonly changes: Changes,
    settings: Settings,
  ) {
    this.maxBytes = settings.THORNBILL_DEAD_LETTER_MAX_BYTES_PER_DEVICE;
  }

  add(transaction: Transaction, letters: readonly Counted[]): Promise<void> {
    return this.change(transaction, letters, 1);
  }

  subtract(transaction: Transaction, letters: readonly Counted[]): Promise<void> {
    return this.change(transaction, letters, -1);
  }

  /** Applies a bound that was changed, and forgets the totals that came down to nothing. */
  async reconcile(): Promise<void> {
    const senders = await this.database.query<{ id: Uuid }>(
      'SELECT DISTINCT sender_id AS id FROM dead_letter_total WHERE is_full <> (bytes >= $1)',
      [this.maxBytes],
    );
    for (const { id } of senders)
      await this.database.transaction((transaction) => this.updateFlags(transaction, id));
    await this.database.query(
      `DELETE FROM dead_letter_total WHERE (sender_id, tenant_id, kind) IN (
         SELECT sender_id, tenant_id, kind FROM dead_letter_total WHERE bytes = 0 AND NOT is_full FOR UPDATE SKIP LOCKED)`,
    );
  }

  private async change(
    transaction: Transaction,
    letters: readonly Counted[],
    sign: 1 | -1,
  ): Promise<void> {
    const counted = letters.filter(({ senderId }) => senderId !== null);
    if (counted.length === 0) return;
    const totals = await transaction.query<{ senderId: Uuid; hasCrossed: boolean }>(ADD, [
      counted.map(({ senderId }) => senderId),
      counted.map(({ tenantId }) => tenantId),
      counted.map(({ kind }) => kind),
      counted.map(({ countedBytes }) => sign * countedBytes),
      this.maxBytes,
    ]);
    for (const { senderId, hasCrossed } of totals)
      if (hasCrossed) await this.updateFlags(transaction, senderId);
  }

  private async updateFlags(transaction: Transaction, id: Uuid): Promise<void> {
    const [changed] = await transaction.query<{ tenantId: Uuid }>(
      `UPDATE dead_letter_total SET is_full = NOT is_full WHERE sender_id = $1 AND is_full <> (bytes >= $2)
       RETURNING tenant_id AS "tenantId"`,
      [id, this.maxBytes],
    );
    if (changed === undefined) return;
    this.changes.announce(transaction, {
      tenantId: changed.tenantId,
      entityId: { entityType: 'DEVICE', id },
      deleted: false,
      staleCacheKeys: await credentialsCacheKeys(transaction, [id]),
    });
  }
}
