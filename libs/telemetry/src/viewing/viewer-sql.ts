import type { Viewer } from './viewer.js';

/** Adds a parameter to a statement, and gives the SQL for it. */
export type Parameter = (value: unknown, type: string) => string;

/** A viewer's rules as conditions of one statement. The arguments are SQL. */
export interface ViewerSql {
  seesTime(entityId: string, ts: string): string;
  /** `row` is of the table `attribute`. */
  seesAttribute(row: string): string;
}

export const SEES_ALL: ViewerSql = { seesTime: () => 'true', seesAttribute: () => 'true' };

export function viewerSql(viewer: Viewer | undefined, parameter: Parameter): ViewerSql {
  if (viewer === undefined) return SEES_ALL;
  return {
    seesTime: (entityId, ts) =>
      customerSeesTime(parameter(viewer.customerId, 'uuid'), entityId, ts),
    seesAttribute: (row) => {
      const patterns = viewer.attributes?.map((pattern) => JSON.stringify(pattern));
      if (patterns === undefined) return 'true';
      return `jsonb_build_object('key', ${row}.key, 'scope', ${row}.scope, 'entityId', ${row}.entity_id)
        @> ANY(${parameter(patterns, 'jsonb[]')})`;
    },
  };
}

/** A condition, which holds too if `customerId` is null. The arguments are SQL, with columns named by their table. */
export function customerSeesTime(customerId: string, entityId: string, ts: string): string {
  return `NOT EXISTS (SELECT FROM ts_custody WHERE ts_custody.entity_id = ${entityId}
    AND start_ts <= ${ts} AND end_ts > ${ts} AND ${customerId} <> ALL(readers))`;
}
