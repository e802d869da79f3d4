import type { Sql } from '@thornbill/database';
import type { EntityId, Uuid } from '@thornbill/model';
import { readBounded } from '../common/read-bounded.js';
import type { Document } from '../common/table.js';

// prettier-ignore
export const RELATION_TYPE_GROUPS = [
  'COMMON', 'DASHBOARD', 'RULE_CHAIN', 'RULE_NODE', 'EDGE', 'EDGE_AUTO_ASSIGN_RULE_CHAIN',
] as const;

export type RelationTypeGroup = (typeof RELATION_TYPE_GROUPS)[number];

/** `FROM` follows the relations that start at an entity, `TO` those that end at it. */
export type Direction = 'FROM' | 'TO';

export interface RelationKey {
  readonly from: EntityId;
  readonly to: EntityId;
  readonly type: string;
  readonly typeGroup: RelationTypeGroup;
}

export interface Relation extends RelationKey {
  readonly additionalInfo: Document | null;
  readonly version: number;
}

const fieldsWith = (info: string): string => `
  json_build_object('entityType', from_type, 'id', from_id) AS "from",
  json_build_object('entityType', to_type, 'id', to_id) AS "to",
  relation_type AS type, type_group AS "typeGroup", ${info} AS "additionalInfo", version`;

export const RELATION_FIELDS = fieldsWith('additional_info');

export function farEnd({ from, to }: RelationKey, direction: Direction): EntityId {
  return direction === 'FROM' ? to : from;
}

/** Unchecked: whoever calls it decides which of them a caller may see. */
export function readRelations(
  sql: Sql,
  ids: readonly Uuid[],
  direction: Direction,
  typeGroup: RelationTypeGroup,
  withInfo: boolean,
): Promise<Relation[]> {
  return readBounded<Relation>(
    sql,
    `SELECT ${withInfo ? RELATION_FIELDS : fieldsWith('NULL')} FROM relation
     WHERE ${direction === 'FROM' ? 'from_id' : 'to_id'} = ANY($1) AND type_group = $2`,
    [ids, typeGroup],
  );
}
