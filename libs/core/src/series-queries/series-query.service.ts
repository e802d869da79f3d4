import { Injectable } from '@nestjs/common';
import { EntityQueryService, type FoundEntity, type Scope, Viewers } from '@thornbill/entities';
import { BadInputError } from '@thornbill/model';
import {
  type Aggregate,
  type AggregateQuery,
  aggregatesOfEach,
  MAX_READ_POINTS,
  type Owner,
  type Point,
  ReadBudget,
  rowsOf,
  rowsOfEach,
  SeriesSum,
  TimeSeriesStore,
  type Views,
} from '@thornbill/telemetry';
import type { ExportPage, NamedEntity } from '../export/export-formats.js';
import { aggregateQueryOf } from '../telemetry/telemetry.schema.js';
import type { SeriesQuery } from './series-query.schema.js';

const MAX_ENTITIES = 100_000;
/** Each costs a query for each level. */
const MAX_RELATION_ROOTS = 10_000;
/** An answer that is no export is built in memory. */
const MAX_ANSWERED_SERIES = 100_000;
/** A sum sends nothing while it reads, so it cannot tell that its caller has left. */
const MAX_SUM_MS = 120_000;
const NAME = { type: 'ENTITY_FIELD', key: 'name' } as const;

/** What one result is about, and whose data goes into it. */
interface Subject {
  /** Absent for the sum over all. */
  readonly entity?: NamedEntity | undefined;
  readonly owners: readonly Owner[];
}

export interface SeriesResult extends Pick<Subject, 'entity'> {
  readonly series: ReadonlyMap<string, readonly Aggregate[]>;
}

/** A query whose entities are found, and all readable by its caller. */
export interface SeriesPlan {
  readonly query: SeriesQuery;
  /** Undefined for raw points. */
  readonly aggregate: AggregateQuery | undefined;
  readonly subjects: readonly Subject[];
  /** The owners of every subject, in turn. */
  readonly views: Views;
}

/** The time series of all the entities that a filter finds. */
@Injectable()
export class SeriesQueryService {
  constructor(
    private readonly entities: EntityQueryService,
    private readonly viewers: Viewers,
    private readonly store: TimeSeriesStore,
  ) {}

  async plan(scope: Scope, query: SeriesQuery): Promise<SeriesPlan> {
    const aggregate = aggregateQueryOf(query);
    const subjects = await this.subjectsOf(scope, query);
    const owners = subjects.flatMap((subject) => subject.owners);
    return { query, aggregate, subjects, views: { viewer: await this.viewers.of(scope), owners } };
  }

  async find(plan: SeriesPlan): Promise<SeriesResult[]> {
    const { query, aggregate, subjects, views } = plan;
    const { keys, startTs, endTs, limit, orderBy: order } = query;
    if (subjects.length * keys.length > MAX_ANSWERED_SERIES)
      throw new BadInputError(`The result has over ${MAX_ANSWERED_SERIES} series: export it`);
    if (aggregate && isSummed(query)) {
      requireRoom(subjects.length * keys.length, aggregate);
      const sums: SeriesResult[] = [];
      for await (const sum of this.aggregates(plan, aggregate)) sums.push(sum);
      return sums;
    }
    const range = { startTs, endTs, limit: limit ?? Infinity, order };
    const found = await ReadBudget.run<Map<string, Point[]>[]>((budget) =>
      aggregate
        ? this.store.aggregateEach(views, keys, aggregate, budget)
        : this.store.rangeOfEach(views, keys, range, budget),
    );
    return found.map((series, place) => ({ entity: subjects[place]?.entity, series }));
  }

  async *pages(plan: SeriesPlan): AsyncGenerator<ExportPage> {
    const { query, aggregate, subjects, views } = plan;
    const { keys, startTs, endTs } = query;
    if (aggregate) {
      for await (const { entity, series } of this.aggregates(plan, aggregate))
        yield { entity, rows: rowsOf(series, keys) };
      return;
    }
    for await (const { place, rows } of rowsOfEach(this.store, views, keys, { startTs, endTs }))
      yield { entity: subjects[place]?.entity, rows };
  }

  private async *aggregates(
    { query, subjects, views }: SeriesPlan,
    aggregate: AggregateQuery,
  ): AsyncGenerator<SeriesResult> {
    const ofOwners = aggregatesOfEach(this.store, views, query.keys, aggregate);
    const next = async (): Promise<SeriesResult['series']> =>
      (await ofOwners.next()).value ?? new Map();
    if (isSummed(query)) requireRoom(query.keys.length, aggregate);
    for (const { entity, owners } of subjects) {
      if (!isSummed(query)) {
        yield { entity, series: await next() };
        continue;
      }
      const sum = new SeriesSum(query.keys, aggregate.bounds);
      const deadline = performance.now() + MAX_SUM_MS;
      for (let left = owners.length; left > 0; left--) {
        sum.add(await next());
        if (performance.now() > deadline)
          throw new BadInputError('The sum takes too long: narrow the filter or shorten the range');
      }
      yield { entity, series: sum.result() };
    }
  }

  private async subjectsOf(scope: Scope, query: SeriesQuery): Promise<Subject[]> {
    const { entityFilter, keyFilters, sumOverRelated } = query;
    const pageSize = sumOverRelated ? MAX_RELATION_ROOTS : MAX_ENTITIES;
    const { data: found, totalElements } = await this.entities.select(scope, {
      entityFilter,
      keyFilters,
      entityFields: [NAME],
      latestValues: [],
      pageLink: { pageSize, page: 0, textSearch: null, sortOrder: { key: NAME, direction: 'ASC' } },
    });
    if (totalElements > pageSize)
      throw new BadInputError(
        `The filter finds ${totalElements} entities, and at most ${pageSize} are allowed`,
      );
    const related =
      sumOverRelated &&
      (await this.entities.relatedToEach(scope, found, sumOverRelated, MAX_ENTITIES));
    const subjects = found.map((each, place) => ({
      entity: { entityId: each.entityId, name: each.latest.ENTITY_FIELD?.name?.value ?? '' },
      owners: (related?.[place] ?? [each]).map(ownerOf),
    }));
    if (!query.sum) return subjects;
    const all = subjects.flatMap(({ owners }) => owners);
    return [{ owners: [...new Map(all.map((owner) => [owner.entityId, owner])).values()] }];
  }
}

function isSummed({ sum, sumOverRelated }: SeriesQuery): boolean {
  return sum || sumOverRelated !== null;
}

function requireRoom(series: number, { bounds }: AggregateQuery): void {
  if (series * (bounds.length - 1) > MAX_READ_POINTS)
    throw new BadInputError(
      `The sums have over ${MAX_READ_POINTS} buckets: widen the interval or shorten the range`,
    );
}

function ownerOf({ tenantId, entityId }: FoundEntity): Owner {
  return { tenantId, entityId: entityId.id };
}
