import type { Transaction } from '@thornbill/database';
import type { Uuid, Value, Values } from '@thornbill/model';
import type { Done } from '@thornbill/runtime';
import type { Owner } from '../owner.js';
import type { ReadBudget } from '../read-budget.js';
import type { Sight } from '../viewing/sight.js';
import type { View, Viewer, Views } from '../viewing/viewer.js';
import type { HistoryWindows } from '../viewing/window.js';
import type { IdRange, Shards } from '../history/shards.js';
import type { Order, TimeRange } from '../history/ranges.js';

export const AGGREGATIONS = ['MIN', 'MAX', 'AVG', 'SUM', 'COUNT', 'INCREASE'] as const;
export type Aggregation = (typeof AGGREGATIONS)[number];

export interface Point {
  readonly ts: number;
  readonly value: Value;
}

export interface Aggregate extends Point {
  /** What `COUNT` gives for the bucket, if that was asked for. */
  readonly count?: number;
}

/** A value with the receive time of the write that stored it. */
export interface StampedValue extends Point {
  readonly receivedUs: number;
}

export interface SeriesWrite extends Owner {
  readonly ts: number;
  /** Between two writes to one key and `ts`, the higher wins, whichever arrives last. */
  readonly receivedUs: number;
  /** The caller has checked the keys with `keyProblem`. */
  readonly values: Values;
  /** How long after `ts` the history keeps the values. For ever if 0 or absent. */
  readonly ttlSeconds?: number;
  /** For a device's own readings: if it has been given away since, they are stored for its new tenant. */
  readonly followsTransfer?: boolean;
  /** Both, if absent. */
  readonly only?: 'history' | 'latest' | undefined;
}

export interface RangeQuery extends TimeRange {
  readonly limit: number;
  readonly order: Order;
  /** The result ends with the point that brings its `weightOf` to this. */
  readonly maxWeight?: number;
}

export interface AggregateQuery {
  /** See `bucketBounds`. */
  readonly bounds: readonly number[];
  readonly aggregation: Aggregation;
  /** See `asNumbers`. */
  readonly asNumbers?: boolean | undefined;
  readonly withCounts?: boolean;
}

export interface Deletion extends TimeRange {
  /** What becomes of a latest value inside the range. `rewrite` puts the newest earlier point there. */
  readonly latest: 'keep' | 'delete' | 'rewrite';
  /** Writes received before this stay out of the range, however late they come. Now, if absent. */
  readonly receivedUs?: number;
}

/** No write that is still to come was received before these times. */
export interface OldestPending {
  readonly receivedUs: number;
  /** Tenants that may have older ones. */
  readonly byTenant: ReadonlyMap<Uuid, number>;
}

export interface Horizon {
  readonly entityId: Uuid;
  /** Points before this time have expired. */
  readonly keptSince: number;
}

/** The TTLs that hold for a whole entity, its stored points included. The app supplies it. */
export abstract class Retention {
  /** By entity, for those that have a TTL. Reads leave out what is older. */
  abstract keptSince(owners: readonly Owner[]): Promise<ReadonlyMap<Uuid, number>>;

  /** In pages, every entity among these whose old points may be deleted. That can lag behind `keptSince`. */
  abstract horizons(ids: IdRange): AsyncIterable<readonly Horizon[]>;
}

/** What the thing models say of counters. The app supplies it. */
export abstract class Counters {
  /** By entity and key, the value at which a counter reads 0 again. */
  abstract rollOvers(
    owners: readonly Owner[],
  ): Promise<ReadonlyMap<Uuid, ReadonlyMap<string, number>>>;
}

/**
 * All that the rest of the platform knows of how time series are kept. A read of too many bytes is
 * refused with a `TooLargeError`. The reads for one answer share a `budget`. Each read leaves out
 * what its viewer may not see.
 */
export abstract class TimeSeriesStore {
  /** Every read of history goes through these. */
  abstract readonly windows: HistoryWindows;

  /** Batched. `done` gets no error only once the write is durable. An outage is waited out. */
  abstract save(write: SeriesWrite, done: Done): void;

  /** For writes that must happen with other rows, of keys that the tenant has stored before. */
  abstract saveIn(transaction: Transaction, writes: readonly SeriesWrite[]): Promise<void>;

  /** Removes all latest values, and keeps no write out. Gives the timestamp of each. */
  abstract clearLatestIn(transaction: Transaction, owner: Owner): Promise<Map<string, number>>;

  /** Of a write that is done, the values that no deletion had already covered. */
  abstract storedOf(write: SeriesWrite): Values;

  /** By key, sorted. Without `keys`, every key that has a latest value. */
  abstract latest(view: View, keys?: readonly string[]): Promise<Map<string, Point>>;

  abstract stampedLatest(view: View, key: string): Promise<StampedValue | undefined>;

  /** As `latest`, with only the timestamp of each, whatever the size of the values. */
  abstract latestTimes(view: View, keys?: readonly string[]): Promise<Map<string, number>>;

  /** Sorted. A key counts if the viewer sees its latest value or any of its history. */
  abstract keyNames(view: View): Promise<string[]>;

  abstract range(view: View, key: string, query: RangeQuery, budget?: ReadBudget): Promise<Point[]>;

  /** By key, a point at the middle of each bucket that has data, oldest first. See `bucketBounds` and `asNumbers`. */
  abstract aggregate(
    view: View,
    keys: readonly string[],
    bounds: readonly number[],
    aggregation: Aggregation,
    budget?: ReadBudget,
    options?: { readonly asNumbers: boolean },
  ): Promise<Map<string, Point[]>>;

  /** As `range`, for each owner in turn and by key. The query's limits hold for each series. */
  abstract rangeOfEach(
    views: Views,
    keys: readonly string[],
    query: RangeQuery,
    budget: ReadBudget,
  ): Promise<Map<string, StampedValue[]>[]>;

  /** As `aggregate`, for each owner in turn. */
  abstract aggregateEach(
    views: Views,
    keys: readonly string[],
    query: AggregateQuery,
    budget: ReadBudget,
  ): Promise<Map<string, Aggregate[]>[]>;

  /** For what does not pass through a read: pushes, and a viewer's deletions. */
  abstract sights(
    viewer: Viewer | undefined,
    entityIds: readonly Uuid[],
  ): Promise<(entityId: Uuid) => Sight>;

  abstract delete(owner: Owner, keys: readonly string[], deletion: Deletion): Promise<void>;

  /** Frees the space of what `delete` keeps to hold late writes off. */
  abstract removeTombstones(pending: OldestPending): Promise<void>;

  /** Removes everything of a deleted entity, in short steps, and keeps later writes out. Safe to repeat. */
  abstract purge(owner: Owner): Promise<void>;

  abstract purgeTenant(tenantId: Uuid): Promise<void>;

  /** Frees the space of expired points, which reads already leave out. */
  abstract removeExpired(shards?: Shards, signal?: AbortSignal): Promise<void>;
}
