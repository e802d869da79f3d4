import { Injectable } from '@nestjs/common';
import { Database } from '@thornbill/database';
import type { Uuid } from '@thornbill/model';
import type { Source } from '@thornbill/rules';
import {
  type Aggregation,
  type Point,
  type RangeQuery,
  ReadBudget,
  type StampedValue,
  StampedValues,
  type TimeRange,
  TimeSeriesStore,
  type Views,
  weightOf,
} from '@thornbill/telemetry';
import { entityIdOf, type Member } from './calculation.js';
import { type SharedRead, SharedReads } from './shared-reads.js';

const ENTITIES_PER_READ = 200;
const POINTS_PER_READ = 100_000;

interface Wanted {
  readonly entityId: Uuid;
}

/** What fields read from the stores: only their own tenant's, and waiting out an outage. */
@Injectable()
export class StoredValues {
  private readonly reads = new SharedReads();

  constructor(
    private readonly database: Database,
    private readonly stamped: StampedValues,
    private readonly series: TimeSeriesStore,
  ) {}

  /** `entityId` is needed for a source of related entities. */
  latest(
    member: Member,
    source: Source,
    entityId = entityIdOf(source, member),
  ): Promise<StampedValue | undefined> {
    const { store, key } = source;
    return this.stamped.read({ tenantId: member.tenantId, entityId: entityId as Uuid, store, key });
  }

  async range(member: Member, source: Source, query: RangeQuery): Promise<StampedValue[]> {
    const { tenantId } = member;
    const { key } = source;
    const { startTs, endTs, limit, order, maxWeight } = query;
    const read: SharedRead<Wanted & TimeRange, StampedValue[]> = {
      tenantId,
      // A fleet's windows each have a range of their own, but all end about now.
      kind: JSON.stringify([key, limit, maxWeight, order === 'DESC' || [startTs, endTs]]),
      maxItems: Math.min(ENTITIES_PER_READ, POINTS_PER_READ / limit),
      load: (items) => {
        const widest = {
          ...query,
          startTs: Math.min(...items.map((each) => each.startTs)),
          endTs: Math.max(...items.map((each) => each.endTs)),
        };
        return this.ofEach(tenantId, items, key, (views, budget) =>
          this.series.rangeOfEach(views, [key], widest, budget),
        );
      },
    };
    const wanted = { entityId: entityIdOf(source, member) as Uuid, startTs, endTs };
    const points = await this.reads.read(read, wanted);
    const isFull =
      points.length >= limit ||
      weightOf(points.map(({ value }) => value)) >= (maxWeight ?? Infinity);
    // Later points have taken the places of its own.
    if (isFull && points.some(({ ts }) => ts >= endTs)) return this.reads.alone(read, wanted);
    return points.filter(({ ts }) => ts >= startTs && ts < endTs);
  }

  /** A point within each bucket that has data. */
  aggregate(
    member: Member,
    source: Source,
    bounds: readonly number[],
    aggregation: Aggregation,
  ): Promise<Point[]> {
    const { tenantId } = member;
    const { key } = source;
    const read: SharedRead<Wanted, Point[]> = {
      tenantId,
      kind: JSON.stringify([key, aggregation, bounds]),
      maxItems: Math.min(ENTITIES_PER_READ, POINTS_PER_READ / bounds.length),
      load: (items) =>
        this.ofEach(tenantId, items, key, (views, budget) =>
          this.series.aggregateEach(views, [key], { bounds, aggregation, asNumbers: true }, budget),
        ),
    };
    return this.reads.read(read, { entityId: entityIdOf(source, member) as Uuid });
  }

  private async ofEach<Item>(
    tenantId: Uuid,
    items: readonly Wanted[],
    key: string,
    read: (views: Views, budget: ReadBudget) => Promise<Map<string, Item[]>[]>,
  ): Promise<Item[][]> {
    const ids = [...new Set(items.map(({ entityId }) => entityId))];
    const views = { viewer: undefined, owners: ids.map((entityId) => ({ tenantId, entityId })) };
    const found = await this.database.retrying(() =>
      ReadBudget.run((budget) => read(views, budget)),
    );
    return items.map(({ entityId }) => found[ids.indexOf(entityId)]?.get(key) ?? []);
  }
}
