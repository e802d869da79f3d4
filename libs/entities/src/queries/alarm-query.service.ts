import { Injectable } from '@nestjs/common';
import { Database } from '@thornbill/database';
import type { EntityId, Uuid } from '@thornbill/model';
import { type AlarmFilter, alarmsMatching } from '../alarms/alarm-filter.js';
import { type Alarm, alarmKind, SEVERITIES } from '../alarms/alarm.js';
import { AlarmService } from '../alarms/alarm.service.js';
import { FeatureRegistry } from '../common/feature-registry.js';
import { containsPattern, type Page } from '../common/paging.js';
import type { Scope } from '../common/scope.js';
import { type AlarmFields, alarmFieldsOf } from './alarm-fields.js';
import { EntityQueryService } from './entity-query.service.js';
import type {
  CountQuery,
  EntityFilter,
  EntityQuery,
  FoundEntity,
  Key,
  QueryPageLink,
} from './query.js';
import { SearchRunner } from './search-runner.js';
import { Statement } from './statement.js';
import { boundedSearch } from './time-limit.js';

export const MAX_QUERIED_ENTITIES = 10_000;
const ALL_LISTED = { pageSize: MAX_QUERIED_ENTITIES, page: 0, textSearch: null, sortOrder: null };

export interface AlarmCriteria extends Omit<AlarmFilter, 'startTime' | 'endTime'> {
  /** 0 is no bound. */
  readonly startTs: number;
  readonly endTs: number;
  readonly timeWindow: number;
  readonly searchPropagatedAlarms: boolean;
}

export interface AlarmQuery extends EntityQuery {
  readonly pageLink: QueryPageLink & AlarmCriteria;
  readonly alarmFields: readonly Key[];
}

export interface AlarmCountQuery extends AlarmCriteria, Omit<CountQuery, 'entityFilter'> {
  readonly entityFilter: EntityFilter | null;
}

export interface AlarmPage extends Page<{ readonly alarm: Alarm; readonly entity: FoundEntity }> {
  readonly totalEntities: number;
}

/** SQL that keeps the alarms of some entities. An alarm is kept once, for the first of them that it is under. */
interface Narrowing {
  readonly join: string;
  readonly conditions: readonly string[];
  /** That entity's `EntityId`, as JSON. */
  readonly entity: string;
  /** By that entity. */
  readonly order: string;
  readonly totalEntities: number;
}

/** Finds the alarms of the entities that an entity query finds. */
@Injectable()
export class AlarmQueryService {
  private readonly fields: AlarmFields;

  constructor(
    private readonly database: Database,
    private readonly entities: EntityQueryService,
    private readonly alarms: AlarmService,
    private readonly runner: SearchRunner,
    { kinds }: FeatureRegistry,
  ) {
    this.fields = alarmFieldsOf(kinds);
  }

  async count(scope: Scope, query: AlarmCountQuery): Promise<number> {
    const { entityFilter, keyFilters } = query;
    const statement = new Statement(this.database);
    const criteria = { ...query, startTs: query.timeWindow > 0 ? 0 : query.startTs };
    const { join = '', conditions = [] } = entityFilter
      ? await this.narrow(scope, { entityFilter, keyFilters }, null, criteria, statement)
      : {};
    const from = fromSql(statement, scope, criteria, join);
    return this.runner.count(scope, { statement, from, id: 'alarm.id', conditions });
  }

  async find(scope: Scope, query: AlarmQuery): Promise<AlarmPage> {
    const { pageLink } = query;
    const { sortOrder, textSearch } = pageLink;
    const byEntity = sortOrder?.key.type === 'ALARM_FIELD' ? null : sortOrder;
    const statement = new Statement(this.database);
    const narrowing = await this.narrow(scope, query, byEntity, pageLink, statement);
    const from = fromSql(statement, scope, pageLink, narrowing.join);
    const conditions = [...narrowing.conditions];
    if (textSearch) {
      const searched = new Set([
        'type',
        'severity',
        'status',
        ...query.alarmFields.map(({ key }) => key),
      ]);
      const columns = [...searched].flatMap((field) => this.fields.get(field) ?? []);
      const pattern = statement.add(containsPattern(textSearch), 'text');
      const joined = `concat_ws(' ', ${columns.join()})`;
      conditions.push(
        statement.timed(
          boundedSearch(joined, textSearch.length, (text) => `${text} ILIKE ${pattern}`),
        ),
      );
    }
    const order = `${byEntity ? narrowing.order : orderOf(this.fields, sortOrder)}, alarm.created_time DESC, alarm.id`;
    const page = await this.runner.page<{ id: Uuid; entity: EntityId }>(
      scope,
      { statement, from, id: 'alarm.id', conditions },
      { columns: `alarm.id, ${narrowing.entity} AS entity`, order },
      pageLink,
    );
    const rows = page.data;
    const found = await this.alarms.byIds(
      scope,
      rows.map(({ id }) => id),
    );
    const alarms = new Map(found.map((alarm) => [alarm.id, alarm]));
    const entities = await this.entitiesOf(
      scope,
      rows.map(({ entity }) => entity),
      query,
    );
    const data = rows.flatMap((row) => {
      const [alarm, entity] = [alarms.get(row.id), entities.get(row.entity.id)];
      return alarm && entity ? [{ alarm, entity }] : [];
    });
    return { ...page, data, totalEntities: narrowing.totalEntities };
  }

