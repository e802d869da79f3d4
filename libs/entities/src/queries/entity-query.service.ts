import { Injectable } from '@nestjs/common';
import { Database } from '@thornbill/database';
import { type EntityType, type Uuid, valueToText } from '@thornbill/model';
import { CurrentValues, type ReadBudget } from '@thornbill/telemetry';
import { containsPattern, type Page, pageOf } from '../common/paging.js';
import type { Scope } from '../common/scope.js';
import { FilterResolver } from './filter-resolver.js';
import { predicateSql } from './predicates.js';
import {
  type CountQuery,
  type EntityQuery,
  type FoundEntity,
  isValueKey,
  type Key,
  type Latest,
  putLatest,
} from './query.js';
import { Selection } from './selection.js';
import { Statement } from './statement.js';

type Row = { id: Uuid; entity_type: EntityType; tenant_id: Uuid; total: number | null } & Record<
  `text${number}`,
  string | null
>;

/** Finds entities by their fields, attributes and latest values. Results hold only what the scope may list. */
@Injectable()
export class EntityQueryService {
  constructor(
    private readonly database: Database,
    private readonly resolver: FilterResolver,
    private readonly values: CurrentValues,
  ) {}

  async count(scope: Scope, query: CountQuery): Promise<number> {
    const selection = await this.selection(scope, query);
    return selection.isEmpty ? 0 : selection.statement.count(selection.from);
  }

  async find(scope: Scope, query: EntityQuery): Promise<Page<FoundEntity>> {
    const page = await this.select(scope, query);
    await this.addValues(page.data, query.latestValues);
    return page;
  }

  /** As `find`, with the fields but not yet the values. */
  async select(scope: Scope, query: EntityQuery): Promise<Page<FoundEntity>> {
    const { pageLink } = query;
    const { page, pageSize, textSearch, sortOrder } = pageLink;
    const selection = await this.selection(scope, query);
    if (selection.isEmpty) return pageOf([], 0, pageLink);
    const { statement } = selection;
    const shown = [...query.entityFields, ...query.latestValues];
    if (textSearch && shown.length > 0) {
      const joined = `array_to_string(ARRAY[${shown.map((key) => selection.operand(key).text).join()}], ' ')`;
      selection.conditions.push(
        `${joined} ILIKE ${statement.add(containsPattern(textSearch), 'text')}`,
      );
    }
    const fields = shown.filter(({ type }) => type === 'ENTITY_FIELD');
    const texts = fields.map((key, index) => `, ${selection.operand(key).text} AS text${index}`);
    const order = sortOrder ? `${selection.order(sortOrder.key, sortOrder.direction)},` : '';
    // Counting on the way saves a second pass over the conditions. Without any, it would spoil an index scan.
    const total = selection.conditions.length > 0 ? 'count(*) OVER ()' : 'NULL';
    const { from } = selection;
    const rows = await statement.run<Row>(
      `SELECT found.id, found.entity_type, found.tenant_id, ${total} AS total ${texts.join('')} ${from}
       ORDER BY ${order} found.id LIMIT ${statement.add(pageSize)} OFFSET ${statement.add(page * pageSize)}`,
    );
    const ts = Date.now();
    const data = rows.map((row) => {
      const latest: Latest = {};
      for (const [index, key] of fields.entries())
        putLatest(latest, key, { ts, value: row[`text${index}`] ?? '' });
      return {
        entityId: { entityType: row.entity_type, id: row.id },
        tenantId: row.tenant_id,
        latest,
      };
    });
    return pageOf(data, rows[0]?.total ?? (await statement.count(from)), pageLink);
  }

  /** For entities that `select` gave. */
  async addValues(
    entities: readonly FoundEntity[],
    keys: readonly Key[],
    budget?: ReadBudget,
  ): Promise<void> {
    const valueKeys = keys.filter(isValueKey);
    const valueOf = await this.values.read(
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
  ): Promise<Selection> {
    const statement = new Statement(this.database);
    const selection = new Selection(
      statement,
      scope,
      entityFilter,
      await this.resolver.candidates(scope, entityFilter),
    );
    for (const { key, predicate } of keyFilters) {
      selection.conditions.push(
        await predicateSql(statement, selection.operand(key), predicate, (value) =>
          this.resolver.operand(scope, value),
        ),
      );
    }
    return selection;
  }
}
