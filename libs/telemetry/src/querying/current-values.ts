import { Injectable } from '@nestjs/common';
import { Database } from '@thornbill/database';
import type { Uuid } from '@thornbill/model';
import { bounded, ReadBudget } from '../read-budget.js';
import type { Point } from '../series/time-series-store.js';
import { fromStored } from '../stored-value.js';
import { type ViewerSql, viewerSql } from '../viewing/viewer-sql.js';
import type { Viewer } from '../viewing/viewer.js';
import { changeOrderOf, readsSource, type ValueKey } from './value-sql.js';

export interface CurrentValue extends Point {
  readonly entityId: Uuid;
  /** `TIME_SERIES`, or an attribute scope. */
  readonly source: string;
  readonly key: string;
  /** Higher for what changed later. */
  readonly rank: number;
}

const MAX_SAMPLE_LENGTH = 4096;

const attributes = (viewer: ViewerSql, stored: string): string => `
  SELECT entity_id AS "entityId", scope AS source, key, last_update_ts AS ts,
    ${changeOrderOf('attribute')} AS rank, ${stored} AS stored
  FROM attribute WHERE entity_id = ANY($1) AND value IS NOT NULL AND ${viewer.seesAttribute('attribute')}`;

const named = (viewer: ViewerSql): string => `
  SELECT entity_id AS "entityId", 'TIME_SERIES' AS source, name AS key,
    (data -> id::text -> 0)::bigint AS ts, 0 AS rank, (data -> id::text -> 2)::text AS stored
  FROM ts_latest JOIN ts_key ON ts_key.tenant_id = ts_latest.tenant_id AND page = id >> 4
  WHERE entity_id = ANY($1) AND name = ANY($2) AND data ? id::text
    AND ${viewer.seesTime('ts_latest.entity_id', '(data -> id::text -> 0)::bigint')}
  UNION ALL ${attributes(viewer, 'value::text')} AND key = ANY($3)`;

/** A long text is cut short, and a long JSON value becomes such a text. */
const sampleOf = (value: string): string => `
  CASE WHEN length(${value}::text) <= ${MAX_SAMPLE_LENGTH} THEN ${value}::text
    ELSE to_json(left(coalesce(${value} ->> 0, ${value} #>> '{}'), ${MAX_SAMPLE_LENGTH}))::text END`;

const sampled = (viewer: ViewerSql): string => `
  SELECT DISTINCT ON (source, key) * FROM (
    SELECT entity_id AS "entityId", 'TIME_SERIES' AS source,
      (SELECT name FROM ts_key WHERE id = cell.key::int) AS key,
      (cell.value -> 0)::bigint AS ts, coalesce(cell.value -> 3, cell.value -> 0)::bigint AS rank,
      ${sampleOf('(cell.value -> 2)')} AS stored
    FROM ts_latest, jsonb_each(data) AS cell WHERE entity_id = ANY($1)
      AND ${viewer.seesTime('ts_latest.entity_id', '(cell.value -> 0)::bigint')}
    UNION ALL ${attributes(viewer, sampleOf('value'))}
  ) AS every ORDER BY source, key, rank DESC`;

/** Latest values and attributes of many entities at once. The caller has checked the access to each. */
@Injectable()
export class CurrentValues {
  constructor(private readonly database: Database) {}

  async read(
    viewer: Viewer | undefined,
    entityIds: readonly Uuid[],
    keys: readonly ValueKey[],
    budget?: ReadBudget,
  ): Promise<(entityId: Uuid, key: ValueKey) => Point | undefined> {
    if (entityIds.length === 0 || keys.length === 0) return () => undefined;
    const names = (isSeries: boolean): string[] =>
      keys.filter(({ type }) => (type === 'TIME_SERIES') === isSeries).map(({ key }) => key);
    const found = new Map<string, CurrentValue[]>();
    const values = await this.query(viewer, named, [entityIds, names(true), names(false)], budget);
    for (const value of values.sort((a, b) => a.rank - b.rank)) {
      const identity = value.entityId + value.key;
      found.set(identity, [...(found.get(identity) ?? []), value]);
    }
    return (entityId, { type, key }) =>
      found.get(entityId + key)?.findLast(({ source }) => readsSource(type, source));
  }

  /** The newest value of each key that any of the entities has, sorted by source and key. */
  samples(viewer: Viewer | undefined, entityIds: readonly Uuid[]): Promise<CurrentValue[]> {
    return this.query(viewer, sampled, [entityIds]);
  }

  private async query(
    viewer: Viewer | undefined,
    select: (viewer: ViewerSql) => string,
    given: readonly unknown[],
    budget?: ReadBudget,
  ): Promise<CurrentValue[]> {
    if (budget === undefined)
      return ReadBudget.run((own) => this.query(viewer, select, given, own));
    const values = [...given];
    const text = select(viewerSql(viewer, (value, type) => `$${values.push(value)}::${type}`));
    const rows = await budget.query<Omit<CurrentValue, 'value'> & { stored: string }>(
      this.database,
      bounded(text, values.length),
      values,
    );
    return rows.map(({ entityId, source, key, ts, rank, stored }) => ({
      entityId,
      source,
      key,
      ts,
      rank,
      value: fromStored(stored),
    }));
  }
}
