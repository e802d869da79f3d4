import { Injectable } from '@nestjs/common';
import { Database, isDataFault, type Transaction } from '@thornbill/database';
import { keyProblem, type Uuid, type Values } from '@thornbill/model';
import {
  type Done,
  GroupCommit,
  Lifecycle,
  Metrics,
  nextReceiveTimeUs,
  type Tally,
} from '@thornbill/runtime';
import type { Owner } from '../owner.js';
import { bounded, ReadBudget } from '../read-budget.js';
import { fromStored, toStored } from '../stored-value.js';
import { BATCH_WEIGHT, weightOf } from '../batch-weight.js';
import { HistoryDeletes } from '../history/delete-history.js';
import { HistoryThread } from '../history/history-thread.js';
import { ALL_SHARDS, idsOf } from '../history/shards.js';
import { ALL_TIME, isEmpty } from '../history/ranges.js';
import { Sight } from '../viewing/sight.js';
import { type View, type Viewer, type Views, viewsOf, wholeView } from '../viewing/viewer.js';
import { HistoryWindows } from '../viewing/window.js';
import { HistoryReads } from './history-reads.js';
import { KeyDictionary, pageOf } from './key-dictionary.js';
import { FUTURE_MARGIN_MS } from './latest-order.js';
import {
  type Aggregate,
  type AggregateQuery,
  type Aggregation,
  Counters,
  type Deletion,
  type OldestPending,
  type Point,
  type RangeQuery,
  Retention,
  type SeriesWrite,
  type StampedValue,
  TimeSeriesStore,
} from './time-series-store.js';
import { addEntityTombstone, addTombstones, removeTombstones } from './tombstones.js';
import { writeBatch } from './write-batch.js';

const allLatest = (columns: string): string => `
  SELECT ${columns} FROM ts_latest, jsonb_each(data) AS entry (key, cell),
    LATERAL (SELECT name FROM ts_key WHERE id = entry.key::int AND tenant_id = $2 OFFSET 0) AS named
  WHERE entity_id = $1`;

const namedLatest = (columns: string): string => `
  SELECT ${columns} FROM ts_key JOIN ts_latest ON entity_id = $1 AND page = id >> 4,
    LATERAL (SELECT data -> id::text AS cell OFFSET 0) AS entry
  WHERE ts_key.tenant_id = $2 AND name = ANY($3) AND cell IS NOT NULL`;

const TIMES = 'name, (cell -> 0)::bigint AS ts';
const POINTS = `${TIMES}, (cell -> 2)::text AS stored`;
const ALL_LATEST = `${bounded(allLatest(POINTS), 2)} ORDER BY name`;
const NAMED_LATEST = `${bounded(namedLatest(POINTS), 3)} ORDER BY name`;

const REPLACE_LATEST = `
  UPDATE ts_latest SET data = data - $3::text || $6, min_ts = least(min_ts, $7), max_ts = greatest(max_ts, $7)
  WHERE entity_id = $1 AND page = $2 AND (data -> $3 -> 0)::bigint >= $4 AND (data -> $3 -> 0)::bigint < $5`;

/** History in an append-only head and in chunks, and the latest values beside it. */
@Injectable()
export class PostgresTimeSeriesStore extends TimeSeriesStore {
  private readonly keys: KeyDictionary;
  private readonly history: HistoryReads;
  private readonly deletes: HistoryDeletes;
  private readonly savedWrites: Tally;
  private readonly cutDown = new WeakMap<SeriesWrite, Values>();
  private readonly writes = new GroupCommit<SeriesWrite>({
    maxWeight: BATCH_WEIGHT,
    weigh: ({ values }) => weightOf(values.values()),
    isItemFault: isDataFault,
    gathering: { fromItems: 2, enoughItems: 256, quietMs: 6, longestMs: 20 },
    write: (batch) => this.write(batch),
  });

  constructor(
    private readonly database: Database,
    private readonly retention: Retention,
    private readonly metrics: Metrics,
    lifecycle: Lifecycle,
    counters: Counters,
    readonly windows: HistoryWindows,
    thread: HistoryThread,
  ) {
    super();
    this.keys = new KeyDictionary(database);
    this.history = new HistoryReads(database, this.keys, retention, counters, windows);
    this.deletes = new HistoryDeletes(database, thread);
    this.savedWrites = metrics.counter('samples_stored_total', 'Samples written to time series.');
    lifecycle.add('services', { stop: () => this.writes.idle() });
  }

