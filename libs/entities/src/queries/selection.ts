import type { EntityType, Uuid } from '@thornbill/model';
import { joinValue, numberInText, type Operand } from '@thornbill/telemetry';
import { containsPattern } from '../common/paging.js';
import type { Scope } from '../common/scope.js';
import { ENTITY_KINDS } from '../entity-kinds.js';
import { fieldSql, tenantIdSql } from './entity-fields.js';
import { type EntityFilter, isValueKey, type Key } from './query.js';
import type { Statement } from './statement.js';

const CREATED_TIME: Operand = {
  text: 'found.created_time::text',
  string: 'found.created_time::text',
  number: 'found.created_time',
  boolean: 'NULL::boolean',
};

/** The FROM and WHERE of an entity query, whose rows are called `found`. It joins only what is asked of it. */
export class Selection {
  readonly conditions: string[] = [];
  private readonly fields: string[] = [];
  private readonly joins: string[] = [];
  private readonly operands = new Map<string, Operand>();
  private readonly sources;

  constructor(
    readonly statement: Statement,
    private readonly scope: Scope,
    filter: EntityFilter,
    candidates: ReadonlyMap<EntityType, Uuid[] | null>,
  ) {
    this.sources = ENTITY_KINDS.filter(({ type }) => candidates.has(type)).map((kind) => {
      const ids = candidates.get(kind.type);
      const where = ids ? `WHERE entity.id = ANY(${statement.add(ids, 'uuid[]')})` : '';
      return { kind, rows: `${statement.visibleRows(scope, kind)} entity ${where}` };
    });
    const field = (key: string): string => this.operand({ type: 'ENTITY_FIELD', key }).text;
    if (filter.profileNames)
      this.conditions.push(
        `${field('type')} = ANY(${statement.add(filter.profileNames, 'text[]')})`,
      );
    if (filter.kind === 'ofType' && filter.nameStart)
      this.conditions.push(
        `${field('name')} ILIKE ${statement.add(namePattern(filter.nameStart), 'text')}`,
      );
  }

  get isEmpty(): boolean {
    return this.sources.length === 0;
  }

  /** Call it last. */
  get from(): string {
    const selects = this.sources.map(({ kind, rows }) => {
      const fields = this.fields.map(
        (field, index) => `, ${fieldSql(kind, field)} AS field${index}`,
      );
      return `SELECT entity.id, entity.created_time, '${kind.type}'::text AS entity_type,
        ${tenantIdSql(kind)} AS tenant_id ${fields.join('')} FROM ${rows}`;
    });
    return `FROM (${selects.join(' UNION ALL ')}) found ${this.joins.join(' ')}
      WHERE ${this.conditions.join(' AND ') || 'true'}`;
  }

  operand(key: Key): Operand {
    const identity = `${key.type} ${key.key}`;
    const operand = this.operands.get(identity) ?? this.newOperand(key);
    this.operands.set(identity, operand);
    return operand;
  }

  /** Values sort as numbers, then as text. What is missing counts as lowest. */
  order(key: Key, direction: 'ASC' | 'DESC'): string {
    const operand = this.operand(key);
    if (operand === CREATED_TIME) return `${operand.number} ${direction}`;
    if (!isValueKey(key) && key.key === 'name') return `${operand.text} ${direction}`;
    return (isValueKey(key) ? [operand.number, operand.text] : [operand.text])
      .map(
        (expression) =>
          `${expression} ${direction} NULLS ${direction === 'ASC' ? 'FIRST' : 'LAST'}`,
      )
      .join();
  }

  private newOperand(key: Key): Operand {
    const { scope, statement } = this;
    if (isValueKey(key)) {
      const { join, operand } = joinValue(`value${this.joins.length}`, key.type, {
        entityId: 'found.id',
        // A constant lets the key be looked up once, and not for each row.
        tenantId: 'tenantId' in scope ? statement.add(scope.tenantId, 'uuid') : 'found.tenant_id',
        key: statement.add(key.key, 'text'),
      });
      this.joins.push(join);
      return operand;
    }
    if (key.key === 'createdTime') return CREATED_TIME;
    const text = `found.field${this.fields.push(key.key) - 1}`;
    return { text, string: text, number: `(${numberInText(text)})`, boolean: 'NULL::boolean' };
  }
}

/** A prefix, unless a `%` at either end makes it a pattern. */
function namePattern(text: string): string {
  return /^%|%$/.test(text) ? text.replaceAll('\\', '\\\\') : containsPattern(text).slice(1);
}
