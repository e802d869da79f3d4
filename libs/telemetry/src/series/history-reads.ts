import type { Sql } from '@thornbill/database';
import { numberIn, type Uuid } from '@thornbill/model';
import { TimeSlice } from '@thornbill/runtime';
import { textBytesOf, weightOf } from '../batch-weight.js';
import { ALL_TIME, type EntityRange, type TimeRange } from '../history/ranges.js';
import { type Scan, scanHistory, type Stretch } from '../history/scan-history.js';
import type { StoredPoint } from '../history/stored-point.js';
import type { Owner } from '../owner.js';
import type { ReadBudget } from '../read-budget.js';
import { slicesOf } from '../slices.js';
import { Sight } from '../viewing/sight.js';
import type { Views } from '../viewing/viewer.js';
import {
  clipToWindow,
  type HistoryWindow,
  type HistoryWindows,
  showsKey,
} from '../viewing/window.js';
import { Aggregator, asNumbers, type Statistic } from './aggregation.js';
import { BucketTotals } from './bucket-totals.js';
import { CounterWalk } from './increase.js';
import type { KeyDictionary, KeyIds } from './key-dictionary.js';
import type {
  Aggregate,
  AggregateQuery,
  Counters,
  RangeQuery,
  Retention,
} from './time-series-store.js';

/** An entity as one read sees it. For an entity view, it is the view's source. */
interface Source extends Owner {
  readonly sight: Sight;
  /** The parts of a range that have not expired and that the viewer sees, oldest first. */
  partsOf(range: TimeRange): EntityRange[];
}

type Windows = ReadonlyMap<Uuid, HistoryWindow>;

/** Owners of one tenant that show the same keys, by their places in the read. */
interface Group {
  readonly tenantId: Uuid;
  readonly keys: readonly string[];
  readonly places: number[];
}

type StatisticQuery = AggregateQuery & { readonly aggregation: Statistic };

/** By key id. */
type Series<Item> = Map<number, Item[]>;

/** Read in order, each part costs its own queries. Beyond this, it is cheaper to read through the gaps. */
const MAX_SEPARATE_PARTS = 4;
const FEW_PARTS = 20;
const ENTITIES_AT_ONCE = 1000;
const BUCKETS_AT_ONCE = 200_000;
/** Most counters have a reading this soon before a range, which then needs no search of its own. */
const BASELINE_REACH_MS = 3_600_000;

/** Every read of history. Entities share their queries, so a thousand cost few more than one. */
export class HistoryReads {
  constructor(
    private readonly sql: Sql,
    private readonly keys: KeyDictionary,
    private readonly retention: Retention,
    private readonly counters: Counters,
    private readonly windows: HistoryWindows,
  ) {}

  range(
    views: Views,
    keys: readonly string[],
    query: RangeQuery,
    budget: ReadBudget,
  ): Promise<Map<string, StoredPoint[]>[]> {
    return this.inBatches(views, keys, Infinity, (sources, ids) =>
      this.points(sources, [...ids.values()], query, budget),
    );
  }

  aggregate(
    views: Views,
    keys: readonly string[],
    query: AggregateQuery,
    budget: ReadBudget,
  ): Promise<Map<string, Aggregate[]>[]> {
    const seriesAtOnce = Math.ceil(BUCKETS_AT_ONCE / query.bounds.length);
    return this.inBatches(views, keys, seriesAtOnce, async (sources, ids) => {
      const { aggregation } = query;
      const found = await (aggregation === 'INCREASE'
        ? this.increases(sources, ids, query.bounds)
        : this.aggregates(sources, [...ids.values()], { ...query, aggregation }, budget));
      for (const series of found)
        for (const points of series.values()) budget.spend(0, points.length);
      return found;
    });
  }

  /** Gives `read` entities of one tenant, and the ids that this tenant has for the keys. */
  private async inBatches<Item>(
    views: Views,
    keys: readonly string[],
    seriesAtOnce: number,
    read: (sources: readonly Source[], ids: KeyIds) => Promise<Series<Item>[]>,
  ): Promise<Map<string, Item[]>[]> {
    const results = views.owners.map(() => new Map(keys.map((key): [string, Item[]] => [key, []])));
    const windows = await this.windows.of(views.owners);
    for (const { tenantId, keys: shown, places } of groupsOf(views.owners, keys, windows)) {
      const known = [...(await this.keys.find(tenantId, shown))];
      for (const ids of slicesOf(known, seriesAtOnce)) {
        for (const batch of slicesOf(
          places,
          Math.min(seriesAtOnce / ids.length, ENTITIES_AT_ONCE),
        )) {
          const owners = batch.map((place) => views.owners[place] as Owner);
          const found = await read(
            await this.sourcesOf({ ...views, owners }, windows),
            new Map(ids),
          );
          for (const [index, place] of batch.entries())
            for (const [key, id] of ids) results[place]?.set(key, found[index]?.get(id) ?? []);
        }
      }
    }
    return results;
  }

