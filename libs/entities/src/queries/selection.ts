import type { EntityType, Uuid } from '@thornbill/model';
import {
  joinValue,
  numberInText,
  type Operand,
  type ValueKey,
  valuesText,
  type Viewer,
  type ViewerSql,
  viewerSql,
} from '@thornbill/telemetry';
import type { FeatureRegistry } from '../common/feature-registry.js';
import { containsPattern } from '../common/paging.js';
import type { Scope } from '../common/scope.js';
import { fieldSql, tenantIdSql } from './entity-fields.js';
import { type EntityFilter, isValueKey, type Key, type QueryPageLink } from './query.js';
import type { Search } from './search-runner.js';
import type { Statement } from './statement.js';
import { boundedSearch } from './time-limit.js';

/** Planning grows faster than the number of joins, and cannot be interrupted. */
const MAX_JOINED_VALUES = 2;

const CREATED_TIME: Operand = {
  exists: 'true',
  text: 'found.created_time::text',
  string: 'found.created_time::text',
  number: 'found.created_time',
  boolean: 'NULL::boolean',
};

/** The FROM and WHERE of an entity query, whose rows are called `found`. It joins only what is asked of it. */
export class Selection {
  /** Those that may be slow. */
  readonly conditions: string[] = [];
  readonly cheapConditions: string[] = [];
  private readonly fields: string[] = [];
  private readonly joins: string[] = [];
  private readonly operands = new Map<string, Operand>();
  private readonly sources;
  private readonly viewer: ViewerSql;

  constructor(
    readonly statement: Statement,
    private readonly scope: Scope,
    viewer: Viewer | undefined,
    kinds: FeatureRegistry['kinds'],
    filter: EntityFilter,
    candidates: ReadonlyMap<EntityType, Uuid[] | null>,
  ) {
    this.viewer = viewerSql(viewer, (value, type) => statement.add(value, type));
    this.sources = kinds
      .filter(({ type }) => candidates.has(type))
      .map((kind) => {
        const ids = candidates.get(kind.type);
        const where = ids ? `WHERE entity.id = ANY(${statement.add(ids, 'uuid[]')})` : '';
        return { kind, rows: `${statement.visibleRows(scope, kind)} entity ${where}` };
      });
    const field = (key: string): string => this.operand({ type: 'ENTITY_FIELD', key }).text;
    if (filter.profileNames)
      this.cheapConditions.push(
        `${field('type')} = ANY(${statement.add(filter.profileNames, 'text[]')})`,
      );
    if (filter.kind === 'ofType' && filter.nameStart)
      this.cheapConditions.push(
        `${field('name')} ILIKE ${statement.add(namePattern(filter.nameStart), 'text')}`,
      );
  }

  get isEmpty(): boolean {
    return this.sources.length === 0;
  }

  /** Call it last. */
  get search(): Search {
    const selects = this.sources.map(({ kind, rows }) => {
      const fields = this.fields.map(
        (field, index) => `, ${fieldSql(kind, field)} AS field${index}`,
      );
      return `SELECT entity.id, entity.created_time, '${kind.type}'::text AS entity_type,
        ${tenantIdSql(kind)} AS tenant_id ${fields.join('')} FROM ${rows}`;
    });
    const from = `FROM (${selects.join(' UNION ALL ')}) found ${this.joins.join(' ')}
      WHERE ${this.cheapConditions.join(' AND ') || 'true'}`;
    return { statement: this.statement, from, id: 'found.id', conditions: this.conditions };
  }

  /** The first few values are joined, and each of the others is looked up for a row that needs it. */
  async test(key: Key, condition: (operand: Operand) => Promise<string>): Promise<string> {
    const isJoined = this.operands.has(identityOf(key)) || this.joins.length < MAX_JOINED_VALUES;
    if (isJoined || !isValueKey(key)) return condition(this.operand(key));
    const { join, operand } = this.joinOf('value', key);
    return `(SELECT ${await condition(operand)} FROM (SELECT) AS one ${join})`;
  }

  /** Keeps the entities in whose fields and values, joined by spaces, the text is found. */
  searchFor(text: string, keys: readonly Key[]): void {
    const { statement } = this;
    const fields = keys.filter((key) => !isValueKey(key)).map((key) => this.operand(key).text);
    const parts = [...new Set(fields)];
    const valueKeys = keys.filter(isValueKey);
    if (valueKeys.length > 0)
      parts.push(
        valuesText(valueKeys, {
          entityId: 'found.id',
          tenantId: this.tenantId(),
          perValue: statement.timed('true'),
          parameter: (value, type) => statement.add(value, type),
          viewer: this.viewer,
        }),
      );
    const pattern = statement.add(containsPattern(text), 'text');
    const joined = `array_to_string(ARRAY[${parts.join()}], ' ')`;
    this.conditions.push(
      statement.timed(boundedSearch(joined, text.length, (each) => `${each} ILIKE ${pattern}`)),
    );
  }

  operand(key: Key): Operand {
    const identity = identityOf(key);
    const operand = this.operands.get(identity) ?? this.newOperand(key);
    this.operands.set(identity, operand);
    return operand;
  }

  /** Ascending, numbers and booleans come first, then texts. A missing value sorts next to the empty text. */
  ranks(key: Key): string[] {
    const operand = this.operand(key);
    const { number, boolean, text, exists } = operand;
    if (operand === CREATED_TIME) return [number];
    if (!isValueKey(key)) return [text];
    return [`coalesce(${number}, ${boolean}::int)`, `coalesce(${text}, '')`, `NOT ${exists}`];
  }

  /** Ends in the id. */
  order(sortOrder: QueryPageLink['sortOrder']): string {
    const ranks = sortOrder
      ? this.ranks(sortOrder.key).map((rank) => `${rank} ${sortOrder.direction}`)
      : [];
    return [...ranks, 'found.id'].join();
  }

  /** A constant lets a key be looked up once, and not for each row. */
  private tenantId(): string {
    const { scope, statement } = this;
    return 'tenantId' in scope ? statement.add(scope.tenantId, 'uuid') : 'found.tenant_id';
  }

  private joinOf(alias: string, { type, key }: ValueKey): ReturnType<typeof joinValue> {
    const of = {
      entityId: 'found.id',
      tenantId: this.tenantId(),
      key: this.statement.add(key, 'text'),
    };
    return joinValue(alias, type, of, this.viewer);
  }

  private newOperand(key: Key): Operand {
    if (isValueKey(key)) {
      const { join, operand } = this.joinOf(`value${this.joins.length}`, key);
      this.joins.push(join);
      return operand;
    }
    if (key.key === 'createdTime') return CREATED_TIME;
    const text = `found.field${this.fields.push(key.key) - 1}`;
    const number = `(${numberInText(text)})`;
    return { exists: 'true', text, string: text, number, boolean: 'NULL::boolean' };
  }
}

function identityOf({ type, key }: Key): string {
  return `${type} ${key}`;
}

/** A prefix, unless a `%` at either end makes it a pattern. */
function namePattern(text: string): string {
  return /^%|%$/.test(text) ? text.replaceAll('\\', '\\\\') : containsPattern(text).slice(1);
}
