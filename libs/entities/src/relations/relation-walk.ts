import type { Sql } from '@thornbill/database';
import { type EntityId, type EntityType, TooLargeError } from '@thornbill/model';
import {
  type Direction,
  farEnd,
  readRelations,
  type Relation,
  type RelationTypeGroup,
} from './relation.js';

const MAX_RELATIONS = 200_000;
const MAX_INFO_LENGTH = 32 * 1024 * 1024;

/** A blank part matches everything. */
export interface RelationFilter {
  readonly relationType?: string | null;
  readonly entityTypes?: readonly EntityType[] | null;
}

export interface Walk {
  readonly root: EntityId;
  readonly direction: Direction;
  readonly typeGroup?: RelationTypeGroup;
  /** 0 or less is without end. */
  readonly maxLevel?: number;
  /** Keeps the relations at `maxLevel`, and those that end in a leaf sooner. */
  readonly lastLevelOnly?: boolean;
  /** Every relation is crossed; those that match any filter are kept. None keeps all. */
  readonly filters?: readonly RelationFilter[];
  /** Otherwise every `additionalInfo` is null. */
  readonly withInfo?: boolean;
}

/** Breadth first, a query per level, and each entity once. Unchecked, like `readRelations`. */
export async function walkRelations(sql: Sql, walk: Walk): Promise<Relation[]> {
  const {
    root,
    direction,
    typeGroup = 'COMMON',
    maxLevel = 0,
    filters = [],
    withInfo = false,
  } = walk;
  const levels: Relation[][] = [];
  const seen = new Set([root.id]);
  let [count, infoLength] = [0, 0];
  let frontier = [root.id];
  while (frontier.length > 0 && (maxLevel <= 0 || levels.length < maxLevel)) {
    const relations = await readRelations(sql, frontier, direction, typeGroup, withInfo);
    count += relations.length;
    for (const { additionalInfo } of relations)
      if (additionalInfo) infoLength += JSON.stringify(additionalInfo).length;
    if (count > MAX_RELATIONS || infoLength > MAX_INFO_LENGTH)
      throw new TooLargeError('The search crosses too many relations: ask for fewer levels');
    levels.push(relations);
    frontier = [];
    for (const relation of relations) {
      const { id } = farEnd(relation, direction);
      if (!seen.has(id)) frontier.push(id);
      seen.add(id);
    }
  }
  const kept = walk.lastLevelOnly ? lastOf(levels, direction, maxLevel) : levels.flat();
  if (filters.length === 0) return kept;
  return kept.filter((relation) =>
    filters.some(
      ({ relationType, entityTypes }) =>
        (!relationType || relationType === relation.type) &&
        (!entityTypes?.length || entityTypes.includes(farEnd(relation, direction).entityType)),
    ),
  );
}

function lastOf(levels: Relation[][], direction: Direction, maxLevel: number): Relation[] {
  const backwards = direction === 'FROM' ? 'TO' : 'FROM';
  const branching = new Set(levels.flat().map((relation) => farEnd(relation, backwards).id));
  return levels.flatMap((relations, index) =>
    index + 1 === maxLevel
      ? relations
      : relations.filter((relation) => !branching.has(farEnd(relation, direction).id)),
  );
}
