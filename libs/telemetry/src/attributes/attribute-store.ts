import { Injectable } from '@nestjs/common';
import { Database, isDataFault } from '@thornbill/database';
import type { AttributeScope, Uuid, Value } from '@thornbill/model';
import { type Done, GroupCommit, Lifecycle, Metrics } from '@thornbill/runtime';
import { arrayLiteral } from '../array-literal.js';
import { BATCH_WEIGHT, weightOf } from '../batch-weight.js';
import type { Owner } from '../owner.js';
import { fromStored, toStored } from '../stored-value.js';

export interface Attribute {
  readonly scope: AttributeScope;
  readonly key: string;
  readonly value: Value;
  readonly lastUpdateTs: number;
}

export interface AttributeWrite extends Owner {
  readonly scope: AttributeScope;
  /** Between two writes of one attribute, the higher wins, whichever arrives last. */
  readonly receivedUs: number;
  /** `null` deletes. The caller has checked the keys with `keyProblem`. */
  readonly values: ReadonlyMap<string, Value | null>;
  /** An equal value leaves `lastUpdateTs` as it was. */
  readonly onlyOnChange?: boolean;
}

// An unchanged value still moves received_us, or a replay of the write before it would win.
const WRITE = {
  name: 'attribute_write',
  text: `
    INSERT INTO attribute AS held (entity_id, scope, key, tenant_id, received_us, last_update_ts, value)
    SELECT entity_id, scope, key, tenant_id, received_us, received_us / 1000, nullif(value, 'null')
    FROM ROWS FROM (
      unnest($1::uuid[]), unnest($2::text[]), unnest($3::text[]), unnest($4::uuid[]), unnest($5::bigint[]),
      jsonb_array_elements($6)
    ) AS incoming (entity_id, scope, key, tenant_id, received_us, value) ORDER BY 1, 2, 3
    ON CONFLICT (entity_id, scope, key) DO UPDATE SET
      value = excluded.value,
      received_us = excluded.received_us,
      last_update_ts = CASE WHEN $7 AND held.value::text = excluded.value::text
                            THEN held.last_update_ts ELSE excluded.last_update_ts END
    WHERE excluded.received_us >= held.received_us AND excluded.tenant_id = held.tenant_id`,
};

@Injectable()
export class AttributeStore {
  private readonly everyWrite = this.writer(false);
  private readonly changesOnly = this.writer(true);

  constructor(
    private readonly database: Database,
    private readonly metrics: Metrics,
    lifecycle: Lifecycle,
  ) {
    lifecycle.add('services', {
      stop: () => Promise.all([this.everyWrite.idle(), this.changesOnly.idle()]),
    });
  }

  /** Batched. `done` gets no error only once the write is durable. An outage is waited out. */
  save(write: AttributeWrite, done: Done): void {
    (write.onlyOnChange ? this.changesOnly : this.everyWrite).add(write, done);
  }

  /** Sorted by scope (client, server, shared), then key. Without `keys`, all. */
  async find(
    { tenantId, entityId }: Owner,
    scopes: readonly AttributeScope[],
    keys?: readonly string[],
  ): Promise<Attribute[]> {
    const rows = await this.database.query<Omit<Attribute, 'value'> & { stored: string }>(
      `SELECT scope, key, last_update_ts AS "lastUpdateTs", value::text AS stored FROM attribute
       WHERE entity_id = $1 AND tenant_id = $2 AND scope = ANY($3) AND ($4::text[] IS NULL OR key = ANY($4))
         AND value IS NOT NULL ORDER BY scope, key`,
      [entityId, tenantId, scopes, keys],
    );
    return rows.map(({ stored, ...attribute }) => ({ ...attribute, value: fromStored(stored) }));
  }

  async purge({ tenantId, entityId }: Owner): Promise<void> {
    await this.database.query('DELETE FROM attribute WHERE entity_id = $1 AND tenant_id = $2', [
      entityId,
      tenantId,
    ]);
  }

  async purgeTenant(tenantId: Uuid): Promise<void> {
    await this.database.query('DELETE FROM attribute WHERE tenant_id = $1', [tenantId]);
  }

  private writer(onlyOnChange: boolean): GroupCommit<AttributeWrite> {
    return new GroupCommit<AttributeWrite>({
      maxWeight: BATCH_WEIGHT,
      weigh: ({ values }) => weightOf(values.values()),
      isItemFault: isDataFault,
      write: (batch) => this.write(batch, onlyOnChange),
    });
  }

  private async write(batch: readonly AttributeWrite[], onlyOnChange: boolean): Promise<void> {
    this.metrics.recordBatch('attributes', batch.length);
    const rows = newestOfEach(batch);
    const values = [
      arrayLiteral(rows.map(({ write }) => write.entityId)),
      arrayLiteral(rows.map(({ write }) => write.scope)),
      rows.map(({ key }) => key),
      arrayLiteral(rows.map(({ write }) => write.tenantId)),
      arrayLiteral(rows.map(({ write }) => write.receivedUs)),
      `[${rows.map(({ value }) => (value === null ? 'null' : toStored(value))).join()}]`,
      onlyOnChange,
    ];
    await this.database.patiently(() => this.database.query(WRITE, values));
  }
}

interface Row {
  readonly write: AttributeWrite;
  readonly key: string;
  readonly value: Value | null;
}

/** An upsert may touch each row only once. */
function newestOfEach(batch: readonly AttributeWrite[]): Row[] {
  const rows = new Map<string, Row>();
  for (const write of batch) {
    for (const [key, value] of write.values) {
      const identity = write.entityId + write.scope + key;
      if (write.receivedUs >= (rows.get(identity)?.write.receivedUs ?? 0))
        rows.set(identity, { write, key, value });
    }
  }
  return [...rows.values()];
}
