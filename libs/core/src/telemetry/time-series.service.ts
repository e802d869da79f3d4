import { Injectable } from '@nestjs/common';
import {
  AccessDeniedError,
  Operators,
  type Scope,
  tenantScope,
  TenantService,
  UsageStateService,
  Viewers,
} from '@thornbill/entities';
import {
  BadInputError,
  type EntityId,
  parseJson,
  stringifyJson,
  toSamples,
} from '@thornbill/model';
import { afterAll, nextReceiveTimeUs } from '@thornbill/runtime';
import {
  aggregateClipped,
  type AggregateQuery,
  ALL_TIME,
  type Point,
  ReadBudget,
  type SeriesWrite,
  TelemetryWriter,
  type TimeRange,
  TimeSeriesStore,
  viewsOf,
} from '@thornbill/telemetry';
import { DataAccess, whenStored, requireKeys } from './data-access.js';
import type { Series } from './responses.js';
import {
  aggregateQueryOf,
  type DeletionQuery,
  keysIn,
  type RangeQuery,
} from './telemetry.schema.js';

@Injectable()
export class TimeSeriesService {
  constructor(
    private readonly access: DataAccess,
    private readonly store: TimeSeriesStore,
    private readonly writer: TelemetryWriter,
    private readonly usage: UsageStateService,
    private readonly tenants: TenantService,
    private readonly viewers: Viewers,
    private readonly operators: Operators,
  ) {}

  async keys(scope: Scope, entity: EntityId): Promise<string[]> {
    const view = await this.access.viewFor(scope, entity);
    return this.store.keyNames(view);
  }

  async latest(scope: Scope, entity: EntityId, keys: string[] | undefined): Promise<Series> {
    const found = await this.store.latest(await this.access.viewFor(scope, entity), keys);
    const none = { ts: Date.now(), value: null };
    return new Map((keys ?? [...found.keys()]).map((key) => [key, [found.get(key) ?? none]]));
  }

  async range(scope: Scope, entity: EntityId, query: RangeQuery): Promise<Series> {
    const views = viewsOf(await this.access.viewFor(scope, entity));
    const { startTs, endTs, agg, interval, intervalType, limit, orderBy: order } = query;
    // Without an interval ThingsBoard gives raw points, whichever of its aggregations is named.
    const isRaw = interval === 0 && intervalType === 'MILLISECONDS' && agg !== 'INCREASE';
    const queryOver = (range: TimeRange): AggregateQuery =>
      aggregateQueryOf({ ...query, ...range }) as AggregateQuery;
    const keys = keysIn(query) ?? [];
    const [series = []] = await ReadBudget.run<Map<string, Point[]>[]>((budget) =>
      agg !== 'NONE' && !isRaw
        ? aggregateClipped(this.store, views, keys, { startTs, endTs }, queryOver, budget)
        : this.store.rangeOfEach(views, keys, { startTs, endTs, limit, order }, budget),
    );
    return new Map([...series].filter(([, points]) => points.length > 0));
  }

  async save(scope: Scope, entity: EntityId, body: string, ownTtlSeconds = 0): Promise<void> {
    await this.access.change(scope, entity, 'TIMESERIES_UPDATED', async (owner) => {
      await this.usage.requireEnabled(owner.tenantId, 'db');
      const convert = await this.access.converterFor(owner);
      const ttlSeconds =
        ownTtlSeconds || (await this.tenants.defaultTtlSeconds(tenantScope(owner.tenantId)));
      const now = Date.now();
      const samples = toSamples(parseJson(body))
        .filter(({ members }) => members.size > 0)
        .map(({ ts = now, members }) => ({ ts, members, values: convert(members) }));
      if (samples.length === 0)
        throw new BadInputError('No time series data found in request body!');
      if (scope.user?.mayOperate && samples.some(({ ts }) => ts !== now))
        throw new AccessDeniedError('An operator may not give a value a time of its own');
      const keys = samples.flatMap(({ values }) => [...values.keys()]);
      await this.operators.authorize(scope, entity.id, 'timeseries', keys);
      await whenStored((done) => {
        const saved = afterAll(samples.length, done);
        for (const { members, ...sample } of withSupersededKeys(samples)) {
          this.writer.saveSeries(
            { ...owner, ...sample, ttlSeconds, receivedUs: nextReceiveTimeUs() },
            saved,
          );
        }
      });
      const entries = samples.map(
        ({ ts, members }) => `{"ts":${ts},"values":${stringifyJson(members)}}`,
      );
      const data = `{"timeseries":[${entries.join()}]}`;
      return { data: JSON.parse(data) as Record<string, unknown>, message: { data } };
    });
  }

  async delete(scope: Scope, entity: EntityId, query: DeletionQuery): Promise<void> {
    await this.access.change(scope, entity, 'TIMESERIES_DELETED', async (owner) => {
      const whenDeleted = query.rewriteLatestIfDeleted ? 'rewrite' : 'delete';
      const latest = query.deleteLatest ? whenDeleted : 'keep';
      const keys = requireKeys(keysIn(query));
      const range = query.deleteAllDataForKeys ? ALL_TIME : deletedRange(query);
      const sightOf = await this.store.sights(await this.viewers.of(scope), [entity.id]);
      // Nobody deletes what is hidden from it.
      for (const part of sightOf(entity.id).partsOf(range))
        await this.writer.deleteSeries(owner, keys, { ...part, latest });
      const data = { timeseries: keysIn(query), ...deletedRange(query) };
      return { data, message: { data: JSON.stringify(data) } };
    });
  }
}

function deletedRange({ deleteAllDataForKeys, startTs, endTs }: DeletionQuery): TimeRange {
  // As the audit log and the rule engine are told of it. Readings before and after it go too.
  if (deleteAllDataForKeys) return { startTs: 0, endTs: Date.now() + 1 };
  if (startTs === undefined || endTs === undefined) {
    throw new BadInputError('startTs and endTs are required unless deleteAllDataForKeys is true');
  }
  return { startTs, endTs };
}

/** The oldest first. Calculated fields evaluate a request once, with its newest values. */
function withSupersededKeys<Sample extends Pick<SeriesWrite, 'ts' | 'values'>>(
  samples: readonly Sample[],
): (Sample & { supersededKeys: string[] })[] {
  const ordered = samples.toSorted((a, b) => a.ts - b.ts);
  const newest = new Map<string, Sample>();
  for (const sample of ordered) for (const key of sample.values.keys()) newest.set(key, sample);
  return ordered.map((sample) => ({
    ...sample,
    supersededKeys: [...sample.values.keys()].filter((key) => newest.get(key) !== sample),
  }));
}