  save(write: SeriesWrite, done: Done): void {
    this.writes.add(write, done);
  }

  async saveIn(transaction: Transaction, writes: readonly SeriesWrite[]): Promise<void> {
    if (writes.length === 0) return;
    this.noteCuts(await writeBatch(transaction, writes, new KeyDictionary(transaction)));
  }

  async clearLatestIn(transaction: Transaction, owner: Owner): Promise<Map<string, number>> {
    const rows = await transaction.query<{ name: string; ts: number }>(
      `WITH gone AS (DELETE FROM ts_latest WHERE entity_id = $1 AND tenant_id = $2) ${allLatest(TIMES)}`,
      [owner.entityId, owner.tenantId],
    );
    return new Map(rows.map(({ name, ts }) => [name, ts]));
  }

  storedOf(write: SeriesWrite): Values {
    return this.cutDown.get(write) ?? write.values;
  }

  async latest(view: View, keys?: readonly string[]): Promise<Map<string, Point>> {
    const { tenantId, entityId } = view;
    const rows = await ReadBudget.run((budget) =>
      budget.query<{ name: string; ts: number; stored: string }>(
        this.database,
        keys ? NAMED_LATEST : ALL_LATEST,
        keys ? [entityId, tenantId, keys] : [entityId, tenantId],
      ),
    );
    const seen = await this.seenOf(view, rows);
    return new Map(seen.map(({ name, ts, stored }) => [name, { ts, value: fromStored(stored) }]));
  }

  async stampedLatest(view: View, key: string): Promise<StampedValue | undefined> {
    const rows = await this.database.query<{ ts: number; stored: string; us: number }>(
      namedLatest(`${POINTS}, (cell -> 1)::bigint AS us`),
      [view.entityId, view.tenantId, [key]],
    );
    const [row] = await this.seenOf(view, rows);
    return row && { ts: row.ts, value: fromStored(row.stored), receivedUs: row.us };
  }

  async latestTimes(view: View, keys?: readonly string[]): Promise<Map<string, number>> {
    const { tenantId, entityId } = view;
    const rows = await this.database.query<{ name: string; ts: number }>(
      `${keys ? namedLatest(TIMES) : allLatest(TIMES)} ORDER BY name`,
      keys ? [entityId, tenantId, keys] : [entityId, tenantId],
    );
    const seen = await this.seenOf(view, rows);
    return new Map(seen.map(({ name, ts }) => [name, ts]));
  }

  async keyNames(view: View): Promise<string[]> {
    const all = await this.latestTimes(wholeView(view));
    const sight = await this.sightOf(view);
    const newest = { ...ALL_TIME, order: 'DESC', limit: 1 } as const;
    const names: string[] = [];
    for (const [key, ts] of all)
      if (sight.sees(ts) || (await this.range(view, key, newest)).length > 0) names.push(key);
    return names;
  }

  async range(view: View, key: string, query: RangeQuery, budget?: ReadBudget): Promise<Point[]> {
    if (budget === undefined) return ReadBudget.run((own) => this.range(view, key, query, own));
    const [series] = await this.rangeOfEach(viewsOf(view), [key], query, budget);
    return series?.get(key)?.map(({ ts, value }) => ({ ts, value })) ?? [];
  }

  async aggregate(
    view: View,
    keys: readonly string[],
    bounds: readonly number[],
    aggregation: Aggregation,
    budget?: ReadBudget,
    options = { asNumbers: false },
  ): Promise<Map<string, Point[]>> {
    if (budget === undefined)
      return ReadBudget.run((own) => this.aggregate(view, keys, bounds, aggregation, own, options));
    const query = { bounds, aggregation, asNumbers: options.asNumbers };
    const [series] = await this.aggregateEach(viewsOf(view), keys, query, budget);
    return series ?? new Map();
  }

  rangeOfEach(
    views: Views,
    keys: readonly string[],
    query: RangeQuery,
    budget: ReadBudget,
  ): Promise<Map<string, StampedValue[]>[]> {
    return this.history.range(views, keys, query, budget);
  }

  aggregateEach(
    views: Views,
    keys: readonly string[],
    query: AggregateQuery,
    budget: ReadBudget,
  ): Promise<Map<string, Aggregate[]>[]> {
    return this.history.aggregate(views, keys, query, budget);
  }