  private async sourcesOf({ viewer, owners }: Views, windows: Windows): Promise<Source[]> {
    const sourceOf = ({ tenantId, entityId }: Owner): Owner => ({
      tenantId,
      entityId: windows.get(entityId)?.sourceId ?? entityId,
    });
    const keptSince = await this.retention.keptSince(owners.map(sourceOf));
    const entityIds = owners.map(({ entityId }) => entityId);
    const sightOf = await Sight.read(this.sql, viewer, entityIds);
    return owners.map((owner) => {
      const { tenantId, entityId } = sourceOf(owner);
      const [sight, window] = [sightOf(owner.entityId), windows.get(owner.entityId)];
      const partsOf = ({ startTs, endTs }: TimeRange): EntityRange[] =>
        sight
          .partsOf(
            clipToWindow(
              { startTs: Math.max(startTs, keptSince.get(entityId) ?? -Infinity), endTs },
              window,
            ),
          )
          .map((part) => ({ ...part, entityId }));
      return { tenantId, entityId, sight, partsOf };
    });
  }

  private async points(
    sources: readonly Source[],
    keyIds: readonly number[],
    { order, limit, maxWeight, ...range }: RangeQuery,
    budget: ReadBudget,
  ): Promise<Series<StoredPoint>[]> {
    const reads = sources.map((source) => {
      const parts = source.partsOf(range);
      const joined = { ...(parts[0] as EntityRange), endTs: parts.at(-1)?.endTs ?? 0 };
      return {
        sight: source.sight,
        parts: parts.length > MAX_SEPARATE_PARTS ? [joined] : inOrder(parts),
        series: byKey(keyIds, () => ({ points: [] as StoredPoint[], weight: 0 })),
      };
    });
    function inOrder<Item>(items: readonly Item[]): readonly Item[] {
      return order === 'ASC' ? items : items.toReversed();
    }
    const isFull = (found?: { points: unknown[]; weight: number }): boolean =>
      !found || found.points.length >= limit || found.weight >= (maxWeight ?? Infinity);
    for (let turn = 0; turn < MAX_SEPARATE_PARTS; turn++) {
      const parts = reads.flatMap(({ parts, ...read }) =>
        parts.slice(turn, turn + 1).map((part) => ({ ...part, ...read })),
      );
      await this.scan(
        { parts, keyIds, order, limit, hasEnough: ({ series }, id) => isFull(series.get(id)) },
        (stretch) => {
          const found = stretch.part.series.get(stretch.keyId);
          if (!found || !('points' in stretch)) return;
          for (const point of inOrder(stretch.points)) {
            if (isFull(found)) return;
            if (!stretch.part.sight.sees(point.ts)) continue;
            budget.spend(textBytesOf(point.value), 1);
            found.points.push(point);
            if (maxWeight !== undefined) found.weight += weightOf([point.value]);
          }
        },
      );
    }
    return reads.map(({ series }) => byKey(keyIds, (id) => series.get(id)?.points ?? []));
  }

  private async aggregates(
    sources: readonly Source[],
    keyIds: readonly number[],
    { bounds, aggregation, asNumbers: opensBooleans = false, withCounts }: StatisticQuery,
    budget: ReadBudget,
  ): Promise<Series<Aggregate>[]> {
    const keepsTexts = aggregation === 'MIN' || aggregation === 'MAX';
    const range = { startTs: bounds[0] ?? 0, endTs: bounds.at(-1) ?? 0 };
    const reads = sources.map((source) => ({
      source,
      aggregators: byKey(keyIds, () => new Aggregator(bounds, keepsTexts ? budget : undefined)),
    }));
    const parts = reads.flatMap(({ source, aggregators }) =>
      source.partsOf(range).map((part) => ({ ...part, aggregators })),
    );
    await this.scan(
      { parts, keyIds, order: 'ASC', limit: Infinity, bounds, opensBooleans, takesNumbers: true },
      (stretch) => {
        const aggregator = stretch.part.aggregators.get(stretch.keyId);
        if ('summary' in stretch) aggregator?.addSummary(stretch.ts, stretch.summary);
        else if ('numbers' in stretch) aggregator?.addNumbers(stretch.numbers);
        else if (opensBooleans) aggregator?.addPoints(asNumbers(stretch.points, aggregation));
        else aggregator?.addPoints(stretch.points);
      },
    );
    return reads.map(({ aggregators }) =>
      byKey(keyIds, (id) => aggregators.get(id)?.result(aggregation, withCounts) ?? []),
    );
  }

