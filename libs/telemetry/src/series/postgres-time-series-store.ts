import { Injectable } from '@nestjs/common';
import { Database, isDataFault } from '@thornbill/database';
import type { Uuid } from '@thornbill/model';
import { type Done, GroupCommit, Lifecycle, Metrics, type Tally } from '@thornbill/runtime';
import type { Owner } from '../owner.js';
import { fromStored, toStored } from '../stored-value.js';
import { BATCH_WEIGHT, weightOf } from '../batch-weight.js';
import { aggregatePoints, type Aggregation } from './aggregation.js';
import { deleteFromHead, purgeHead, readHead, scanHead } from './head-table.js';
import { KeyDictionary, pageOf } from './key-dictionary.js';
import {
  type Deletion,
  type Point,
  type RangeQuery,
  type SeriesWrite,
  TimeSeriesStore,
} from './time-series-store.js';
import { writeBatch } from './write-batch.js';

const ALL_LATEST = `
  SELECT name, (cell.value -> 0)::bigint AS ts, (cell.value -> 2)::text AS stored
  FROM ts_latest, jsonb_each(data) AS cell,
    LATERAL (SELECT name FROM ts_key WHERE id = cell.key::int AND tenant_id = $2 OFFSET 0) AS named
  WHERE entity_id = $1 ORDER BY name`;

const NAMED_LATEST = `
  SELECT name, (data -> id::text -> 0)::bigint AS ts, (data -> id::text -> 2)::text AS stored
  FROM ts_key JOIN ts_latest ON entity_id = $1 AND page = id >> 4
  WHERE ts_key.tenant_id = $2 AND name = ANY($3) AND data ? id::text ORDER BY name`;

const REPLACE_LATEST = `
  UPDATE ts_latest SET data = data - $3::text || $6, min_ts = least(min_ts, $7)
  WHERE entity_id = $1 AND page = $2 AND (data -> $3 -> 0)::bigint >= $4 AND (data -> $3 -> 0)::bigint < $5`;

/** History in an append-only head table, and the latest values beside it. */
@Injectable()
export class PostgresTimeSeriesStore extends TimeSeriesStore {
  private readonly keys: KeyDictionary;
  private readonly savedWrites: Tally;
  private readonly writes = new GroupCommit<SeriesWrite>({
    maxWeight: BATCH_WEIGHT,
    weigh: ({ values }) => weightOf(values.values()),
    isItemFault: isDataFault,
    write: (batch) => this.write(batch),
  });

  constructor(
    private readonly database: Database,
    private readonly metrics: Metrics,
    lifecycle: Lifecycle,
  ) {
    super();
    this.keys = new KeyDictionary(database);
    this.savedWrites = metrics.counter('samples_stored_total', 'Samples written to time series.');
    lifecycle.add('services', { stop: () => this.writes.idle() });
  }

  save(write: SeriesWrite, done: Done): void {
    this.writes.add(write, done);
  }

  async latest(
    { tenantId, entityId }: Owner,
    keys?: readonly string[],
  ): Promise<Map<string, Point>> {
    const rows = await this.database.query<{ name: string; ts: number; stored: string }>(
      keys ? NAMED_LATEST : ALL_LATEST,
      keys ? [entityId, tenantId, keys] : [entityId, tenantId],
    );
    return new Map(rows.map(({ name, ts, stored }) => [name, { ts, value: fromStored(stored) }]));
  }

  async range(owner: Owner, key: string, query: RangeQuery): Promise<Point[]> {
    const keyId = await this.keyId(owner, key);
    const points =
      keyId === undefined ? [] : await readHead(this.database, owner.entityId, keyId, query);
    return points.map(({ ts, value }) => ({ ts, value }));
  }

  async aggregate(
    owner: Owner,
    key: string,
    bounds: readonly number[],
    aggregation: Aggregation,
  ): Promise<Point[]> {
    const keyId = await this.keyId(owner, key);
    if (keyId === undefined) return [];
    const range = { startTs: bounds[0] ?? 0, endTs: bounds.at(-1) ?? 0 };
    return aggregatePoints(
      scanHead(this.database, owner.entityId, keyId, range),
      bounds,
      aggregation,
    );
  }

  async delete(
    { tenantId, entityId }: Owner,
    keys: readonly string[],
    deletion: Deletion,
  ): Promise<void> {
    const keyIds = [...(await this.keys.find(tenantId, keys)).values()];
    await deleteFromHead(this.database, entityId, keyIds, deletion);
    if (deletion.latest === 'keep') return;
    for (const keyId of keyIds) await this.deleteLatest(entityId, keyId, deletion);
  }

  async purge({ entityId }: Owner): Promise<void> {
    await purgeHead(this.database, entityId);
    await this.database.query('DELETE FROM ts_latest WHERE entity_id = $1', [entityId]);
  }

  async purgeTenant(tenantId: Uuid): Promise<void> {
    const entities = await this.database.query<{ entityId: Uuid }>(
      'SELECT DISTINCT entity_id AS "entityId" FROM ts_latest WHERE tenant_id = $1',
      [tenantId],
    );
    for (const { entityId } of entities) await this.purge({ tenantId, entityId });
    await this.database.query('DELETE FROM ts_key WHERE tenant_id = $1', [tenantId]);
  }

  private async write(batch: readonly SeriesWrite[]): Promise<void> {
    this.metrics.recordBatch('time_series', batch.length);
    await this.database.patiently(async () =>
      writeBatch(this.database, batch, await this.keys.ensure(batch)),
    );
    this.savedWrites.count += batch.length;
  }

  private async deleteLatest(
    entityId: Uuid,
    keyId: number,
    { startTs, endTs, latest }: Deletion,
  ): Promise<void> {
    const before: RangeQuery = {
      startTs: Number.MIN_SAFE_INTEGER,
      endTs: startTs,
      order: 'DESC',
      limit: 1,
    };
    const [heir] =
      latest === 'rewrite' ? await readHead(this.database, entityId, keyId, before) : [];
    const cell = heir
      ? `{"${keyId}":[${heir.ts},${heir.receivedUs},${toStored(heir.value)}]}`
      : '{}';
    await this.database.query(REPLACE_LATEST, [
      entityId,
      pageOf(keyId),
      keyId,
      startTs,
      endTs,
      cell,
      heir?.ts,
    ]);
  }

  private async keyId({ tenantId }: Owner, key: string): Promise<number | undefined> {
    return (await this.keys.find(tenantId, [key])).get(key);
  }
}