  sights(
    viewer: Viewer | undefined,
    entityIds: readonly Uuid[],
  ): Promise<(entityId: Uuid) => Sight> {
    return Sight.read(this.database, viewer, entityIds);
  }

  async delete(owner: Owner, keys: readonly string[], deletion: Deletion): Promise<void> {
    const { receivedUs = nextReceiveTimeUs() } = deletion;
    const possible = keys.filter((key) => keyProblem(key) === undefined);
    if (!isEmpty(deletion))
      await addTombstones(this.database, owner, possible, deletion, receivedUs);
    const ids = await this.keys.find(owner.tenantId, keys);
    await this.deletes.range(owner.entityId, [...ids.values()], deletion);
    if (deletion.latest === 'keep') return;
    for (const [key, keyId] of ids) await this.deleteLatest(owner, key, keyId, deletion);
  }

  removeTombstones(pending: OldestPending): Promise<void> {
    return removeTombstones(this.database, pending);
  }

  async purge(owner: Owner): Promise<void> {
    await addEntityTombstone(this.database, owner);
    await this.deleteAll(owner.entityId);
  }

  async purgeTenant(tenantId: Uuid): Promise<void> {
    const entities = await this.database.query<{ entityId: Uuid }>(
      'SELECT DISTINCT entity_id AS "entityId" FROM ts_latest WHERE tenant_id = $1',
      [tenantId],
    );
    for (const { entityId } of entities) await this.deleteAll(entityId);
    await this.database.query('DELETE FROM ts_tombstone WHERE tenant_id = $1 AND entity_id <> $1', [
      tenantId,
    ]);
    await this.database.query('DELETE FROM ts_custody WHERE tenant_id = $1', [tenantId]);
    await this.database.query('DELETE FROM ts_key WHERE tenant_id = $1', [tenantId]);
  }

  async removeExpired(shards = ALL_SHARDS, signal?: AbortSignal): Promise<void> {
    await this.deletes.expired(shards, signal);
    for await (const horizons of this.retention.horizons(idsOf(shards)))
      await this.deletes.before(horizons, signal);
  }

  private async deleteAll(entityId: Uuid): Promise<void> {
    await this.deletes.entity(entityId);
    await this.database.query(
      `WITH periods AS (DELETE FROM ts_custody WHERE entity_id = $1)
       DELETE FROM ts_latest WHERE entity_id = $1`,
      [entityId],
    );
  }

  private async sightOf({ viewer, entityId }: View): Promise<Sight> {
    return (await this.sights(viewer, [entityId]))(entityId);
  }

  private async seenOf<Row extends { ts: number }>(view: View, rows: Row[]): Promise<Row[]> {
    const sight = await this.sightOf(view);
    return rows.filter(({ ts }) => sight.sees(ts));
  }

  private async write(batch: readonly SeriesWrite[]): Promise<void> {
    this.metrics.recordBatch('time_series', batch.length);
    const left = await this.database.retryDuringOutage(() =>
      writeBatch(this.database, batch, this.keys),
    );
    this.noteCuts(left);
    this.savedWrites.count += batch.length;
  }

  private noteCuts(left: ReadonlyMap<SeriesWrite, readonly SeriesWrite[]>): void {
    for (const [write, parts] of left)
      this.cutDown.set(write, new Map(parts.flatMap(({ values }) => [...values])));
  }

  private async deleteLatest(
    owner: Owner,
    key: string,
    keyId: number,
    { startTs, endTs, latest }: Deletion,
  ): Promise<void> {
    const before: RangeQuery = {
      startTs: ALL_TIME.startTs,
      endTs: Math.min(startTs, Date.now() + FUTURE_MARGIN_MS),
      order: 'DESC',
      limit: 1,
    };
    const [series] =
      latest === 'rewrite'
        ? await ReadBudget.run((budget) =>
            this.history.range(viewsOf(wholeView(owner)), [key], before, budget),
          )
        : [];
    const successor = series?.get(key)?.[0];
    const cell = successor
      ? `{"${keyId}":[${successor.ts},${successor.receivedUs},${toStored(successor.value)}]}`
      : '{}';
    await this.database.query(REPLACE_LATEST, [
      owner.entityId,
      pageOf(keyId),
      keyId,
      startTs,
      endTs,
      cell,
      successor?.ts,
    ]);
  }
}
