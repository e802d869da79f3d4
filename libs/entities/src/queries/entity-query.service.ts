import { Injectable } from '@nestjs/common';
import { predicateSql } from '@thornbill/conditions';
import { Database } from '@thornbill/database';
import {
  BadInputError,
  type EntityId,
  type EntityType,
  type Uuid,
  valueToText,
} from '@thornbill/model';
import { CurrentValues, type ReadBudget } from '@thornbill/telemetry';
import { FeatureRegistry } from '../common/feature-registry.js';
import { type Page, pageOf } from '../common/paging.js';
import type { Scope } from '../common/scope.js';
import { Viewers } from '../viewers/viewers.js';
import { FilterResolver } from './filter-resolver.js';
import {
  type CountQuery,
  type EntityQuery,
  type FoundEntity,
  isValueKey,
  type Key,
  type Latest,
  putLatest,
  type QueryPageLink,
  type RelationTest,
  type RelationWalk,
} from './query.js';
import { SearchRunner } from './search-runner.js';
import { Selection } from './selection.js';
import { Statement } from './statement.js';
import { boundedSearch } from './time-limit.js';

type Row = { id: Uuid; entity_type: EntityType; tenant_id: Uuid } & Record<
  `text${number}`,
  string | null
>;

/** SQL for another statement, on the entities that a query finds among a few. */
export interface FoundAmong {
  readonly exists: string;
  /** The `EntityId` of the first, as JSON. */
  readonly first: string;
  /** Sorts as the first does. */
  readonly rank: string;
}

/** Finds entities by their fields, attributes and latest values. Results hold only what the scope may list. */
@Injectable()
export class EntityQueryService {
  constructor(
    private readonly database: Database,
    private readonly resolver: FilterResolver,
    private readonly values: CurrentValues,
    private readonly runner: SearchRunner,
    private readonly features: FeatureRegistry,
    private readonly viewers: Viewers,
  ) {}

  async count(scope: Scope, query: CountQuery): Promise<number> {
    const selection = await this.selection(scope, query);
    return selection.isEmpty ? 0 : this.runner.count(scope, selection.search);
  }

  async find(scope: Scope, query: EntityQuery): Promise<Page<FoundEntity>> {
    const page = await this.select(scope, query);
    await this.addValues(scope, page.data, query.latestValues);
    return page;
  }

  /** As `find`, with the fields but not yet the values. */
  async select(scope: Scope, query: EntityQuery): Promise<Page<FoundEntity>> {
    const { pageLink } = query;
    const { textSearch, sortOrder } = pageLink;
    const selection = await this.selection(scope, query);
    if (selection.isEmpty) return pageOf([], 0, pageLink);
    const shown = [...query.entityFields, ...query.latestValues];
    if (textSearch && shown.length > 0) selection.searchFor(textSearch, shown);
    const named = shown.filter(({ type }) => type === 'ENTITY_FIELD');
    const fields = [...new Map(named.map((key) => [key.key, key])).values()];
    const texts = fields.map((key, index) => `, ${selection.operand(key).text} AS text${index}`);
    const listing = {
      columns: `found.id, found.entity_type, found.tenant_id ${texts.join('')}`,
      order: selection.order(sortOrder),
    };
    const page = await this.runner.page<Row>(scope, selection.search, listing, pageLink);
    const ts = Date.now();
    const data = page.data.map((row) => {
      const latest: Latest = {};
      for (const [index, key] of fields.entries())
        putLatest(latest, key, { ts, value: row[`text${index}`] ?? '' });
      return {
        entityId: { entityType: row.entity_type, id: row.id },
        tenantId: row.tenant_id,
        latest,
      };
    });
    return { ...page, data };
  }

