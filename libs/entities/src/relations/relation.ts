import type { Sql } from '@thornbill/database';
import type { EntityId, Uuid } from '@thornbill/model';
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

export const RELATION_FIELDS = `
  json_build_object('entityType', from_type, 'id', from_id) AS "from",
  json_build_object('entityType', to_type, 'id', to_id) AS "to",
  relation_type AS type, type_group AS "typeGroup", additional_info AS "additionalInfo", version`;

export function farEnd({ from, to }: RelationKey, direction: Direction): EntityId {
  return direction === 'FROM' ? to : from;
}

/** Unchecked: whoever calls it decides which of them a caller may see. */
export function readRelations(
  sql: Sql,
  ids: readonly Uuid[],
  direction: Direction,
  typeGroup: RelationTypeGroup,
): Promise<Relation[]> {
  return sql.query<Relation>(
    `SELECT ${RELATION_FIELDS} FROM relation
     WHERE ${direction === 'FROM' ? 'from_id' : 'to_id'} = ANY($1) AND type_group = $2`,
    [ids, typeGroup],
  );
}