  private async narrow(
    scope: Scope,
    { entityFilter, keyFilters }: CountQuery,
    sortOrder: QueryPageLink['sortOrder'],
    { searchPropagatedAlarms }: AlarmCriteria,
    statement: Statement,
  ): Promise<Narrowing> {
    const query = { entityFilter, keyFilters, entityFields: [], latestValues: [] };
    const list = (order: typeof sortOrder): Promise<Page<FoundEntity>> =>
      this.entities.select(scope, { ...query, pageLink: { ...ALL_LISTED, sortOrder: order } });
    const found = await list(null);
    const totalEntities = found.totalElements;
    if (!found.hasNext) {
      const { data } = sortOrder ? await list(sortOrder) : found;
      return { ...joinOf(data, searchPropagatedAlarms, statement), totalEntities };
    }
    // They are too many to list, so each alarm is tested for its own.
    const ids = searchPropagatedAlarms
      ? 'ANY(ARRAY(SELECT entity_id FROM entity_alarm WHERE alarm_id = alarm.id))'
      : 'alarm.originator_id';
    const { exists, first, rank } = await this.entities.amongSql(
      scope,
      query,
      sortOrder,
      statement,
      ids,
    );
    return {
      join: '',
      conditions: [statement.timed(exists)],
      entity: first,
      order: `${rank} ${sortOrder?.direction ?? 'ASC'}`,
      totalEntities,
    };
  }

  /** With the fields and values that the query shows. */
  private async entitiesOf(
    scope: Scope,
    entities: readonly EntityId[],
    { entityFields, latestValues }: EntityQuery,
  ): Promise<Map<Uuid, FoundEntity>> {
    const { data } = await this.entities.find(scope, {
      entityFilter: { kind: 'listed', entities },
      keyFilters: [],
      entityFields,
      latestValues,
      pageLink: ALL_LISTED,
    });
    return new Map(data.map((entity) => [entity.entityId.id, entity]));
  }
}

function orderOf(fields: AlarmFields, sortOrder: QueryPageLink['sortOrder']): string {
  const field = sortOrder?.key.key ?? '';
  // As their names do, but for the last, severities ascend from the highest.
  const column =
    field === 'severity'
      ? `array_position('{${SEVERITIES.join()}}', alarm.severity)`
      : fields.get(field);
  return column && sortOrder ? `${column} ${sortOrder.direction}` : 'alarm.created_time DESC';
}

function fromSql(
  statement: Statement,
  scope: Scope,
  criteria: AlarmCriteria,
  join: string,
): string {
  const { timeWindow } = criteria;
  const startTs = criteria.startTs || (timeWindow > 0 ? Date.now() - timeWindow : 0);
  const windowEnd = criteria.startTs && criteria.startTs + timeWindow;
  const endTs = timeWindow > 0 ? windowEnd : criteria.endTs;
  const where = alarmsMatching({
    ...criteria,
    startTime: startTs > 0 ? startTs : undefined,
    endTime: endTs > 0 ? endTs : undefined,
  });
  return `FROM ${statement.visibleRows(scope, alarmKind, where)} alarm ${join} WHERE true`;
}

function joinOf(
  entities: readonly FoundEntity[],
  searchesPropagated: boolean,
  statement: Statement,
): Omit<Narrowing, 'totalEntities'> {
  const ids = statement.add(
    entities.map(({ entityId }) => entityId.id),
    'uuid[]',
  );
  const types = statement.add(
    entities.map(({ entityId }) => entityId.entityType),
    'text[]',
  );
  const listed = `unnest(${ids}, ${types}) WITH ORDINALITY AS listed (entity_id, listed_type, position)`;
  return {
    join: searchesPropagated
      ? `JOIN (SELECT DISTINCT ON (alarm_id) alarm_id, listed.* FROM ${listed} JOIN entity_alarm USING (entity_id)
           ORDER BY alarm_id, position) under ON alarm_id = alarm.id`
      : `JOIN ${listed} ON entity_id = alarm.originator_id`,
    conditions: [],
    entity: `json_build_object('entityType', listed_type, 'id', entity_id)`,
    order: 'position',
  };
}