  /** For each of the entities that `select` gave, those that it is related to and the scope may list. */
  async relatedToEach(
    scope: Scope,
    roots: readonly FoundEntity[],
    relations: Pick<RelationWalk, 'direction' | 'maxLevel'> & Omit<RelationTest, 'negate'>,
    atMost: number,
  ): Promise<FoundEntity[][]> {
    const tests = [{ ...relations, negate: false }];
    const walk = { ...relations, tests, lastLevelOnly: false, negate: false };
    const ends: EntityId[][] = [];
    let count = 0;
    for (const { entityId } of roots) {
      const related = await this.resolver.relatedTo(entityId, walk);
      if ((count += related.length) > atMost)
        throw new BadInputError(`The entities have over ${atMost} related ones: narrow the filter`);
      ends.push(related);
    }
    const { data } = await this.select(scope, {
      entityFilter: { kind: 'listed', entities: ends.flat() },
      keyFilters: [],
      entityFields: [],
      latestValues: [],
      pageLink: { pageSize: atMost, page: 0, textSearch: null, sortOrder: null },
    });
    const listable = new Map(data.map((entity) => [entity.entityId.id, entity]));
    return ends.map((related) => related.flatMap(({ id }) => listable.get(id) ?? []));
  }

  /** `ids` is SQL for one id, or an `ANY` of some. */
  async amongSql(
    scope: Scope,
    query: CountQuery,
    sortOrder: QueryPageLink['sortOrder'],
    statement: Statement,
    ids: string,
  ): Promise<FoundAmong> {
    const selection = await this.selection(scope, query, statement);
    if (selection.isEmpty) return { exists: 'false', first: 'NULL::json', rank: 'NULL::int' };
    const order = selection.order(sortOrder);
    const ranks = sortOrder ? selection.ranks(sortOrder.key) : [];
    const { from, id, conditions } = selection.search;
    const rows = [from, `${id} = ${ids}`, ...conditions].join(' AND ');
    const ofFirst = (column: string): string =>
      `(SELECT ${column} ${rows} ORDER BY ${order} LIMIT 1)`;
    return {
      exists: `EXISTS (SELECT ${rows} OFFSET 0)`,
      first: ofFirst(`json_build_object('entityType', found.entity_type, 'id', ${id})`),
      rank: ofFirst(`ROW(${[...ranks, id].join()})`),
    };
  }

  /** For entities that `select` gave. */
  async addValues(
    scope: Scope,
    entities: readonly Pick<FoundEntity, 'entityId' | 'latest'>[],
    keys: readonly Key[],
    budget?: ReadBudget,
  ): Promise<void> {
    const valueKeys = keys.filter(isValueKey);
    const valueOf = await this.values.read(
      await this.viewers.of(scope),
      entities.map(({ entityId }) => entityId.id),
      valueKeys,
      budget,
    );
    for (const { entityId, latest } of entities) {
      for (const key of valueKeys) {
        const { ts = 0, value = '' } = valueOf(entityId.id, key) ?? {};
        putLatest(latest, key, { ts, value: valueToText(value) });
      }
    }
  }

  private async selection(
    scope: Scope,
    { entityFilter, keyFilters }: CountQuery,
    statement = new Statement(this.database),
  ): Promise<Selection> {
    const selection = new Selection(
      statement,
      scope,
      await this.viewers.of(scope),
      this.features.kinds,
      entityFilter,
      await this.resolver.candidates(scope, entityFilter),
    );
    for (const { key, predicate } of keyFilters) {
      // Without a time limit around it, a look-up by name can use an index.
      const isCheap =
        selection.cheapConditions.length === 0 &&
        predicate.type !== 'COMPLEX' &&
        predicate.operation === 'EQUAL' &&
        key.type === 'ENTITY_FIELD' &&
        key.key === 'name';
      const condition = await selection.test(key, (operand) =>
        predicateSql(predicate, operand, {
          resolve: (value) => this.resolver.operand(scope, value),
          parameter: (value, type) => statement.add(value, type),
          guard: (comparison) => (isCheap ? comparison : statement.timed(comparison)),
          search: boundedSearch,
        }),
      );
      (isCheap ? selection.cheapConditions : selection.conditions).push(condition);
    }
    return selection;
  }
}