  /** Each visible part is walked alone, so that no rise is measured from or across hidden time. */
  private async increases(
    sources: readonly Source[],
    ids: KeyIds,
    bounds: readonly number[],
  ): Promise<Series<Aggregate>[]> {
    const keyIds = [...ids.values()];
    const names = new Map(Array.from(ids, ([key, id]) => [id, key]));
    const rollOvers = await this.counters.rollOvers(sources);
    const reachTs = Math.max((bounds[0] ?? 0) - BASELINE_REACH_MS, ALL_TIME.startTs);
    const upToEnd = { startTs: ALL_TIME.startTs, endTs: (bounds.at(-1) ?? 0) + 1 };
    const reads = sources.map((source) => ({
      source,
      totals: byKey(keyIds, () => new BucketTotals(bounds)),
    }));
    const parts = reads.flatMap(({ source, totals }) =>
      source
        .partsOf(upToEnd)
        .filter(({ endTs }) => endTs > reachTs)
        .map((part) => ({
          ...part,
          startTs: Math.max(part.startTs, reachTs),
          earlier: { ...part, endTs: reachTs },
          walks: byKey(keyIds, (id) => {
            const rollOver = rollOvers.get(part.entityId)?.get(names.get(id) as string);
            return new CounterWalk(totals.get(id) as BucketTotals, rollOver);
          }),
          baselines: new Map<number, number | bigint>(),
        })),
    );
    await this.scan(
      { parts, keyIds, order: 'ASC', limit: Infinity, takesNumbers: true },
      (stretch) => {
        const walk = stretch.part.walks.get(stretch.keyId);
        if ('numbers' in stretch) walk?.addNumbers(stretch.numbers);
        else if ('points' in stretch) walk?.addPoints(stretch.points);
      },
    );
    await this.scan(
      {
        parts: parts.map((part) => ({ ...part, ...part.earlier })),
        keyIds,
        order: 'DESC',
        limit: 1,
        hasEnough: ({ walks, baselines }, id) => baselines.has(id) || !walks.get(id)?.lacksBaseline,
      },
      (stretch) => {
        const points = 'points' in stretch ? stretch.points : [];
        const last = points.findLast(({ value }) => numberIn(value) !== undefined);
        const reading = last && numberIn(last.value);
        if (reading !== undefined) stretch.part.baselines.set(stretch.keyId, reading);
      },
    );
    for (const { walks, baselines } of parts)
      for (const [id, walk] of walks) walk.finish(baselines.get(id));
    return reads.map(({ totals }) => byKey(keyIds, (id) => totals.get(id)?.result() ?? []));
  }

  /** Many parts go in two halves, so that the database reads for one while the other is decoded. */
  private async scan<Part extends EntityRange>(
    scan: Scan<Part>,
    take: (stretch: Stretch<Part>) => void,
  ): Promise<void> {
    const slice = new TimeSlice();
    const half = Math.max(Math.ceil(scan.parts.length / 2), FEW_PARTS);
    const failures: unknown[] = [];
    const scanOf = async (parts: readonly Part[]): Promise<void> => {
      for await (const page of scanHistory(this.sql, { ...scan, parts })) {
        for (const stretch of page) {
          if (failures.length > 0) return;
          take(stretch);
          if (slice.isOver) await slice.renew();
        }
      }
    };
    // Neither half may outlive the read, whose budget it spends.
    await Promise.all(
      Array.from(slicesOf(scan.parts, half), (parts) =>
        scanOf(parts).catch((error: unknown) => failures.push(error)),
      ),
    );
    if (failures.length > 0) throw failures[0];
  }
}

function byKey<Item>(keyIds: readonly number[], make: (keyId: number) => Item): Map<number, Item> {
  return new Map(keyIds.map((keyId) => [keyId, make(keyId)]));
}

function groupsOf(owners: readonly Owner[], keys: readonly string[], windows: Windows): Group[] {
  const groups = new Map<string, Group>();
  for (const [place, { tenantId, entityId }] of owners.entries()) {
    const window = windows.get(entityId);
    const shown = window ? keys.filter((key) => showsKey(window, key)) : keys;
    const name = shown.length === keys.length ? tenantId : tenantId + JSON.stringify(shown);
    if (!groups.has(name)) groups.set(name, { tenantId, keys: shown, places: [] });
    groups.get(name)?.places.push(place);
  }
  return [...groups.values()];
}
